package dev.tenon.runtime.vector;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Pattern;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.runtime.gemm.LineConvolution;

/**
 * conv(x * g, w) = conv(x, w * g), when g varies by channel at most. That is how a squeeze-and-excite block ends, and
 * in the early ones the filter is far smaller than the image.
 */
final class MoveGateIntoFilter extends Rule {
    /** The filter must then be packed on every call, at the cost of multiplying about this many floats for each. */
    private static final int PACKING_COST = 8;

    private final Pattern<Operation> product = op(TflMath.MUL).with(Activation.ACTIVATION, Activation.NONE);

    MoveGateIntoFilter() {
        super("move-gate-into-filter");
        root(op(TflNn.CONV_2D, product, constant(DType.F32), any()));
    }

    @Override
    protected Outcome rewrite(Match m) {
        m.require(
                LineConvolution.isPointwise(m.root()) && VectorKernels.takes(m.get(product), 2),
                "not a 1x1 convolution of floats");
        Value filter = m.operand(1);
        Shape images = m.operand(0).shape(), perChannel = Shape.of(1, 1, 1, images.dim(3));
        int side = m.get(product).operand(0).shape().equals(perChannel) ? 0 : 1;
        Value gate = m.get(product).operand(side), x = m.get(product).operand(1 - side);
        m.require(
                gate.shape().equals(perChannel) && x.shape().equals(images), "the gate is not one number per channel");
        m.require(
                images.isStatic()
                        && images.size() >= PACKING_COST * filter.shape().size(),
                "the image is small");
        return m.replaceWith(m.edit(m.root())
                .setOperand(0, x)
                .setOperand(1, m.op(TflMath.MUL, filter, gate).value()));
    }
}
