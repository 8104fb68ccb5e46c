package dev.tenon.ir.rewrite;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Builder;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Input;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.PassContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * One attempt of a rule on one op, and the builder for its replacement. A rule changes nothing that exists: the driver
 * swaps the replacement in, or erases it if the rule declines or the target refuses one of the new ops.
 */
public final class Match extends Builder {
    private final Operation root;
    private final Bindings found;
    private final PassContext context;
    final List<Operation> created = new ArrayList<>();
    final List<String> warnings = new ArrayList<>(0);

    Match(OpDef constantOp, Operation root, Bindings found, PassContext context) {
        super(constantOp, root);
        this.root = root;
        this.found = found;
        this.context = context;
    }

    @Override
    public Operation insert(Operation op) {
        created.add(op);
        return super.insert(op);
    }

    /** The op that is being replaced. */
    public Operation root() {
        return root;
    }

    /** An operand of the root. */
    public Value operand(int index) {
        return root.operand(index);
    }

    /** The first result of the root. */
    public Value result() {
        return root.result();
    }

    /** An attribute of the root. */
    public <T> T get(Attr<T> attr) {
        return root.get(attr);
    }

    public <T> T get(Pattern<T> pattern) {
        return Objects.requireNonNull(found.captureOf(pattern), "the pattern took no part in the match");
    }

    /** Whether a pattern inside an {@code either} took part in the match. */
    public boolean has(Pattern<?> pattern) {
        return found.captureOf(pattern) != null;
    }

    /** The value that a pattern matched. */
    public Value value(Pattern<?> pattern) {
        return Objects.requireNonNull(found.valueOf(pattern), "the pattern took no part in the match");
    }

    /** Drafts a copy of an op that keeps all it is not told to change. Its result types are inferred anew. */
    public Draft edit(Operation op) {
        List<Type> elements = new ArrayList<>();
        for (Value result : op.results()) elements.add(TensorType.unranked(result.element()));
        return op(op.def(), op.operands()).attributes(op.attributes()).types(elements);
    }

    public Draft edit(Pattern<Operation> pattern) {
        return edit(get(pattern));
    }

    /** The result of an op on constants. */
    public Tensor evaluate(OpDef def, Input... operands) {
        return op(def, operands).evaluate();
    }

    /** Tells the user something if the rewrite goes through. */
    public void warn(String warning) {
        warnings.add(warning);
    }

    public PassContext context() {
        return context;
    }

    /** The reason completes "it does not apply, because ...", and may be shown to the user. */
    public Outcome decline(String reason) {
        return new Outcome(null, reason);
    }

    /** One replacement for each result of the root. */
    public Outcome replaceWith(Input... replacements) {
        return replaceWith(Arrays.asList(replacements));
    }

    public Outcome replaceWith(List<? extends Input> replacements) {
        List<Value> values = new ArrayList<>(replacements.size());
        for (Input replacement : replacements) values.add(valueOf(replacement));
        return new Outcome(values, "");
    }

    public Outcome replaceWith(Draft draft) {
        return replaceWith(draft.values());
    }

    /** The value of an operand that the rule needs at conversion time. If it is not constant, the rule declines. */
    public Tensor requireConstant(Value value, String what) {
        Tensor constant = value.constant();
        if (constant == null) throw new InvalidOpException(what + " must be constant");
        return constant;
    }

    /** Makes the rule decline from any depth of its helpers. */
    public void require(boolean condition, String otherwise) {
        if (!condition) throw new InvalidOpException(otherwise);
    }
}
