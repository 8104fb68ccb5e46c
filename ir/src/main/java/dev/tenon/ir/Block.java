package dev.tenon.ir;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Arguments, and a doubly linked list of ops. */
public final class Block {
    private final List<Value> arguments = new ArrayList<>(0);
    private @Nullable Operation first;
    private @Nullable Operation last;

    @Nullable
    Region region;

    /** A block that is in no region yet. */
    public Block() {}

    /** The op that this block is nested in. */
    public @Nullable Operation parent() {
        return region == null ? null : region.parent();
    }

    public List<Value> arguments() {
        return Collections.unmodifiableList(arguments);
    }

    public Value argument(int index) {
        return arguments.get(index);
    }

    public Value addArgument(Type type) {
        Value argument = new Value(null, this, arguments.size(), type);
        arguments.add(argument);
        return argument;
    }

    /** Removes an argument that nothing uses. */
    public void removeArgument(int index) {
        if (!arguments.remove(index).isUnused()) throw new IllegalStateException("the argument is still used");
        for (int i = index; i < arguments.size(); i++) arguments.get(i).index = i;
    }

    public @Nullable Operation first() {
        return first;
    }

    /** The last op, which hands the block's results to its parent. */
    public Operation terminator() {
        if (last == null) throw new InvalidOpException("a block is empty");
        return last;
    }

    /** A snapshot of the ops, so they may be moved or erased while it is read. */
    public List<Operation> ops() {
        List<Operation> ops = new ArrayList<>();
        for (Operation op = first; op != null; op = op.next) ops.add(op);
        return ops;
    }

    /** A snapshot of the ops at every depth, each before those nested in it. */
    public List<Operation> walk() {
        List<Operation> ops = new ArrayList<>();
        collect(ops);
        return ops;
    }

    void collect(List<Operation> into) {
        for (Operation op = first; op != null; op = op.next) {
            into.add(op);
            op.collectNested(into);
        }
    }

    public Operation append(Operation op) {
        return insert(op, null);
    }

    /** Puts an op in front of {@code before}, or at the end if that is null, moving it if it is in a block. */
    public Operation insert(Operation op, @Nullable Operation before) {
        if (op == before) return op;
        if (op.block != null) op.block.remove(op);
        op.block = this;
        op.next = before;
        op.previous = before == null ? last : before.previous;
        if (op.previous == null) first = op;
        else op.previous.next = op;
        if (before == null) last = op;
        else before.previous = op;
        return op;
    }

    void remove(Operation op) {
        if (op.previous == null) first = op.next;
        else op.previous.next = op.next;
        if (op.next == null) last = op.previous;
        else op.next.previous = op.previous;
        op.block = null;
        op.previous = null;
        op.next = null;
    }
}
