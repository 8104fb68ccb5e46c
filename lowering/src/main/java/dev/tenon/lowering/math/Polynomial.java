package dev.tenon.lowering.math;

import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a few tf ops compute from two values, x and g, and from scalar constants. Formulas that are equal on paper have
 * the same coefficients, in whatever order they were written.
 */
final class Polynomial {
    static final List<OpDef> ARITHMETIC = List.of(
            TfMath.ADD_V2, TfMath.SUB, TfMath.MUL, TfMath.REAL_DIV, TfMath.DIV, TfMath.NEG, TfMath.SQUARE, TfMath.POW);

    /** How many ops deep a formula is read. */
    static final int MAX_DEPTH = 6;

    private static final int X_POWERS = 4;
    private static final int G_POWERS = 2;

    /** Models spell constants such as sqrt(2 / pi) with as few as four digits. */
    private static final double TOLERANCE = 5e-5;

    /** By power of g, then of x. */
    private final double[][] coefficients = new double[G_POWERS][X_POWERS];

    private Polynomial() {}

    static Polynomial term(double coefficient, int powerOfX, int powerOfG) {
        Polynomial term = new Polynomial();
        term.coefficients[powerOfG][powerOfX] = coefficient;
        return term;
    }

    /** Null if the value depends on anything else, or its degree is too high. */
    static @Nullable Polynomial of(Value value, Value x, Value g) {
        return of(value, x, g, MAX_DEPTH);
    }

    private static @Nullable Polynomial of(Value value, Value x, Value g, int depth) {
        if (value == x) return term(1, 1, 0);
        if (value == g) return term(1, 0, 1);
        Tensor constant = value.constant();
        if (constant != null) {
            return constant.size() == 1 && constant.shape().broadcastsTo(x.shape())
                    ? term(constant.asDouble(), 0, 0)
                    : null;
        }
        Operation op = value.producer();
        if (op == null || depth == 0 || !ARITHMETIC.contains(op.def())) return null;
        Polynomial a = of(op.operand(0), x, g, depth - 1);
        if (a == null) return null;
        if (op.is(TfMath.NEG)) return a.times(-1);
        if (op.is(TfMath.SQUARE)) return a.times(a);
        Polynomial b = of(op.operand(1), x, g, depth - 1);
        if (b == null) return null;
        if (op.is(TfMath.ADD_V2)) return a.plus(b);
        if (op.is(TfMath.SUB)) return a.plus(b.times(-1));
        if (op.is(TfMath.MUL)) return a.times(b);
        if (op.operand(1).constant() == null) return null;
        double number = b.coefficient(0, 0);
        if (!op.is(TfMath.POW)) return a.times(1 / number);
        Polynomial square = a.times(a);
        return number == 2 ? square : number == 3 && square != null ? square.times(a) : null;
    }

    double coefficient(int powerOfX, int powerOfG) {
        return coefficients[powerOfG][powerOfX];
    }

    Polynomial plus(Polynomial other) {
        Polynomial sum = new Polynomial();
        for (int g = 0; g < G_POWERS; g++) {
            for (int x = 0; x < X_POWERS; x++) sum.coefficients[g][x] = coefficient(x, g) + other.coefficient(x, g);
        }
        return sum;
    }

    Polynomial times(double factor) {
        Polynomial product = new Polynomial();
        for (int g = 0; g < G_POWERS; g++) {
            for (int x = 0; x < X_POWERS; x++) product.coefficients[g][x] = coefficient(x, g) * factor;
        }
        return product;
    }

    private @Nullable Polynomial times(Polynomial other) {
        Polynomial product = new Polynomial();
        for (int g = 0; g < G_POWERS; g++) {
            for (int x = 0; x < X_POWERS; x++) {
                if (!product.addShifted(other, coefficient(x, g), x, g)) return null;
            }
        }
        return product;
    }

    /** Adds the product of a polynomial and one term, and says whether that fitted. */
    private boolean addShifted(Polynomial other, double factor, int powerOfX, int powerOfG) {
        for (int g = 0; g < G_POWERS; g++) {
            for (int x = 0; x < X_POWERS; x++) {
                double product = factor * other.coefficient(x, g);
                if (product == 0) continue;
                if (x + powerOfX >= X_POWERS || g + powerOfG >= G_POWERS) return false;
                coefficients[g + powerOfG][x + powerOfX] += product;
            }
        }
        return true;
    }

    boolean isCloseTo(Polynomial expected) {
        for (int g = 0; g < G_POWERS; g++) {
            for (int x = 0; x < X_POWERS; x++) {
                double wanted = expected.coefficient(x, g);
                if (!(Math.abs(coefficient(x, g) - wanted) <= TOLERANCE * Math.abs(wanted))) return false;
            }
        }
        return true;
    }
}
