package dev.tenon.lowering.quant;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.stablehlo.math.Recoding;
import dev.tenon.stablehlo.types.QuantTypes;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** quantize(op(dequantize(x), ...)) is one int8 kernel, within the ratios of scales that the kernel is right for. */
final class IntegerArithmetic {
    static final List<Rule> RULES =
            List.of(Rule.of("fuse-quantized", TflQuantization.QUANTIZE, IntegerArithmetic::fuse));

    /** How much finer a result's step may be than that of a product, and than that of an operand of a sum. */
    private static final double PRODUCT_REFINEMENT = 64, SUM_REFINEMENT = 120;

    /** The kernels flush a smaller ratio of a product's step to the result's to zero. */
    private static final double LEAST_RATIO = 0x1p-30;

    /** A kernel quantizes the bounds of its clamp, such as 6, and fails if they overflow 32 bits. */
    private static final double FINEST_CLAMPED = 0x1p-27;

    /** These leave room in a sum of 32 bits. */
    private static final long MOST_BIAS = 1 << 30, MOST_TERMS = 1 << 23;

    private static final QuantizedType PROBABILITY = QuantTypes.full(DType.I8, 0x1p-8, -128);

    /** The kernels that have one type of result. */
    private static final Map<OpDef, QuantizedType> FIXED = Map.of(
            TflMath.LOGISTIC,
            PROBABILITY,
            TflNn.SOFTMAX,
            PROBABILITY,
            TflMath.TANH,
            QuantTypes.full(DType.I8, 0x1p-7, 0));

    private IntegerArithmetic() {}

    private static Outcome fuse(Match m) {
        Operation op = m.operand(0).producer();
        if (op == null || op.operandCount() == 0 || m.operand(0).element() != DType.F32) return m.decline("");
        m.require(m.operand(0).hasOneUse(), "its result is also used before it is rounded");
        m.require(m.result().dtype() == DType.I8, "its result is not int8");
        m.require(
                op.get(Activation.ACTIVATION) == Activation.NONE || step(m.result()) >= FINEST_CLAMPED,
                "its result's scale is too fine");
        m.setLocation(op.location());
        Draft fused = m.edit(op).type(m.result().type());
        if (Linear.OPS.contains(op.def())) return m.replaceWith(weighted(m, op, fused));
        Value x = int8(m, op.operand(0));
        fused.setOperand(0, x);
        if (op.is(TflMath.ADD) || op.is(TflMath.SUB) || op.is(TflMath.MUL) || op.is(TflNn.BATCH_MATMUL)) {
            Value y = int8(m, op.operand(1));
            if (op.is(TflMath.MUL) || op.is(TflNn.BATCH_MATMUL)) requireRatio(m, step(x) * step(y), PRODUCT_REFINEMENT);
            else requireRatio(m, Math.max(step(x), step(y)), SUM_REFINEMENT);
            return m.replaceWith(fused.setOperand(1, y));
        }
        if (op.is(TflMath.MEAN)) {
            long[] axes = m.requireConstant(op.operand(1), "the axes").longs();
            Shape terms = Shape.of(
                    Arrays.stream(axes).map(axis -> x.shape().dim((int) axis)).toArray());
            m.require(terms.isStatic() && terms.size() <= MOST_TERMS, "its sum may overflow");
            requireRatio(m, step(x), SUM_REFINEMENT);
            return m.replaceWith(fused);
        }
        ElementType demanded = op.is(TflNn.AVERAGE_POOL_2D) ? x.element() : FIXED.get(op.def());
        return m.result().element().equals(demanded) ? m.replaceWith(fused) : m.decline("no kernel gives that type");
    }

    /** The integers behind an operand. A constant of one value gets a type that holds it exactly. */
    private static Value int8(Match m, Value reals) {
        Tensor constant = reals.constant();
        if (constant != null && constant.isSplat() && Float.isFinite((float) constant.asDouble())) {
            float step = (float) Math.abs(constant.asDouble()) / Byte.MAX_VALUE;
            if (step >= Float.MIN_NORMAL)
                return m.constant(Recoding.quantize(constant, QuantTypes.full(DType.I8, step, 0)));
        }
        Value source = IntegerBuiltins.source(reals);
        if (source == null || source.dtype() != DType.I8 || !QuantTypes.isPerTensor(QuantTypes.get(source)))
            throw new InvalidOpException("its input is not int8");
        return source;
    }

    private static Draft weighted(Match m, Operation op, Draft fused) {
        Linear linear = Linear.of(op);
        Value x = int8(m, op.operand(linear.input));
        Tensor weights = IntegerBuiltins.weights(op.operand(Linear.WEIGHTS));
        if (weights == null || weights.dtype() != DType.I8)
            throw new InvalidOpException("its weights are not constant int8");
        QuantizedType type = (QuantizedType) weights.type().element();
        m.require(QuantTypes.isCentred(type), "its weights have a zero point");
        m.require(
                QuantTypes.isPerTensor(type) || type.axis() == linear.outputAxis,
                "its scales are not by output channel");
        m.require(avoidsLowest(weights), "a weight is -128, on which optimized kernels overflow");
        List<Double> steps = type.scales().stream()
                .map(scale -> (double) (float) (scale * step(x)))
                .toList();
        for (double step : steps) requireRatio(m, step, PRODUCT_REFINEMENT);
        fused.setOperand(linear.input, x)
                .setOperand(
                        Linear.WEIGHTS,
                        QuantTypes.as(QuantTypes.within(-Byte.MAX_VALUE, Byte.MAX_VALUE, type), weights));
        Value bias = Linear.biasOf(op);
        return bias == null ? fused : fused.setOperand(linear.bias, bias(m, bias, steps));
    }

    private static boolean avoidsLowest(Tensor weights) {
        for (Tensor piece : weights.pieces())
            for (byte weight : piece.data().toArray(ValueLayout.JAVA_BYTE)) if (weight == Byte.MIN_VALUE) return false;
        return true;
    }

    private static Tensor bias(Match m, Value bias, List<Double> steps) {
        Tensor reals = m.requireConstant(bias, "its bias");
        double[] values = reals.doubles();
        long[] stored = new long[values.length];
        for (int i = 0; i < values.length; i++) {
            double step = steps.get(i % steps.size());
            stored[i] = Math.clamp(Math.round(values[i] / step), -MOST_BIAS, MOST_BIAS);
            m.require(
                    Math.abs((double) stored[i] * step - values[i]) <= step(m.result()) / 2,
                    "its bias does not fit the steps of its sum");
        }
        QuantizedType type = QuantTypes.centred(DType.I32, steps, steps.size() == 1 ? QuantizedType.PER_TENSOR : 0);
        return QuantTypes.as(type, Tensor.ofLongs(DType.I32, reals.shape(), stored));
    }

    private static void requireRatio(Match m, double step, double most) {
        double ratio = step / step(m.result());
        m.require(step >= Float.MIN_NORMAL && ratio >= LEAST_RATIO && ratio <= most, "its scales are too far apart");
    }

    private static double step(Value quantized) {
        return QuantTypes.scale(QuantTypes.get(quantized));
    }
}
