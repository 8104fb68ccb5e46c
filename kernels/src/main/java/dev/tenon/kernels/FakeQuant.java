package dev.tenon.kernels;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.List;

/** Rounds floats to the levels that quantizing them would leave. The range is in attributes, or in two more operands. */
public enum FakeQuant implements Semantics {
    LEVELS;

    public static final Attr<Float> MIN = Attr.f32("min").orElse(-6f);
    public static final Attr<Float> MAX = Attr.f32("max").orElse(6f);
    public static final Attr<Long> NUM_BITS = Attr.i64("num_bits").orElse(8L);

    /** Whether the lowest level is left out, so that the levels can be symmetric. */
    public static final Attr<Boolean> NARROW_RANGE = Attr.bool("narrow_range").orElse(false);

    /** Levels from {@code low} to {@code high}, {@code step} apart: one set for all elements, or one for each channel. */
    public record Grid(Tensor low, Tensor high, Tensor step, Tensor inverseStep) {}

    /** The levels, moved so that one of them is exactly zero. The range must be constant. */
    public static Grid grid(Inference op) {
        Tensor mins = bound(op, 1, MIN), maxes = bound(op, 2, MAX);
        op.require(mins.shape().equals(maxes.shape()), "min and max must have one shape");
        float first = op.get(NARROW_RANGE) ? 1 : 0, last = (float) ((1L << op.get(NUM_BITS)) - 1);
        float[] min = mins.floats(), max = maxes.floats();
        float[] low = new float[min.length], high = low.clone(), step = low.clone(), inverse = low.clone();
        for (int i = 0; i < min.length; i++) {
            // The range of a variable that was never trained gives zeros.
            if (min[i] == 0 && max[i] == 0) continue;
            op.require(min[i] < max[i], "min must be less than max");
            step[i] = (max[i] - min[i]) / (last - first);
            inverse[i] = (last - first) / (max[i] - min[i]);
            float zero = Math.round(Math.clamp(first - min[i] / step[i], first, last));
            low[i] = (first - zero) * step[i];
            high[i] = (last - zero) * step[i];
        }
        Shape shape = mins.shape();
        return new Grid(
                Tensor.ofFloats(shape, low),
                Tensor.ofFloats(shape, high),
                Tensor.ofFloats(shape, step),
                Tensor.ofFloats(shape, inverse));
    }

    private static Tensor bound(Inference op, int operand, Attr<Float> attr) {
        if (!op.hasOperand(operand)) return Tensor.scalar(DType.F32, op.get(attr));
        Tensor bound = op.constant(operand);
        if (bound == null) throw new InvalidOpException(attr + " must be constant");
        return bound;
    }

    @Override
    public void infer(Inference op) {
        op.require(op.get(NUM_BITS) >= 2 && op.get(NUM_BITS) <= 16, "num_bits must be from 2 to 16");
        op.result(op.type(0));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return op.element(0) == DType.F32;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Grid grid = grid(op);
        float[] low = grid.low.floats(),
                high = grid.high.floats(),
                step = grid.step.floats(),
                inverse = grid.inverseStep.floats();
        op.require(low.length == 1 || low.length == op.shape(0).dim(-1), "there must be one range for each channel");
        float[] x = op.tensor(0).floats(), out = new float[x.length];
        // Training leaves weights on the very edge between two levels, so this rounds exactly as TensorFlow's kernels
        // do. Of those, the one for a single range in operands divides.
        boolean divides = op.hasOperand(1) && op.shape(1).rank() == 0;
        for (int i = 0, c = 0; i < x.length; i++, c = c + 1 == low.length ? 0 : c + 1) {
            float above = Math.clamp(x[i], low[c], high[c]) - low[c];
            float level = divides && step[c] != 0 ? above / step[c] : above * inverse[c];
            float zero = (float) Math.floor(-low[c] * inverse[c] + 0.5f);
            out[i] = (float) Math.floor(level - zero + 0.5f) * step[c];
        }
        return List.of(Tensor.ofFloats(op.shape(0), out));
    }
}
