package dev.tenon.quantize.weights;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.DType;
import dev.tenon.ir.Folding;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Floats in fewer bits. These are ops so that their results are deferred, and are computed in bands if large. */
enum Narrowing implements Semantics {
    /** The nearest half-precision floats. */
    HALVES,
    /** The nearest steps, of (weights in their {@link Channels#layout}, a column of scales, the least and most step). */
    STEPS;

    private static final OpDef TO_HALVES = new OpDef("quantize.halves", "", HALVES, Trait.PURE);
    private static final OpDef TO_STEPS = new OpDef("quantize.steps", "", STEPS, Trait.PURE);

    /** Makes every step positive, so that a cast rounds it. */
    private static final int SHIFT = 256;

    Tensor apply(Tensor... operands) {
        OpDef def = this == HALVES ? TO_HALVES : TO_STEPS;
        return Folding.evaluate(Inference.of(def, Attributes.EMPTY, List.of(operands), List.of()))
                .getFirst();
    }

    @Override
    public void infer(Inference op) {
        op.result(this == HALVES ? DType.F16 : DType.I8, op.shape(0));
    }

    @Override
    public int operandAxis(Inference op, int operand, int axis) {
        if (operand == 0) return axis;
        return operand == 1 && axis == 1 ? 0 : WHOLE;
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return true;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        float[] values = op.tensor(0).floats();
        MemorySegment narrow = this == HALVES ? halves(values) : steps(values, op);
        return List.of(Tensor.of(op.resultType(0), narrow));
    }

    private static MemorySegment halves(float[] values) {
        short[] halves = new short[values.length];
        for (int i = 0; i < values.length; i++) halves[i] = Float.floatToFloat16(values[i]);
        return MemorySegment.ofArray(halves);
    }

    private static MemorySegment steps(float[] values, Inference op) {
        double[] scales = op.tensor(1).doubles();
        long[] bounds = op.tensor(2).longs();
        int least = (int) bounds[0];
        int most = (int) bounds[1];
        int run = (int) op.shape(0).dim(2);
        byte[] steps = new byte[values.length];
        for (int start = 0, channel = 0; start < values.length; start += run) {
            double inverse = 1 / scales[channel];
            for (int i = start; i < start + run; i++) {
                int shifted = (int) (values[i] * inverse + (SHIFT + 0.5));
                steps[i] = (byte) (shifted < SHIFT + least ? least : shifted > SHIFT + most ? most : shifted - SHIFT);
            }
            if (++channel == scales.length) channel = 0;
        }
        return MemorySegment.ofArray(steps);
    }
}
