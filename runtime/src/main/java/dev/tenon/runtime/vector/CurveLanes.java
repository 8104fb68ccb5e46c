package dev.tenon.runtime.vector;

import static dev.tenon.runtime.vector.Lanes.FLOATS;
import static dev.tenon.runtime.vector.Lanes.WIDTH;
import static dev.tenon.runtime.vector.Lanes.all;
import static dev.tenon.runtime.vector.Lanes.decay;
import static jdk.incubator.vector.VectorOperators.GT;
import static jdk.incubator.vector.VectorOperators.LT;

import jdk.incubator.vector.FloatVector;

/** {@link Curve}s on vectors. Each has a loop of its own, so that the compiler inlines all of it and boxes nothing. */
final class CurveLanes {
    private CurveLanes() {}

    /** False if the curve has no loop here. */
    static boolean apply(Curve curve, float[] x, float[] y, int from, int to, float slope) {
        switch (curve) {
            case ABS -> abs(x, y, from, to);
            case SQUARE -> square(x, y, from, to);
            case SQRT, RSQRT -> root(x, y, from, to, curve == Curve.RSQRT);
            case RELU -> clamp(x, y, from, to, 0, Float.POSITIVE_INFINITY);
            case RELU6 -> clamp(x, y, from, to, 0, 6);
            case RELU_N1_TO_1 -> clamp(x, y, from, to, -1, 1);
            case RELU_0_TO_1 -> clamp(x, y, from, to, 0, 1);
            case NEG -> bend(x, y, from, to, -1, -1);
            case LEAKY_RELU -> bend(x, y, from, to, slope, 1);
            case HARD_SWISH -> hardSwish(x, y, from, to);
            case EXP -> exp(x, y, from, to);
            case ELU -> elu(x, y, from, to);
            case TANH -> tanh(x, y, from, to);
            case LOGISTIC -> logistic(x, y, from, to);
            case SWISH -> swish(x, y, from, to);
            case GELU_BY_TANH -> geluByTanh(x, y, from, to);
            case GELU -> gelu(x, y, from, to);
            case LOG, SIN, COS, FLOOR, CEIL, ROUND, SIGN -> {
                return false;
            }
        }
        return true;
    }

    private static void abs(float[] x, float[] y, int from, int to) {
        for (int i = from; i < to; i += WIDTH) {
            int at = Math.min(i, to - WIDTH);
            FloatVector v = FloatVector.fromArray(FLOATS, x, at);
            v.abs().intoArray(y, at);
        }
    }

    private static void square(float[] x, float[] y, int from, int to) {
        for (int i = from; i < to; i += WIDTH) {
            int at = Math.min(i, to - WIDTH);
            FloatVector v = FloatVector.fromArray(FLOATS, x, at);
            v.mul(v).intoArray(y, at);
        }
    }

    private static void root(float[] x, float[] y, int from, int to, boolean inverse) {
        for (int i = from; i < to; i += WIDTH) {
            int at = Math.min(i, to - WIDTH);
            FloatVector v = FloatVector.fromArray(FLOATS, x, at);
            (inverse ? all(1).div(v.sqrt()) : v.sqrt()).intoArray(y, at);
        }
    }

    private static void clamp(float[] x, float[] y, int from, int to, float low, float high) {
        for (int i = from; i < to; i += WIDTH) {
            int at = Math.min(i, to - WIDTH);
            FloatVector v = FloatVector.fromArray(FLOATS, x, at);
            Lanes.clamp(v, low, high).intoArray(y, at);
        }
    }

    private static void bend(float[] x, float[] y, int from, int to, float below, float above) {
        for (int i = from; i < to; i += WIDTH) {
            int at = Math.min(i, to - WIDTH);
            FloatVector v = FloatVector.fromArray(FLOATS, x, at);
            v.mul(all(below).blend(above, v.compare(GT, 0f))).intoArray(y, at);
        }
    }

    private static void hardSwish(float[] x, float[] y, int from, int to) {
        for (int i = from; i < to; i += WIDTH) {
            int at = Math.min(i, to - WIDTH);
            FloatVector v = FloatVector.fromArray(FLOATS, x, at);
            v.mul(Lanes.clamp(v.add(3), 0, 6).mul(1f / 6)).intoArray(y, at);
        }
    }

