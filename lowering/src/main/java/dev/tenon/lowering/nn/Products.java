package dev.tenon.lowering.nn;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.kernels.MatrixProduct;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.List;

/** Lowers matrix products. */
final class Products {
    private Products() {}

    static Outcome lower(Match m) {
        MatrixProduct product = (MatrixProduct) m.root().def().semantics();
        Value a = Moves.cast(m, m.operand(0), m.result().element());
        Value b = Moves.cast(m, m.operand(1), m.result().element());
        boolean flipA = m.get(product.transposeLeft());
        boolean flipB = m.get(product.transposeRight());
        m.require(!a.dtype().isComplex(), "TFLite cannot multiply complex matrices");
        if (m.result().shape().isStatic() && a.shape().size() == 0) {
            return m.replaceWith(Tensor.splat(m.result().shape(), Tensor.scalar(a.dtype(), 0)));
        }
        if (a.dtype().isInteger() || m.result().rank() > TflNn.BATCH_MATMUL.maxRank()) {
            m.require(a.rank() >= 0 && b.rank() >= 0, "the ranks of its operands must be known");
            return Einsums.lower(m, MatrixProduct.equation(flipA, flipB), List.of(a, b));
        }
        return m.replaceWith(multiply(m, a, flipA, b, flipB));
    }

    static Outcome l2Loss(Match m) {
        Value squares = m.call(TfArray.RESHAPE, m.call(TfMath.SQUARE, m.operand(0)), Tensor.ints(-1));
        return m.replaceWith(
                m.call(TfMath.MUL, m.call(TfMath.SUM, squares, Tensor.ints(0)), Tensor.scalar(squares.dtype(), 0.5)));
    }

    /** Weights go into a fully-connected op, which takes a bias and an activation, and is what gets quantized. */
    static Value multiply(Builder m, Value a, boolean flipA, Value b, boolean flipB) {
        if (flipA && !TflNn.mayFlipLeft(a.shape(), b.shape())) return multiply(m, Moves.flip(m, a), false, b, flipB);
        if (!flipB && b.rank() >= 2 && TflNn.mustFlipRight(b, b.shape().dim(-2)))
            return multiply(m, a, flipA, Moves.flip(m, b), true);
        if (flipA || !isWeightMatrix(b) || b.rank() > Math.max(a.rank(), 2)) {
            return m.op(TflNn.BATCH_MATMUL, a, b)
                    .set(TflNn.ADJ_X, flipA)
                    .set(TflNn.ADJ_Y, flipB)
                    .value();
        }
        Value matrix = Moves.reshape(m, b, Length.of(b, -2), Length.of(b, -1));
        Value weights = flipB ? matrix : Moves.transpose(m, matrix, 1, 0);
        return m.op(TflNn.FULLY_CONNECTED, a, weights, m.call(Tfl.NO_VALUE))
                .set(TflNn.KEEP_NUM_DIMS, a.rank() != 2)
                .value();
    }

    private static boolean isWeightMatrix(Value b) {
        return b.constant() != null
                && b.shape().size() > 0
                && b.shape().slice(0, b.rank() - 2).size() == 1;
    }
}
