package dev.tenon.tensorflow.pass;

import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Region;
import dev.tenon.ir.Shape;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.tensorflow.ops.ListOp;
import dev.tenon.tensorflow.ops.ListOp.Role;
import dev.tenon.tensorflow.ops.TfControl;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All the values that are one list at different times, and the ops on them. */
final class ListFamily {
    final List<Operation> ops = new ArrayList<>();
    final List<Value> values = new ArrayList<>();

    private boolean escapes;

    private ListFamily() {}

    /** The families that nothing but list ops, branches and loops touches. The ops of each are in program order. */
    static List<ListFamily> closedIn(IrModule module) {
        List<Operation> ops =
                module.walk().stream().filter(op -> op.def() instanceof ListOp).toList();
        Map<Value, ListFamily> families = new HashMap<>();
        Set<ListFamily> all = new LinkedHashSet<>();
        for (Operation op : ops) {
            ListOp def = (ListOp) op.def();
            Value list = def.listOperand() < 0 ? op.results().getLast() : op.operand(def.listOperand());
            ListFamily family = families.get(list);
            if (family == null) family = new ListFamily().grow(list, families);
            family.ops.add(op);
            all.add(family);
        }
        return all.stream()
                .filter(family -> !family.escapes && family.hasFixedLength() && family.followsItsFlow())
                .toList();
    }

    private ListFamily grow(Value seed, Map<Value, ListFamily> families) {
        Deque<Value> pending = new ArrayDeque<>(List.of(seed));
        while (!pending.isEmpty()) {
            Value value = pending.pop();
            if (families.putIfAbsent(value, this) != null) continue;
            values.add(value);
            addSources(value, pending);
            for (Use use : value.uses()) addTarget(use, pending);
        }
        return this;
    }

    private void addSources(Value value, Deque<Value> pending) {
        Operation op = Objects.requireNonNull(
                value.producer() != null ? value.producer() : value.block().parent());
        int i = value.index();
        if (op.is(TfControl.WHILE_REGION)) {
            pending.addAll(List.of(
                    op.operand(i),
                    op.result(i),
                    op.body(0).argument(i),
                    op.body(1).argument(i),
                    op.body(1).terminator().operand(i)));
        } else if (op.is(TfControl.IF_REGION)) {
            for (Region region : op.regions())
                pending.add(region.entry().terminator().operand(i));
        } else if (op.def() instanceof ListOp def && def.listResult(op) == value) {
            if (def.listOperand() >= 0) pending.add(op.operand(def.listOperand()));
        } else {
            escapes = true;
        }
    }

    private void addTarget(Use use, Deque<Value> pending) {
        Operation user = use.user();
        if (user.is(TfControl.WHILE_REGION)) {
            pending.add(user.result(use.index()));
        } else if (user.is(TfControl.YIELD)) {
            pending.add(Objects.requireNonNull(user.parent()).result(use.index()));
        } else if (user.def() instanceof ListOp def && def.listOperand() == use.index()) {
            Value result = def.listResult(user);
            if (result != null) pending.add(result);
        } else {
            escapes = true;
        }
    }

    private boolean hasFixedLength() {
        return ops.stream().noneMatch(op -> op.get(ListOp.DYNAMIC_SIZE) || op.get(ListOp.RESIZES));
    }

    /** A TensorArray is a list only if its handle and its flow go together, and no write is cut off from the flow. */
    private boolean followsItsFlow() {
        Set<Operation> members = new HashSet<>(ops);
        for (Operation op : ops) {
            ListOp def = (ListOp) op.def();
            if (!def.isArray()) continue;
            if (def.role() == Role.RESERVE) {
                for (Use use : op.result().uses()) if (!members.contains(use.user())) return false;
            } else if (!members.contains(op.operand(0).producer()) || (def.listResult(op) != null && op.isUnused())) {
                return false;
            }
        }
        return true;
    }

    boolean has(Role role) {
        return ops.stream().anyMatch(op -> ((ListOp) op.def()).role() == role);
    }

    /** What the ops together say of every element, or null if they say nothing of its type or contradict each other. */
    @Nullable
    TensorType elementType() {
        ElementType element = null;
        Shape shape = Shape.UNRANKED;
        for (Operation op : ops) {
            ListOp def = (ListOp) op.def();
            TensorType seen = elementSeenBy(op, def);
            if (seen != null && element != null && !seen.element().equals(element)) return null;
            if (seen != null) element = seen.element();
            for (Shape said : List.of(
                    seen == null ? Shape.UNRANKED : seen.shape(),
                    op.get(ListOp.ELEMENT_SHAPE),
                    described(def.elementShape(op)))) {
                if (!shape.isCompatibleWith(said)) return null;
                shape = shape.merge(said);
            }
        }
        return element instanceof DType ? new TensorType(element, shape) : null;
    }

    private static @Nullable TensorType elementSeenBy(Operation op, ListOp def) {
        return switch (def.role()) {
            case UNSTACK -> row(def.argument(op, 0));
            case SCATTER -> row(def.argument(op, 1));
            case GATHER, STACK -> row(op.result());
            case SET -> def.argument(op, 1).tensorType();
            case GET -> op.result().tensorType();
            case RESERVE, LENGTH -> null;
        };
    }

    private static TensorType row(Value rows) {
        return rows.tensorType()
                .with(rows.rank() < 1 ? Shape.UNRANKED : rows.shape().remove(0));
    }

    private static Shape described(@Nullable Value dims) {
        long[] known = dims == null || dims.rank() != 1 ? null : dims.constantInts();
        return known == null ? Shape.UNRANKED : Shape.of(known);
    }
}