    /** Squaring a root reaches both ends of the range of floats. */
    private static void exp(float[] x, float[] y, int from, int to) {
        for (int i = from; i < to; i += WIDTH) {
            int at = Math.min(i, to - WIDTH);
            FloatVector v = FloatVector.fromArray(FLOATS, x, at);
            FloatVector small = decay(v.abs().mul(-0.5f));
            FloatVector root = small.blend(all(1).div(small), v.compare(GT, 0f));
            root.mul(root).intoArray(y, at);
        }
    }

    private static void elu(float[] x, float[] y, int from, int to) {
        for (int i = from; i < to; i += WIDTH) {
            int at = Math.min(i, to - WIDTH);
            FloatVector v = FloatVector.fromArray(FLOATS, x, at);
            FloatVector nearZero = v.fma(1f / 6, 1f / 2).fma(v, all(1)).mul(v);
            decay(v).sub(1)
                    .blend(nearZero, v.compare(GT, -0.03f))
                    .blend(v, v.compare(GT, 0f))
                    .intoArray(y, at);
        }
    }

    /** Near zero, where 1 - e would cancel, Taylor's series takes over. */
    private static void tanh(float[] x, float[] y, int from, int to) {
        for (int i = from; i < to; i += WIDTH) {
            int at = Math.min(i, to - WIDTH);
            FloatVector v = FloatVector.fromArray(FLOATS, x, at);
            FloatVector e = decay(v.abs().mul(-2));
            FloatVector far = all(1).sub(e).div(e.add(1));
            FloatVector square = v.mul(v);
            FloatVector near =
                    square.fma(-17f / 315, 2f / 15).fma(square, all(-1f / 3)).fma(square.mul(v), v);
            far.blend(far.neg(), v.compare(LT, 0f))
                    .blend(near, square.compare(LT, 0.05f))
                    .intoArray(y, at);
        }
    }

    private static void logistic(float[] x, float[] y, int from, int to) {
        for (int i = from; i < to; i += WIDTH) {
            int at = Math.min(i, to - WIDTH);
            FloatVector v = FloatVector.fromArray(FLOATS, x, at);
            FloatVector e = decay(v.abs().neg());
            e.blend(1, v.compare(GT, 0f)).div(e.add(1)).intoArray(y, at);
        }
    }

    private static void swish(float[] x, float[] y, int from, int to) {
        for (int i = from; i < to; i += WIDTH) {
            int at = Math.min(i, to - WIDTH);
            FloatVector v = FloatVector.fromArray(FLOATS, x, at);
            FloatVector e = decay(v.abs().neg());
            e.blend(1, v.compare(GT, 0f)).mul(v).div(e.add(1)).intoArray(y, at);
        }
    }

    private static void geluByTanh(float[] x, float[] y, int from, int to) {
        for (int i = from; i < to; i += WIDTH) {
            int at = Math.min(i, to - WIDTH);
            FloatVector v = FloatVector.fromArray(FLOATS, x, at);
            FloatVector e =
                    decay(v.mul(v).fma(-Curve.GELU_CUBIC, -Curve.GELU_LINEAR).mul(v.abs()));
            e.blend(1, v.compare(GT, 0f)).mul(v).div(e.add(1)).intoArray(y, at);
        }
    }

    private static void gelu(float[] x, float[] y, int from, int to) {
        for (int i = from; i < to; i += WIDTH) {
            int at = Math.min(i, to - WIDTH);
            FloatVector v = FloatVector.fromArray(FLOATS, x, at);
            FloatVector e = decay(v.mul(v).mul(-0.5f));
            FloatVector t = all(1).div(v.abs().fma(Curve.TAIL_SCALE, 1));
            FloatVector tail = t.fma(Curve.TAIL_5, Curve.TAIL_4)
                    .fma(t, all(Curve.TAIL_3))
                    .fma(t, all(Curve.TAIL_2))
                    .fma(t, all(Curve.TAIL_1))
                    .mul(t)
                    .mul(e);
            tail.blend(all(1).sub(tail), v.compare(GT, 0f)).mul(v).intoArray(y, at);
        }
    }
}
