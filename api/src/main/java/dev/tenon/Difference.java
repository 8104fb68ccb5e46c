package dev.tenon;

import dev.tenon.ir.DType;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.util.Arrays;

/** How far a tensor is from the expected one, relative to the largest magnitude in that. See {@link Verification.Output}. */
record Difference(double error, String detail) {
    static final Difference NONE = new Difference(0, "");

    static Difference of(Tensor expected, Tensor actual) {
        if (!expected.shape().equals(actual.shape()) || !haveLikeTypes(expected, actual)) {
            return new Difference(
                    Double.POSITIVE_INFINITY,
                    "expected " + TensorInfo.spell(expected.type()) + ", got " + TensorInfo.spell(actual.type()));
        }
        if (expected.dtype() == DType.STRING)
            return expected.equals(actual) ? NONE : new Difference(Double.POSITIVE_INFINITY, "the strings differ");
        Difference found = of(numbers(expected), numbers(actual));
        // Doubles do not tell the largest integers apart.
        if (found.error == 0
                && isExact(expected)
                && isExact(actual)
                && !Arrays.equals(expected.longs(), actual.longs())) {
            return new Difference(Math.ulp(1.0), "an integer differs in its last digits");
        }
        return found;
    }

    static Difference of(double[] expected, double[] actual) {
        double largest = 0;
        double worst = 0;
        int at = -1;
        for (int i = 0; i < expected.length; i++) {
            if (Double.isFinite(expected[i])) largest = Math.max(largest, Math.abs(expected[i]));
            double gap = Double.compare(expected[i], actual[i]) == 0 ? 0 : Math.abs(expected[i] - actual[i]);
            if (Double.isNaN(gap)) gap = Double.POSITIVE_INFINITY;
            if (gap > worst) at = i;
            worst = Math.max(worst, gap);
        }
        if (at < 0) return NONE;
        // Zeros give no scale, so the difference itself is taken.
        return new Difference(
                worst / (largest > 0 ? largest : 1),
                "element " + at + " is " + spell(actual[at]) + ", not " + spell(expected[at]));
    }

    private static String spell(double value) {
        return value == Math.rint(value) && Math.abs(value) < 1e15
                ? Long.toString((long) value)
                : Float.toString((float) value);
    }

    /** Quantized values stand for real numbers of any type. All others must keep theirs, since an app reads the bytes. */
    private static boolean haveLikeTypes(Tensor a, Tensor b) {
        if (a.type().element() instanceof QuantizedType || b.type().element() instanceof QuantizedType)
            return isReal(a) && isReal(b);
        return a.dtype() == b.dtype();
    }

    private static boolean isReal(Tensor tensor) {
        return tensor.dtype() != DType.STRING && !tensor.dtype().isComplex();
    }

    /** Whether the elements are of a kind that rounding does not touch. */
    static boolean isExact(Tensor tensor) {
        return tensor.type().element() instanceof DType dtype && !dtype.isFloat() && !dtype.isComplex();
    }

    /** The values that the elements stand for; of complex numbers, both parts. */
    static double[] numbers(Tensor tensor) {
        if (tensor.dtype().isComplex()) {
            return tensor.reinterpret(
                            TensorType.of(tensor.dtype() == DType.C64 ? DType.F32 : DType.F64, 2 * tensor.size()))
                    .doubles();
        }
        double[] stored = tensor.doubles();
        if (!(tensor.type().element() instanceof QuantizedType type)) return stored;
        long pitch = type.axis() == QuantizedType.PER_TENSOR
                ? 1
                : tensor.shape().slice(type.axis() + 1, tensor.rank()).size();
        double[] real = new double[stored.length];
        for (int i = 0; i < real.length; i++) {
            int channel = (int) (i / pitch % type.scales().size());
            real[i] = (stored[i] - (double) type.zeroPoints().get(channel))
                    * type.scales().get(channel);
        }
        return real;
    }
}
