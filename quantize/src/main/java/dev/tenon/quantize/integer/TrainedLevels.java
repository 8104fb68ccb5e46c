package dev.tenon.quantize.integer;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.FakeQuant;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflOp;
import dev.tenon.quantize.plan.Range;

/** The levels to which a {@code tfl.fake_quant} rounds, from {@code range}'s one end to the other. */
record TrainedLevels(Range range, double step) {
    static TrainedLevels of(Operation op) {
        FakeQuant.Grid grid = FakeQuant.grid(Inference.of(op));
        return new TrainedLevels(
                new Range(grid.low().asDouble(), grid.high().asDouble()),
                grid.step().asDouble());
    }

    /** A type with exactly these levels, and maybe more beyond them; if they are too many, one that covers them. */
    QuantizedType type(DType storage) {
        long below = Math.round(-range.low() / step);
        long zero = storage == DType.I16 ? 0 : QuantizedType.lowest(storage) + below;
        boolean fits = step > 0
                && zero - below >= QuantizedType.lowest(storage)
                && zero + Math.round(range.high() / step) <= QuantizedType.highest(storage);
        return fits ? Types.of(storage, step, zero) : Types.covering(range, storage);
    }

    /** Puts a minimum or a maximum before the op where its type would saturate later than it does. */
    static void clampOperand(Operation op, DType storage) {
        TrainedLevels levels = of(op);
        QuantizedType type = levels.type(storage);
        Range stored = Types.range(type);
        Operation producer = op.operand(0).producer();
        Activation fused = producer == null ? Activation.NONE : producer.get(Activation.ACTIVATION);
        if (!fused.isClamp()) fused = Activation.NONE;
        double slack = Types.step(type) / 2;
        if (Math.max(stored.low(), fused.low()) < levels.range.low() - slack)
            clamp(op, TflMath.MAXIMUM, levels.range.low());
        if (Math.min(stored.high(), fused.high()) > levels.range.high() + slack)
            clamp(op, TflMath.MINIMUM, levels.range.high());
    }

    private static void clamp(Operation op, TflOp limit, double bound) {
        op.setOperand(0, new Builder(Tfl.CONST, op).call(limit, op.operand(0), Tensor.scalar(DType.F32, bound)));
    }
}
