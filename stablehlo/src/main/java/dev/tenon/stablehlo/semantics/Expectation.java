package dev.tenon.stablehlo.semantics;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.pass.Interpreter;
import dev.tenon.ir.support.Texts;
import dev.tenon.stablehlo.attr.HloAttrs;
import java.util.Arrays;
import java.util.List;

/** The checks of self-checking programs. The expected tensor is the second operand, or else the attribute {@code value}. */
public enum Expectation implements Interpreter.Directs {
    /** As {@code ==}: the zeros are equal, and a NaN equals nothing. */
    EQUAL,
    /** Apart by a number of representable values that is in a range. All NaNs are alike. */
    CLOSE,
    /** Apart by at most a tolerance. All NaNs are alike. */
    ALMOST_EQUAL;

    /** The code of the {@link Diagnostic} that a mismatch throws. */
    public static final String FAILED = "mismatch";

    public static final Attr<Attribute.Real> TOLERANCE =
            Attr.plain("tolerance", Attribute.Real.class).orElse(new Attribute.Real(1e-4, DType.F64));
    public static final Attr<Long> MIN_ULPS = Attr.i64("min_ulp_difference").orElse(0L);
    public static final Attr<Long> MAX_ULPS = Attr.i64("max_ulp_difference").orElse(1L);

    private static final Attr<Attribute> ANY_VALUE = Attr.plain(OpDef.VALUE.name(), Attribute.class);

    @Override
    public void infer(Inference op) {
        boolean constant = op.has(OpDef.VALUE);
        op.require(op.operandCount() == (constant ? 1 : 2), "it must have an actual and an expected tensor");
        if (constant && !(op.get(ANY_VALUE) instanceof Tensor)) return; // of a type that Tenon does not store
        TensorType expected = constant ? op.get(OpDef.VALUE).type() : op.type(1);
        op.require(
                op.shape(0).isCompatibleWith(expected.shape()), "the actual and the expected tensor differ in shape");
    }

    @Override
    public List<Tensor> run(Operation op, List<Tensor> operands, Interpreter interpreter) {
        List<Tensor> both = op.has(OpDef.VALUE) ? List.of(operands.getFirst(), op.get(OpDef.VALUE)) : operands;
        if (this != CLOSE) return check(op, both, 0, op.get(TOLERANCE).value());
        return check(op, both, unsigned(op.get(MIN_ULPS)), unsigned(op.get(MAX_ULPS)));
    }

    private static double unsigned(long count) {
        return count < 0 ? count + 0x1p64 : (double) count;
    }

    /** Throws unless each element's distance from the expected one is in the range. Like the op, it gives no results. */
    List<Tensor> check(Operation op, List<Tensor> both, double least, double most) {
        if (both.size() != 2) throw new InvalidOpException("it must have an actual and an expected tensor");
        Tensor actual = both.getFirst(), expected = both.getLast();
        if (actual.dtype() != expected.dtype() || !actual.shape().equals(expected.shape()))
            throw failure(op, "the result is " + actual.type() + ", but " + expected.type() + " is expected");
        Tensor a = parts(actual), b = parts(expected);
        double[] distances = distances(a, b);
        double limit = this == EQUAL ? 0 : most;
        int perElement = actual.dtype().isComplex() ? 2 : 1;
        int first = -1, count = 0;
        for (int i = 0; i < actual.length(); i++) {
            double distance = Math.max(distances[i * perElement], distances[(i + 1) * perElement - 1]);
            if (distance >= least && distance <= limit) continue;
            if (count++ == 0) first = i;
        }
        if (count == 0) return List.of();
        String rule = switch (this) {
            case EQUAL -> "";
            case CLOSE -> " to within " + (least > 0 ? (long) least + " to " : "") + Texts.count((long) most, "ULP");
            case ALMOST_EQUAL -> " to within " + most;
        };
        throw failure(
                op,
                "element " + index(first, actual.shape()) + " is " + spell(a, first, perElement) + ", but "
                        + spell(b, first, perElement) + " is expected" + rule + " (" + count + " of " + actual.size()
                        + " differ)");
    }

    private double[] distances(Tensor actual, Tensor expected) {
        double[] a = actual.doubles(), b = expected.doubles(), distances = new double[a.length];
        long[] x = Picking.ordinals(actual), y = Picking.ordinals(expected);
        for (int i = 0; i < a.length; i++) {
            if (!actual.dtype().isFloat()) distances[i] = x[i] == y[i] ? 0 : Double.POSITIVE_INFINITY;
            else if (a[i] == b[i] || (this != EQUAL && Double.isNaN(a[i]) && Double.isNaN(b[i]))) distances[i] = 0;
            else if (!Double.isFinite(a[i]) || !Double.isFinite(b[i])) distances[i] = Double.POSITIVE_INFINITY;
            else if (this != CLOSE) distances[i] = Math.abs(a[i] - b[i]);
            // The two zeros have two ordinals, but are no step apart.
            else distances[i] = unsigned(Math.max(x[i], y[i]) - Math.min(x[i], y[i]) - ((x[i] ^ y[i]) >>> 63));
        }
        return distances;
    }

    private static Tensor parts(Tensor tensor) {
        if (!tensor.dtype().isComplex()) return tensor;
        return tensor.reinterpret(TensorType.of(tensor.dtype() == DType.C64 ? DType.F32 : DType.F64, tensor.size(), 2));
    }

    private static String spell(Tensor parts, int element, int perElement) {
        if (perElement == 2) return "(" + spell(parts, 2 * element, 1) + ", " + spell(parts, 2 * element + 1, 1) + ")";
        Tensor one = Picking.take(parts, new int[] {element});
        return switch (one.dtype()) {
            case BOOL -> Boolean.toString(one.asLong() != 0);
            case U64 -> Long.toUnsignedString(one.asLong());
            case F64 -> Double.toString(one.asDouble());
            case F32, F16, BF16 -> Float.toString((float) one.asDouble());
            default -> Long.toString(one.asLong());
        };
    }

    private static String index(long position, Shape shape) {
        long[] index = new long[shape.rank()];
        for (int axis = index.length - 1; axis >= 0; axis--) {
            index[axis] = position % shape.dim(axis);
            position /= shape.dim(axis);
        }
        return Arrays.toString(index);
    }

    private static Diagnostic failure(Operation op, String why) {
        String name = op.has(HloAttrs.CALL_TARGET_NAME) ? op.get(HloAttrs.CALL_TARGET_NAME) : op.name();
        return new Diagnostic(
                FAILED,
                name + " fails",
                List.of(new Diagnostic.Detail(op.describe(), why, "check the values that the module expects")));
    }
}
