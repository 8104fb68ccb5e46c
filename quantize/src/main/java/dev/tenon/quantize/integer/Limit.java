package dev.tenon.quantize.integer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.quantize.plan.Range;
import dev.tenon.quantize.plan.Ranges;
import java.util.Arrays;
import java.util.List;

/** What an integer kernel needs, beyond the types that its declaration lists, to give a right result. */
enum Limit {
    CONSTANT_BIAS("the bias is constant"),
    /** The sum has 32 bits. */
    TERMS("at most 2^23 terms, or on 16 bits a known number up to 2^16"),
    /** The 16-bit kernels overflow when they rescale a coarser input. */
    MODERATE_INPUT("on 16 bits, the input is within ±65,536"),
    PLAIN_LSTM("it has tanh, constant weights, and no peepholes, projection or layer norm"),
    CELL_FITS("the cell state is within ±" + FusedLstm.LARGEST_CELL),
    RESULT_FITS("no result is below -16"),
    /** The kernels round both sides to 1/256 before they compare them. */
    COARSE_INPUT("each computed operand spans 0.5 or more");

    final String condition;

    Limit(String condition) {
        this.condition = condition;
    }

    /** Whether the kernel only loses precision beyond the limit, which a user who insists on integers accepts. */
    boolean isOfPrecision() {
        return this == RESULT_FITS;
    }

    boolean holds(Operation op, DType storage, Ranges ranges) {
        boolean wide = storage == DType.I16;
        return switch (this) {
            case CONSTANT_BIAS -> {
                Value bias = Linear.biasOf(op);
                yield bias == null || Constant.of(bias) != null;
            }
            case TERMS -> {
                long terms = terms(op);
                yield wide ? terms != Shape.UNKNOWN && terms <= 1 << 16 : terms <= 1 << 23;
            }
            case MODERATE_INPUT -> {
                Range input = wide ? ranges.of(List.of(op.operand(0)), storage) : null;
                yield input == null || Math.max(-input.low(), input.high()) <= 1 << 16;
            }
            case PLAIN_LSTM -> FusedLstm.isPlain(op);
            case CELL_FITS -> FusedLstm.cellFits(op, ranges);
            case RESULT_FITS -> {
                Range result = ranges.of(op.results(), storage);
                yield result == null || result.low() >= -16;
            }
            case COARSE_INPUT -> isCoarse(op.operand(0), ranges) && isCoarse(op.operand(1), ranges);
        };
    }

    private static boolean isCoarse(Value value, Ranges ranges) {
        Range range = Constant.of(value) != null ? null : ranges.of(List.of(value), DType.I8);
        return range == null || Types.step(range, DType.I8) >= 0.5 / 255;
    }

    /** How many elements are added up for each of the result. */
    private static long terms(Operation op) {
        if (op.is(TflNn.AVERAGE_POOL_2D)) return (long) op.get(TflNn.FILTER_H) * op.get(TflNn.FILTER_W);
        Shape input = op.operand(0).shape();
        long[] axes = op.operand(1).constantInts();
        if (axes == null || !input.isRanked()) return input.isStatic() ? input.size() : Shape.UNKNOWN;
        Shape reduced = Shape.of(Arrays.stream(axes)
                .mapToInt(input::axis)
                .distinct()
                .mapToLong(input::dim)
                .toArray());
        return reduced.isStatic() ? reduced.size() : Shape.UNKNOWN;
    }
}
