package dev.tenon.stablehlo.pass;

import static java.util.Objects.requireNonNull;

import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.TupleType;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Interpreter;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.stablehlo.quant.QuantToMath;
import dev.tenon.stablehlo.types.QuantTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Runs a StableHLO function by the reference loops, after resolving what XLA would resolve before compiling it. */
public final class HloEvaluator {
    private HloEvaluator() {}

    /** The function must be in a module, which is not changed. */
    public static List<Tensor> run(Func function, List<Tensor> inputs) {
        return run(function, inputs, Long.MAX_VALUE);
    }

    /** A loop counts as endless after {@code mostIterations}. */
    public static List<Tensor> run(Func function, List<Tensor> inputs, long mostIterations) {
        IrModule module = new IrModule(requireNonNull(function.op().parent())).copy();
        Func entry = new Func(requireNonNull(module.symbols().get(function.name())));
        PassContext context = new PassContext(Set.of(), false);
        if (module.walk().stream().anyMatch(HloEvaluator::needsResolving)) {
            for (Func other : module.functions()) if (other.op() != entry.op()) other.makePrivate();
            HloPasses.flattenTuples().run(module, context);
            for (Value argument : entry.arguments()) {
                Shape given = inputs.get(argument.index()).shape();
                argument.setType(argument.tensorType().with(argument.shape().merge(given)));
            }
            Pipeline.of(HloPasses.standard(), HloPasses.widenNarrowWeights()).run(module, context);
        }
        QuantToMath.asSpecified().run(module, context);
        List<Tensor> stored = inputs.stream()
                .map(input -> QuantTypes.as(input.dtype(), input))
                .toList();
        List<Tensor> results = new ArrayList<>(Interpreter.run(entry, stored, mostIterations));
        List<TensorType> types = TupleType.tensorsIn(function.type().results());
        for (int i = 0; i < results.size(); i++)
            results.set(i, QuantTypes.as(types.get(i).element(), results.get(i)));
        return results;
    }

    private static boolean needsResolving(Operation op) {
        if (WidenNarrowWeights.weightsOf(op) != null) return true;
        String name = CustomCalls.nameOf(op);
        return op.is(HloControl.CUSTOM_CALL) ? !name.startsWith(CustomCalls.CHECKS) : name.startsWith("sdy.");
    }
}
