package dev.tenon.tensorflow.reference;

import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates an op on tensors. Most ops have a loop in their {@link Semantics}. The others' loops are listed here, where
 * a conversion never loads them and so never folds by them.
 */
final class Loops {
    private static final Map<String, Loop> BY_NAME = new HashMap<>();

    /** The results of one kind of op, or null if it does not take these types. */
    interface Loop {
        @Nullable
        List<Tensor> apply(Call call);
    }

    static {
        ArrayLoops.declare();
        BandLoops.declare();
        MathLoops.declare();
        RareLoops.declare();
        ComplexLoops.declare();
        NnLoops.declare();
        ImageLoops.declare();
        MatrixLoops.declare();
    }

    private Loops() {}

    static void add(Loop loop, String... names) {
        for (String name : names) BY_NAME.put(name, loop);
    }

    static @Nullable List<Tensor> apply(Call call) {
        OpDef def = call.op().def();
        Inference inferred = call.infer();
        if (def.has(Trait.PURE) && inferred.canEvaluate())
            return def.semantics().evaluate(inferred);
        Tensor measured = def.semantics().valueFromTypes(inferred);
        if (measured != null) return List.of(measured);
        Loop loop = BY_NAME.get(def.shortName());
        List<Tensor> results = loop == null ? null : loop.apply(call);
        if (results == null) def.semantics().rejectValues(inferred);
        return results;
    }
}
