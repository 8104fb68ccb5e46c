package dev.tenon.lowering.raise.array;

import static dev.tenon.stablehlo.attr.HloAttrs.DIRECTION;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum.Direction;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** What is certain of the elements of an integer tensor, whether {@code stablehlo} or {@code tf} ops make it. */
record Bounds(long low, long high) {
    /** Bounds the work and the stack of one question. */
    private static final int MAX_OPS = 48;

    static Bounds of(Value value) {
        return new Search().of(value);
    }

    boolean isWithin(long least, long most) {
        return low >= least && high <= most;
    }

    /** Whether a comparison of integers always holds or never does; null if that depends on the inputs. */
    static @Nullable Boolean decide(Direction direction, Value left, Value right) {
        if (!(left.element() instanceof DType dtype) || !dtype.isInteger() || dtype == DType.U64) return null;
        Bounds a = of(left);
        Bounds b = of(right);
        return switch (direction) {
            case LT -> decide(a.high < b.low, a.low >= b.high);
            case LE -> decide(a.high <= b.low, a.low > b.high);
            case GT -> decide(a.low > b.high, a.high <= b.low);
            case GE -> decide(a.low >= b.high, a.high < b.low);
            case EQ, NE -> null;
        };
    }

    private static @Nullable Boolean decide(boolean always, boolean never) {
        return (always || never) ? always : null;
    }

    private Bounds union(Bounds other) {
        return new Bounds(Math.min(low, other.low), Math.max(high, other.high));
    }

    /** For a function whose extremes are at the corners. Beyond 32 bits it might overflow, and nothing is said. */
    private @Nullable Bounds corners(Bounds other, LongBinaryOperator f) {
        if (!union(other).isWithin(Integer.MIN_VALUE, Integer.MAX_VALUE)) return null;
        return spanning(
                f.applyAsLong(low, other.low),
                f.applyAsLong(low, other.high),
                f.applyAsLong(high, other.low),
                f.applyAsLong(high, other.high));
    }

    private Bounds atLeast(Bounds other) {
        return new Bounds(Math.max(low, other.low), Math.max(high, other.high));
    }

    private Bounds atMost(Bounds other) {
        return new Bounds(Math.min(low, other.low), Math.min(high, other.high));
    }

    private static Bounds spanning(long... values) {
        LongSummaryStatistics all = Arrays.stream(values).summaryStatistics();
        return new Bounds(all.getMin(), all.getMax());
    }

    private static final class Search {
        private static final Bounds ANY = new Bounds(Long.MIN_VALUE, Long.MAX_VALUE);
        private int opsLeft = MAX_OPS;

        Bounds of(Value value) {
            if (value.element() == DType.BOOL) return new Bounds(0, 1);
            if (!(value.element() instanceof DType dtype) || !dtype.isInteger() || dtype == DType.U64) return ANY;
            Bounds all = new Bounds(QuantizedType.lowest(dtype), QuantizedType.highest(dtype));
            Tensor constant = value.constant();
            if (constant != null && constant.size() > 0) {
                return spanning((constant.isKnownSplat() ? constant.first() : constant).longs());
            }
            if (opsLeft-- <= 0) return all;
            Operation op = value.producer();
            Bounds found = op == null ? counter(value) : made(op, value);
            // What does not fit the type wraps round.
            return found != null && found.isWithin(all.low, all.high) ? found : all;
        }

        private @Nullable Bounds made(Operation op, Value result) {
            return switch (op.name()) {
                case "stablehlo.convert", "tf.Cast" -> of(op.operand(0));
                case "stablehlo.add", "tf.AddV2" -> of(op.operand(0)).corners(of(op.operand(1)), Long::sum);
                case "stablehlo.subtract", "tf.Sub" -> of(op.operand(0)).corners(of(op.operand(1)), (a, b) -> a - b);
                case "stablehlo.multiply", "tf.Mul" -> of(op.operand(0)).corners(of(op.operand(1)), (a, b) -> a * b);
                case "stablehlo.maximum", "tf.Maximum" -> of(op.operand(0)).atLeast(of(op.operand(1)));
                case "stablehlo.minimum", "tf.Minimum" -> of(op.operand(0)).atMost(of(op.operand(1)));
                case "stablehlo.clamp" ->
                    of(op.operand(0)).atLeast(of(op.operand(1))).atMost(of(op.operand(2)));
                case "stablehlo.select", "tf.SelectV2" -> of(op.operand(1)).union(of(op.operand(2)));
                case "stablehlo.remainder", "tf.FloorMod" -> {
                    Bounds divisor = of(op.operand(1));
                    boolean natural = op.is(TfMath.FLOOR_MOD) || of(op.operand(0)).low >= 0;
                    yield divisor.low > 0 ? new Bounds(natural ? 0 : 1 - divisor.high, divisor.high - 1) : null;
                }
                case "stablehlo.iota" ->
                    places(result, op.get(HloAttrs.IOTA_DIMENSION).intValue());
                case "tf.ArgMax", "tf.ArgMin" -> {
                    Tensor axis = op.operand(1).constant();
                    yield axis == null ? null : places(op.operand(0), (int) axis.asLong());
                }
                case "chlo.top_k", "tf.TopKV2" -> result.index() == 1 ? places(op.operand(0), -1) : null;
                default -> moved(op);
            };
        }

        private static @Nullable Bounds places(Value x, int axis) {
            long size = x.shape().dim(axis);
            return size > 0 ? new Bounds(0, size - 1) : null;
        }

        private @Nullable Bounds moved(Operation op) {
            int sources = switch (op.def().semantics().flow()) {
                case MOVES_FIRST -> 1;
                case MOVES_ALL_BUT_LAST -> op.operandCount() - 1;
                case MOVES_ALL -> op.operandCount();
                default -> 0;
            };
            if (sources == 0 || sources > opsLeft + 1) return null;
            Bounds all = of(op.operand(0));
            for (int i = 1; i < sources; i++) all = all.union(of(op.operand(i)));
            return all;
        }

        /** In the body of a loop, a variable that only grows, and that the condition keeps below a limit. */
        private @Nullable Bounds counter(Value variable) {
            Operation loop = variable.block().terminator().parent();
            if (loop == null || !(loop.is(HloControl.WHILE) || loop.is(TfControl.WHILE_REGION))) return null;
            if (loop.body(1) != variable.block()) return null;
            Operation test = loop.body(0).terminator().operand(0).producer();
            Operation step = loop.body(1).terminator().operand(variable.index()).producer();
            if (test == null || step == null) return null;
            boolean counts = (test.is(TfMath.LESS) || (test.is(HloMath.COMPARE) && test.get(DIRECTION) == Direction.LT))
                    && test.operand(0) == loop.body(0).argument(variable.index())
                    && (step.is(HloMath.ADD) || step.is(TfMath.ADD_V2))
                    && step.operand(0) == variable;
            if (!counts) return null;
            Bounds increment = of(step.operand(1));
            long limit = of(test.operand(1)).high;
            long first = of(loop.operand(variable.index())).low;
            boolean wraps = increment.low < 0 || limit > QuantizedType.highest(variable.dtype()) - increment.high;
            return wraps || first >= limit ? null : new Bounds(first, limit - 1);
        }
    }
}
