package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** A function of the elements of two tensors that broadcast. */
public enum Binary implements Semantics {
    /** Defined for integers and booleans only, as are all before {@link #ADD}. */
    AND,
    OR,
    XOR,
    LEFT_SHIFT,
    RIGHT_SHIFT,
    ADD,
    SUB,
    MUL,
    /** Rounds integers towards zero. */
    DIV,
    TRUNCATE_DIV,
    FLOOR_DIV,
    /** Has the sign of the dividend. */
    TRUNCATE_MOD,
    /** Has the sign of the divisor. */
    FLOOR_MOD,
    POW,
    MAXIMUM,
    MINIMUM,
    SQUARED_DIFFERENCE,
    /** This and all that follow are defined for floats only. */
    ATAN2,
    DIV_NO_NAN,
    MUL_NO_NAN,
    XDIVY,
    XLOGY,
    XLOG1PY,
    PRELU;

    @Override
    public void infer(Inference op) {
        Numbers.requireSameElement(op, 0, 1);
        op.result(op.shape(0).broadcast(op.shape(1)));
    }

    @Override
    public void rejectValues(Inference op) {
        boolean hasLoop = Numbers.isExact(op.element(0)) && compareTo(ATAN2) < 0;
        op.require(
                !hasLoop, this == POW ? "an integer is raised to a negative power" : "an integer is divided by zero");
    }

    @Override
    public boolean canEvaluate(Inference op) {
        if (op.element(0) == DType.C64) return this == MUL;
        if (Numbers.isFloat(op.element(0))) return compareTo(ADD) >= 0;
        if (!Numbers.isExact(op.element(0)) || compareTo(ATAN2) >= 0) return false;
        // What TensorFlow would fail on stays in the graph, since it may be in a branch that never runs.
        Tensor second = op.constant(1);
        if (second == null) return true;
        return switch (this) {
            case DIV, TRUNCATE_DIV, FLOOR_DIV, TRUNCATE_MOD, FLOOR_MOD -> !hasSign(second, 0);
            case POW -> !hasSign(second, -1);
            default -> true;
        };
    }

    private static boolean hasSign(Tensor integers, int sign) {
        for (long each : integers.longs()) if (Numbers.compare(each, 0, integers.dtype()) == sign) return true;
        return false;
    }

    @Override
    public Flow flow() {
        return Flow.ELEMENTWISE;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        return List.of(apply(op.tensor(0), op.tensor(1)));
    }

    /** The result for two tensors of one element type. */
    public Tensor apply(Tensor a, Tensor b) {
        Shape shape = a.shape().broadcast(b.shape());
        if (a.isSplat() && b.isSplat()) return Tensor.splat(shape, map(a.first(), b.first(), Shape.SCALAR));
        return map(a, b, shape);
    }

    private Tensor map(Tensor a, Tensor b, Shape shape) {
        DType type = a.dtype();
        if (type == DType.F32) return mapFloats(a, b, shape);
        int[] i = BroadcastRuns.sources(shape, a.shape()), j = BroadcastRuns.sources(shape, b.shape());
        if (type == DType.C64) return multiplyComplex(a, i, b, j, shape);
        if (type.isFloat()) {
            double[] x = a.doubles(), y = b.doubles(), out = new double[i.length];
            for (int at = 0; at < out.length; at++) out[at] = apply(x[i[at]], y[j[at]]);
            return Tensor.ofDoubles(type, shape, out);
        }
        long[] x = a.longs(), y = b.longs(), out = new long[i.length];
        for (int at = 0; at < out.length; at++) out[at] = apply(x[i[at]], y[j[at]], type);
        return Tensor.ofLongs(type, shape, out);
    }

    private static Tensor multiplyComplex(Tensor a, int[] i, Tensor b, int[] j, Shape shape) {
        float[] x = a.reinterpret(TensorType.of(DType.F32, a.size(), 2)).floats();
        float[] y = b.reinterpret(TensorType.of(DType.F32, b.size(), 2)).floats();
        float[] out = new float[2 * i.length];
        for (int at = 0; at < i.length; at++) {
            int p = 2 * i[at], q = 2 * j[at];
            out[2 * at] = x[p] * y[q] - x[p + 1] * y[q + 1];
            out[2 * at + 1] = x[p] * y[q + 1] + x[p + 1] * y[q];
        }
        return Tensor.of(new TensorType(DType.C64, shape), MemorySegment.ofArray(out));
    }

