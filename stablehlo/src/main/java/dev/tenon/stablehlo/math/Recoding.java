package dev.tenon.stablehlo.math;

import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.stablehlo.types.QuantTypes;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/** Goes between floats and the integers of a quantized type. Half-precision floats are computed with as f32. */
public enum Recoding implements Semantics {
    QUANTIZE,
    DEQUANTIZE;

    @Override
    public void infer(Inference op) {
        op.require(op.operandCount() == 1, "it takes one operand");
        ElementType real = op.element(0);
        if (real instanceof QuantizedType from) {
            QuantTypes.requireFit(from, op.shape(0));
            real = from.expressed();
        } else {
            op.require(this == QUANTIZE, "the operand must be quantized");
        }
        if (this == DEQUANTIZE) {
            op.result(real, op.shape(0));
            return;
        }
        if (!(op.declared(0).element() instanceof QuantizedType to))
            throw new InvalidOpException("the result must be quantized");
        op.require(real == to.expressed(), "the operand is " + real + ", but the result stands for " + to.expressed());
        QuantTypes.requireFit(to, op.shape(0));
        op.result(to, op.shape(0));
    }

    @Override
    public boolean readsScales() {
        return true;
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return true;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Tensor reals = op.element(0) instanceof QuantizedType ? dequantize(op.tensor(0)) : op.tensor(0);
        return List.of(op.resultType(0).element() instanceof QuantizedType type ? quantize(reals, type) : reals);
    }

    /** Clamps, and rounds with ties to even. NaN becomes the integer 0. */
    public static Tensor quantize(Tensor reals, QuantizedType type) {
        if (repeatsOneValue(reals, type)) return Tensor.splat(reals.shape(), quantize(reals.first(), type));
        double[] values = reals.doubles();
        long[] stored = new long[values.length];
        DoubleUnaryOperator round = precision(type);
        int run = run(reals.shape(), type);
        for (int start = 0; start < values.length; start += run) {
            int channel = start / run % type.scales().size();
            double scale = round.applyAsDouble(type.scales().get(channel));
            double zero = round.applyAsDouble(type.zeroPoints().get(channel).doubleValue());
            for (int i = start; i < start + run; i++) {
                double level = round.applyAsDouble(round.applyAsDouble(values[i] / scale) + zero);
                stored[i] = Math.clamp((long) Math.rint(level), type.min(), type.max());
            }
        }
        return QuantTypes.as(type, Tensor.ofLongs(type.storage(), reals.shape(), stored));
    }

    public static Tensor dequantize(Tensor quantized) {
        QuantizedType type = (QuantizedType) quantized.type().element();
        if (repeatsOneValue(quantized, type)) return Tensor.splat(quantized.shape(), dequantize(quantized.first()));
        long[] stored = quantized.longs();
        double[] values = new double[stored.length];
        DoubleUnaryOperator round = precision(type);
        int run = run(quantized.shape(), type);
        for (int start = 0; start < values.length; start += run) {
            int channel = start / run % type.scales().size();
            double scale = round.applyAsDouble(type.scales().get(channel));
            long zero = type.zeroPoints().get(channel);
            for (int i = start; i < start + run; i++)
                values[i] = round.applyAsDouble((double) (stored[i] - zero)) * scale;
        }
        return Tensor.ofDoubles(type.expressed(), quantized.shape(), values);
    }

    private static boolean repeatsOneValue(Tensor tensor, QuantizedType type) {
        return QuantTypes.isPerTensor(type) && tensor.size() > 1 && tensor.isKnownSplat();
    }

    private static DoubleUnaryOperator precision(QuantizedType type) {
        return QuantTypes.computedIn(type) == DType.F64 ? x -> x : x -> (float) x;
    }

    /** How many neighbouring elements share a scale. */
    private static int run(Shape shape, QuantizedType type) {
        return Tensor.lengthOf(shape.slice(type.axis() + 1, shape.rank()));
    }
}
