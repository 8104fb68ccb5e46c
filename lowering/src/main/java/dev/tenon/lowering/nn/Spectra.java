package dev.tenon.lowering.nn;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.kernels.Fourier;
import dev.tenon.kernels.Fourier.Kind;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;

/** Lowers Fourier transforms. TFLite has one, for real signals and powers of two; the rest are matrix products. */
final class Spectra {
    /** Each matrix of a longer transform would take more than 64 MB. */
    private static final int LONGEST_BY_MATRIX = 4096;

    private record Parts(Value real, Value imaginary) {}

    /** A transform along the last axis or the one before it. Input beyond the length is ignored. */
    private record Transform(Match m, Kind kind, int axis, int length) {
        Parts ofReal(Value x) {
            return new Parts(times(x, false), times(x, true));
        }

        Value realOf(Parts x) {
            return m.call(TfMath.SUB, times(x.real, false), times(x.imaginary, true));
        }

        Parts of(Parts x) {
            return new Parts(realOf(x), m.call(TfMath.ADD_V2, times(x.real, true), times(x.imaginary, false)));
        }

        /** The product with the real or the imaginary part of the transform's matrix. */
        private Value times(Value x, boolean imaginary) {
            int inputs = (int) x.shape().dim(axis);
            int outputs = kind == Kind.REAL_TO_COMPLEX ? length / 2 + 1 : length;
            m.require(inputs > 0 && length > 0, "the lengths of the operand and the transform must be known");
            m.require(
                    Math.max(inputs, length) <= LONGEST_BY_MATRIX,
                    "as a matrix product it takes lengths of at most " + LONGEST_BY_MATRIX);
            double turn = (kind == Kind.REAL_TO_COMPLEX || kind == Kind.FORWARD ? -2 : 2) * Math.PI / length;
            double[] wave = new double[length];
            for (int i = 0; i < length; i++) wave[i] = imaginary ? StrictMath.sin(turn * i) : StrictMath.cos(turn * i);
            float[] entries = new float[outputs * inputs];
            for (int out = 0; out < outputs; out++) {
                for (int in = 0; in < Math.min(inputs, length); in++)
                    entries[out * inputs + in] = (float) (share(in) * wave[in * out % length]);
            }
            Value matrix = m.constant(Tensor.ofFloats(Shape.of(outputs, inputs), entries));
            return axis == -1
                    ? Products.multiply(m, x, false, matrix, true)
                    : Products.multiply(m, matrix, false, x, false);
        }

        private double share(int input) {
            return switch (kind) {
                case REAL_TO_COMPLEX, FORWARD -> 1;
                case INVERSE -> 1.0 / length;
                // A bin stands for its mirror image too, unless it is its own.
                case COMPLEX_TO_REAL ->
                    2 * input > length ? 0 : (input == 0 || 2 * input == length ? 1.0 : 2.0) / length;
            };
        }
    }

    private Spectra() {}

    /** A signal is an image of one row. */
    static Outcome asImage(Match m) {
        Value rows = Moves.expandDims(m, m.operand(0), -2);
        return m.replaceWith(Moves.squeeze(m, m.call(TflNn.RFFT_2D, rows, Tensor.ints(1, length(m, -1))), -2));
    }

    static Outcome byMatrices(Match m) {
        Fourier fourier = (Fourier) m.root().def().semantics();
        Kind kind = fourier.kind();
        Transform rows = new Transform(m, kind, -1, length(m, -1));
        Value x = m.operand(0);
        Parts parts = kind == Kind.REAL_TO_COMPLEX
                ? rows.ofReal(x)
                : new Parts(part(m, TfMath.REAL, x), part(m, TfMath.IMAG, x));
        if (fourier.axes() == 2) {
            boolean inverse = kind == Kind.INVERSE || kind == Kind.COMPLEX_TO_REAL;
            parts = new Transform(m, inverse ? Kind.INVERSE : Kind.FORWARD, -2, length(m, -2)).of(parts);
        }
        if (kind == Kind.COMPLEX_TO_REAL) return m.replaceWith(rows.realOf(parts));
        if (kind != Kind.REAL_TO_COMPLEX) parts = rows.of(parts);
        return m.replaceWith(m.op(TfMath.COMPLEX, parts.real, parts.imaginary).element(DType.C64));
    }

    /** A complex number is stored as its two parts. */
    static Outcome complex(Match m) {
        Value real = m.operand(0);
        Value imaginary = m.operand(1);
        if (!real.shape().isStatic() || !real.shape().equals(imaginary.shape())) {
            real = m.call(TfMath.ADD_V2, real, m.call(TfMath.ZEROS_LIKE, imaginary));
            imaginary = m.call(TfMath.ADD_V2, imaginary, m.call(TfMath.ZEROS_LIKE, real));
        }
        Value pairs =
                m.op(TfArray.PACK, real, imaginary).set(ArrayAttrs.AXIS, -1).value();
        return m.replaceWith(m.op(TfArray.BITCAST, pairs).element(m.result().element()));
    }

    private static Value part(Match m, OpDef part, Value x) {
        return m.op(part, x).element(DType.F32).value();
    }

    private static int length(Match m, int axis) {
        if (m.root().operandCount() == 1) return (int) m.operand(0).shape().dim(axis);
        return (int) Shape.of(m.requireConstant(m.operand(1), "the length of the transform")
                        .longs())
                .dim(axis);
    }
}
