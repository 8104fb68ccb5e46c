package dev.tenon.ir.pass;

import dev.tenon.ir.Block;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Folding;
import dev.tenon.ir.Func;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Input;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Texts;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;

/** Runs a function op by op through each op's {@link Semantics}. It is the reference, and is not fast. */
public final class Interpreter {
    /** Semantics of an op whose regions run. */
    public interface RunsRegions {
        /** {@code run} gives what the numbered region yields for some arguments. */
        List<Tensor> run(List<Tensor> operands, int regions, BiFunction<Integer, List<Tensor>, List<Tensor>> run);
    }

    private final Map<Value, Tensor> values = new HashMap<>();

    private Interpreter() {}

    public static List<Tensor> run(Func function, List<Tensor> inputs) {
        try {
            return new Interpreter().run(function.body(), inputs);
        } catch (InvalidOpException e) {
            throw Diagnostic.invalid(function.op(), e.why());
        }
    }

    private List<Tensor> run(Block block, List<Tensor> arguments) {
        bind(block.arguments(), arguments);
        for (Operation op : block.ops()) {
            if (op.has(Trait.TERMINATOR)
                    || (op.resultCount() == 1 && op.result().isNone())) continue;
            try {
                bind(op.results(), evaluate(op));
            } catch (InvalidOpException e) {
                throw Diagnostic.invalid(op, e.why());
            }
        }
        return tensors(block.terminator().operands());
    }

    private List<Tensor> evaluate(Operation op) {
        if (op.has(Trait.CONSTANT)) return List.of(op.get(OpDef.VALUE));
        if (op.def().semantics() instanceof RunsRegions control) {
            return control.run(
                    tensors(op.operands()),
                    op.regions().size(),
                    (region, arguments) -> run(op.body(region), arguments));
        }
        List<Input> operands = new ArrayList<>();
        for (Value operand : op.operands()) operands.add(operand.isNone() ? operand : tensor(operand));
        return Folding.evaluate(Inference.of(op.def(), op.attributes(), operands, Operation.typesOf(op.results())));
    }

    private Tensor tensor(Value value) {
        return Objects.requireNonNull(values.get(value));
    }

    private List<Tensor> tensors(List<Value> of) {
        return of.stream().map(this::tensor).toList();
    }

    /** The types are checked, so a kernel and its shape rule cannot disagree unnoticed. */
    private void bind(List<Value> targets, List<Tensor> tensors) {
        if (targets.size() != tensors.size())
            throw new InvalidOpException(
                    "expected " + Texts.count(targets.size(), "tensor") + ", not " + tensors.size());
        for (int i = 0; i < targets.size(); i++) {
            TensorType type = targets.get(i).tensorType();
            Tensor tensor = tensors.get(i);
            if (type.merge(tensor.type()) == null)
                throw new InvalidOpException("expected " + type + ", not " + tensor.type());
            values.put(targets.get(i), tensor);
        }
    }
}
