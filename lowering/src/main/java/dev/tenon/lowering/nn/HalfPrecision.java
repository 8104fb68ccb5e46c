package dev.tenon.lowering.nn;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.List;

/** TFLite has no 16-bit float kernels, so such an op is computed in float32 and its results are rounded. */
final class HalfPrecision {
    private HalfPrecision() {}

    static Outcome widen(Match m) {
        List<Value> operands = m.root().operands();
        if (operands.stream().noneMatch(HalfPrecision::isHalf)) return m.decline("");
        operands.replaceAll(operand -> isHalf(operand) ? widened(m, operand) : operand);
        List<Type> types = new ArrayList<>();
        for (Value result : m.root().results())
            types.add(isHalf(result) ? result.tensorType().with(DType.F32) : result.type());
        List<Value> results = new ArrayList<>();
        for (Value wide : m.op(m.root().def(), operands)
                .attributes(m.root().attributes())
                .types(types)
                .values()) {
            Value result = m.root().result(results.size());
            results.add(result.isUnused() ? wide : Moves.cast(m, wide, result.element()));
        }
        return m.replaceWith(results);
    }

    /** Weights are widened now, although that doubles them: fusions and XNNPACK both want them constant. */
    private static Value widened(Match m, Value half) {
        Draft cast = m.op(TfMath.CAST, half).element(DType.F32);
        return half.constant() != null ? m.constant(cast.evaluate()) : cast.value();
    }

    private static boolean isHalf(Value x) {
        return x.element() == DType.F16 || x.element() == DType.BF16;
    }
}