    private Tensor mapFloats(Tensor a, Tensor b, Shape shape) {
        float[] x = a.floats(), y = b.floats(), out = new float[Tensor.lengthOf(shape)];
        BroadcastRuns runs = new BroadcastRuns(shape, a.shape(), b.shape());
        for (int at = 0; at < out.length; at += runs.length(), runs.next()) mapRun(x, y, runs, out, at);
        return Tensor.ofFloats(shape, out);
    }

    /** Weights are scaled here, so the common cases have loops of their own. */
    private void mapRun(float[] x, float[] y, BroadcastRuns run, float[] out, int start) {
        int i = run.offset(0), j = run.offset(1), di = run.step(0), dj = run.step(1), end = start + run.length();
        switch (this) {
            case MUL -> {
                for (int at = start; at < end; at++, i += di, j += dj) out[at] = x[i] * y[j];
            }
            case DIV -> {
                for (int at = start; at < end; at++, i += di, j += dj) out[at] = x[i] / y[j];
            }
            default -> {
                for (int at = start; at < end; at++, i += di, j += dj) out[at] = apply(x[i], y[j]);
            }
        }
    }

    /** A quotient is rounded to a float before it is made whole: 1 // 0.1 is 10. */
    public float apply(float x, float y) {
        return (float) (this == FLOOR_DIV || this == TRUNCATE_DIV ? apply((double) (x / y), 1) : apply((double) x, y));
    }

    public double apply(double x, double y) {
        return switch (this) {
            case AND, OR, XOR, LEFT_SHIFT, RIGHT_SHIFT -> throw new InvalidOpException(this + " takes no floats");
            case ADD -> x + y;
            case SUB -> x - y;
            case MUL -> x * y;
            case DIV -> x / y;
            case TRUNCATE_DIV -> x / y < 0 ? Math.ceil(x / y) : Math.floor(x / y);
            case FLOOR_DIV -> Math.floor(x / y);
            case TRUNCATE_MOD -> x % y;
            case FLOOR_MOD -> x % y != 0 && (x < 0) != (y < 0) ? x % y + y : x % y;
            // C gives 1 for these powers of 1 and -1, where Java gives NaN.
            case POW -> x == 1 || (x == -1 && Double.isInfinite(y)) ? 1 : StrictMath.pow(x, y);
            case MAXIMUM -> Math.max(x, y);
            case MINIMUM -> Math.min(x, y);
            case SQUARED_DIFFERENCE -> (x - y) * (x - y);
            case ATAN2 -> StrictMath.atan2(x, y);
            case DIV_NO_NAN -> y == 0 ? 0 : x / y;
            case MUL_NO_NAN -> y == 0 ? 0 : x * y;
            case XDIVY -> x == 0 ? 0 : x / y;
            case XLOGY -> x == 0 ? 0 : x * StrictMath.log(y);
            case XLOG1PY -> x == 0 ? 0 : x * StrictMath.log1p(y);
            case PRELU -> x >= 0 ? x : x * y;
        };
    }

    /** The result wraps when it is stored as the type. */
    public long apply(long x, long y, DType type) {
        boolean unsigned = type.isUnsigned();
        return switch (this) {
            case AND -> x & y;
            case OR -> x | y;
            case XOR -> x ^ y;
            case LEFT_SHIFT -> x << shift(y, type);
            case RIGHT_SHIFT -> unsigned ? x >>> shift(y, type) : x >> shift(y, type);
            case ADD -> x + y;
            case SUB -> x - y;
            case MUL -> x * y;
            case DIV, TRUNCATE_DIV -> unsigned ? Long.divideUnsigned(x, y) : x / y;
            case FLOOR_DIV -> unsigned ? Long.divideUnsigned(x, y) : Math.floorDiv(x, y);
            case TRUNCATE_MOD -> unsigned ? Long.remainderUnsigned(x, y) : x % y;
            case FLOOR_MOD -> unsigned ? Long.remainderUnsigned(x, y) : Math.floorMod(x, y);
            case POW -> power(x, y);
            case MAXIMUM -> Numbers.compare(x, y, type) < 0 ? y : x;
            case MINIMUM -> Numbers.compare(x, y, type) > 0 ? y : x;
            case SQUARED_DIFFERENCE -> (x - y) * (x - y);
            default -> throw new InvalidOpException(this + " is not defined for " + type);
        };
    }

    /** A count outside the type's width is clamped to it. */
    private static int shift(long count, DType type) {
        int most = 8 * type.bytes() - 1;
        return count < 0 && type.isUnsigned() ? most : Math.clamp(count, 0, most);
    }

    private static long power(long base, long exponent) {
        long result = 1;
        for (long bits = exponent, square = base; bits != 0; bits >>>= 1, square *= square) {
            if ((bits & 1) != 0) result *= square;
        }
        return result;
    }
}
