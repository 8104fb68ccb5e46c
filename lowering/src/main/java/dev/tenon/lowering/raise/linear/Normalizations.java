package dev.tenon.lowering.raise.linear;

import static dev.tenon.tensorflow.ops.TfMath.MUL;
import static dev.tenon.tensorflow.ops.TfMath.SUB;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.lowering.nn.Length;
import dev.tenon.lowering.nn.Moves;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Raises batch norms to arithmetic, which fuses into the weights before it. */
final class Normalizations {
    private final Match m;
    private final Value x;
    private final int axis;

    private Normalizations(Match m) {
        this.m = m;
        m.require(m.operand(0).element() instanceof DType, "TFLite has no operator for these quantized types");
        x = operand(0);
        axis = m.get(HloAttrs.FEATURE_INDEX).intValue();
    }

    static Outcome inference(Match m) {
        Normalizations n = new Normalizations(m);
        Value gain = m.call(MUL, n.operand(1), n.inverseSpread(n.operand(4)));
        Value shift = m.call(SUB, n.operand(2), m.call(MUL, n.operand(3), gain));
        return n.replace(n.scaleAndShift(n.x, gain, shift));
    }

    static Outcome training(Match m) {
        Normalizations n = new Normalizations(m);
        Value mean = n.overOthers(TfMath.MEAN, n.x);
        Value centred = m.call(SUB, n.x, n.along(mean));
        Value variance = n.overOthers(TfMath.MEAN, m.call(TfMath.SQUARE, centred));
        Value gain = m.call(MUL, n.operand(1), n.inverseSpread(variance));
        return n.replace(n.scaleAndShift(centred, gain, n.operand(2)), mean, variance);
    }

    static Outcome gradient(Match m) {
        Normalizations n = new Normalizations(m);
        Value inverse = n.inverseSpread(n.operand(3)), dy = n.operand(4);
        Value normal = m.call(MUL, m.call(SUB, n.x, n.along(n.operand(2))), n.along(inverse));
        Value weighted = m.call(MUL, dy, normal);
        Value shared = n.scaleAndShift(normal, n.overOthers(TfMath.MEAN, weighted), n.overOthers(TfMath.MEAN, dy));
        Value dx = m.call(MUL, m.call(SUB, dy, shared), n.along(m.call(MUL, n.operand(1), inverse)));
        return n.replace(dx, n.overOthers(TfMath.SUM, weighted), n.overOthers(TfMath.SUM, dy));
    }

    private Value operand(int index) {
        m.require(m.operand(index).dtype() != DType.F64, "TFLite cannot compute in 64-bit floats");
        return Bilinear.floats(m, m.operand(index));
    }

    private Outcome replace(Value... results) {
        return m.replaceWith(Stream.of(results)
                .map(y -> Moves.cast(m, y, m.result().element()))
                .toList());
    }

    private Value inverseSpread(Value variance) {
        return m.call(TfMath.RSQRT, m.call(TfMath.ADD_V2, variance, Tensor.scalar(DType.F32, m.get(HloAttrs.EPSILON))));
    }

    private Value scaleAndShift(Value value, Value gain, Value shift) {
        return m.call(TfMath.ADD_V2, m.call(MUL, value, along(gain)), along(shift));
    }

    private Value overOthers(OpDef reduction, Value value) {
        return m.call(
                reduction,
                value,
                Tensor.ints(LongStream.range(0, x.rank()).filter(i -> i != axis).toArray()));
    }

    private Value along(Value vector) {
        List<Length> shape = new ArrayList<>(Collections.nCopies(x.rank() - axis, Length.ONE));
        shape.set(0, Length.of(vector, 0));
        return Moves.reshape(m, vector, shape);
    }
}
