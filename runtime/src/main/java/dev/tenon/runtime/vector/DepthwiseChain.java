package dev.tenon.runtime.vector;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Trait;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.OpPattern;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Pattern;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.runtime.gemm.Pointwise;
import java.util.List;

/**
 * A depthwise convolution together with its neighbours in an inverted residual block. The tensors between them are the
 * largest of such a network, and this way only a few of their lines exist at a time, in the cache.
 */
final class DepthwiseChain {
    /** What follows the depthwise convolution, if anything does. */
    static final Attr<Curve> CURVE = Attr.enumeration("curve", Curve.class);

    /** The operand that holds the filter of an {@link Expansion}. Its bias is the next. */
    static final int EXPANSION = 3;

    static final Attr<Activation> EXPANSION_ACTIVATION = Attr.enumeration("expansion_activation", Activation.class);
    static final Attr<Curve> EXPANSION_CURVE = Attr.enumeration("expansion_curve", Curve.class);

    static final OpDef OP = new OpDef(
            "tenon.depthwise_chain",
            "A depthwise_conv_2d, perhaps after a 1x1 conv_2d, each perhaps with a curve.",
            DepthwiseChain::infer,
            Trait.PURE);

    static final List<Rule> RULES = List.of(new FuseCurve(), new FuseExpansion());

    private DepthwiseChain() {}

    private static void infer(Inference op) {
        if (op.operandCount() <= EXPANSION) TflNn.DEPTHWISE_CONV_2D.semantics().infer(op);
        else
            op.result(TflNn.WINDOW_2D
                    .of(op)
                    .slide(op.shape(0))
                    .withDim(3, op.shape(1).dim(3)));
    }

    private abstract static class Link extends Rule {
        Link(String name) {
            super(name);
        }

        static OpPattern depthwise(Pattern<?>... operands) {
            return op(List.of(TflNn.DEPTHWISE_CONV_2D, OP), operands)
                    .where(op ->
                            VectorKernels.takes(op, 3) && op.operand(1).shape().isStatic());
        }

        static OpPattern swish(Pattern<?> operand) {
            return op(List.of(Fusions.SWISH, TflMath.HARD_SWISH), operand).where(op -> VectorKernels.takes(op, 1));
        }

        static Curve curveOf(Operation swish) {
            return swish.is(Fusions.SWISH) ? Curve.SWISH : Curve.HARD_SWISH;
        }
    }

    private static final class FuseCurve extends Link {
        private final Pattern<Operation> depthwise = depthwise();

        FuseCurve() {
            super("fuse-depthwise-curve");
            root(swish(depthwise));
        }

        @Override
        protected Outcome rewrite(Match m) {
            Operation first = m.get(depthwise);
            m.require(!first.has(CURVE), "it has a curve already");
            return m.replaceWith(
                    m.op(OP, first.operands()).attributes(first.attributes()).set(CURVE, curveOf(m.root())));
        }
    }

    private static final class FuseExpansion extends Link {
        /** An image of fewer floats stays in the second-level cache anyway. */
        private static final int LEAST_IMAGE = 128 * 1024;

        /** Each line goes through the whole filter, which must then be in that cache too. */
        private static final int LARGEST_FILTER = 32 * 1024;

        /** A shorter line would fill the tiles of a product badly. */
        private static final int LEAST_WIDTH = 24;

        private final Pattern<Operation> convolution = op(TflNn.CONV_2D).where(Pointwise::takes);
        private final Pattern<Operation> swish = swish(convolution);

        FuseExpansion() {
            super("fuse-expansion");
            root(depthwise(either(swish, convolution), any(), constant(DType.F32)));
        }

        @Override
        protected Outcome rewrite(Match m) {
            Operation first = m.get(convolution), last = m.root();
            Shape image = first.result().shape().slice(1, 4);
            m.require(last.operandCount() == EXPANSION, "it has an expansion already");
            m.require(
                    image.isStatic() && image.size() >= LEAST_IMAGE && image.dim(1) >= LEAST_WIDTH,
                    "the image is small");
            m.require(first.operand(1).shape().size() <= LARGEST_FILTER, "the filter is large");
            m.require(last.operand(1).shape().dim(3) == image.dim(2), "the channels are multiplied");
            Draft chain = m.op(
                            OP, first.operand(0), last.operand(1), last.operand(2), first.operand(1), first.operand(2))
                    .attributes(last.attributes())
                    .set(EXPANSION_ACTIVATION, first.get(Activation.ACTIVATION));
            return m.replaceWith(m.has(swish) ? chain.set(EXPANSION_CURVE, curveOf(m.get(swish))) : chain);
        }
    }
}
