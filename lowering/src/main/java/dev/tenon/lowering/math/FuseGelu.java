package dev.tenon.lowering.math;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Unary;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.List;

/**
 * x/2 * (1 + erf(x / sqrt(2))) = gelu(x), and so with erfc and with the tanh approximation. Every library orders and
 * groups the factors in its own way, so the formula is multiplied out and its coefficients are compared.
 */
final class FuseGelu extends Rule {
    private static final List<OpDef> GATES = List.of(TfMath.ERF, TfMath.ERFC, TfMath.TANH);

    /** The most ops from the result back to the gate. */
    private static final int GATE_DEPTH = 4;

    FuseGelu() {
        super("fuse-gelu");
        root(op(List.of(TfMath.MUL, TfMath.REAL_DIV, TfMath.DIV, TfMath.ADD_V2)));
    }

    @Override
    protected Outcome rewrite(Match m) {
        if (m.result().element() != DType.F32) return m.decline("");
        for (Value g : inputsOf(m.result(), GATE_DEPTH)) {
            Operation gate = g.producer();
            if (gate == null || !GATES.contains(gate.def())) continue;
            for (Value x : inputsOf(gate.operand(0), Polynomial.MAX_DEPTH)) {
                double scale = scaleOfGelu(m.result(), gate, x);
                if (scale == 0) continue;
                boolean unscaled = Math.abs(scale - 1) < 1e-6;
                if (!unscaled && isScaledNext(m.result())) return m.decline("");
                Draft gelu = m.op(TflMath.GELU, x).set(TflMath.APPROXIMATE, gate.is(TfMath.TANH));
                return m.replaceWith(
                        unscaled
                                ? gelu.value()
                                : new Term(m, gelu.value()).times(scale).value());
            }
        }
        return m.decline("");
    }

    /** The factor by which the result is gelu(x), or 0 if it is something else. */
    private static double scaleOfGelu(Value result, Operation gate, Value x) {
        Polynomial argument = Polynomial.of(gate.operand(0), x, gate.result());
        if (argument == null) return 0;
        double sign = Math.signum(argument.coefficient(1, 0));
        Polynomial expected = gate.is(TfMath.TANH)
                ? Polynomial.term(1, 1, 0)
                        .plus(Polynomial.term(Unary.GELU_CUBIC, 3, 0))
                        .times(Unary.GELU_SLOPE)
                : Polynomial.term(Math.sqrt(0.5), 1, 0);
        if (sign == 0 || !argument.isCloseTo(expected.times(sign))) return 0;

        // All three gates are odd functions, erfc but for its offset: erfc(z) = 1 - erf(z).
        Polynomial gelu = gate.is(TfMath.ERFC)
                ? Polynomial.term((1 + sign) / 2, 1, 0).plus(Polynomial.term(-sign / 2, 1, 1))
                : Polynomial.term(0.5, 1, 0).plus(Polynomial.term(sign / 2, 1, 1));
        Polynomial found = Polynomial.of(result, x, gate.result());
        if (found == null) return 0;
        double scale = found.coefficient(1, 1) / gelu.coefficient(1, 1);
        return found.isCloseTo(gelu.times(scale)) ? scale : 0;
    }

    /** Whether the formula's last factor is still to come. */
    private static boolean isScaledNext(Value value) {
        Operation user = value.onlyUser();
        if (user == null) return false;
        if (user.is(TfMath.MUL)) return isNumber(user.operand(0), 0.5) || isNumber(user.operand(1), 0.5);
        return (user.is(TfMath.REAL_DIV) || user.is(TfMath.DIV)) && isNumber(user.operand(1), 2);
    }

    private static boolean isNumber(Value value, double number) {
        Tensor constant = value.constant();
        return constant != null && constant.size() == 1 && constant.isAll(number);
    }

    /** A value and what arithmetic makes it of, nearest first. */
    private static List<Value> inputsOf(Value value, int depth) {
        List<Value> found = new ArrayList<>(List.of(value));
        for (int level = 0, next = 0; level < depth; level++) {
            for (int end = found.size(); next < end; next++) {
                Operation op = found.get(next).producer();
                if (op == null || !Polynomial.ARITHMETIC.contains(op.def())) continue;
                for (Value operand : op.operands()) {
                    if (operand.constant() == null && !found.contains(operand)) found.add(operand);
                }
            }
        }
        return found;
    }
}
