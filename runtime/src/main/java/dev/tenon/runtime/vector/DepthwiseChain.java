package dev.tenon.runtime.vector;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.OpPattern;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Pattern;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Window;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.runtime.gemm.LineConvolution;
import java.util.Arrays;
import java.util.List;

/**
 * A depthwise convolution together with its neighbours in an inverted residual block: an expansion, a curve, itself, a
 * curve and a projection, all optional. The tensors between them are the largest of such a network, and this way only
 * a few of their lines exist at a time, in the cache.
 */
final class DepthwiseChain {
    static final Neighbour EXPANSION = Neighbour.named("expansion");
    static final Attr<Curve> EXPANSION_CURVE = Attr.enumeration("expansion_curve", Curve.class);
    static final Attr<Curve> CURVE = Attr.enumeration("curve", Curve.class);
    static final Neighbour PROJECTION = Neighbour.named("projection");

    static final OpDef OP = new OpDef(
            "tenon.depthwise_chain", "A depthwise_conv_2d with its neighbours.", DepthwiseChain::infer, Trait.PURE);

    static final List<Rule> RULES = List.of(new FuseCurve(), new FuseExpansion(), new FuseProjection());

    /** An image of fewer floats stays in the second-level cache anyway. */
    private static final int LEAST_IMAGE = 128 * 1024;

    /** Each line goes through the whole filter, which must then be in that cache too. */
    private static final int LARGEST_FILTER = 32 * 1024;

    /** A shorter line would fill the tiles of a product badly. */
    private static final int LEAST_WIDTH = 24;

    /** With more channels, a filter that is larger than 1x1 may be quicker by Winograd's method. */
    private static final int STEM_CHANNELS = 4;

    private DepthwiseChain() {}

    private static void infer(Inference op) {
        Shape images = EXPANSION.slide(op, op.shape(0, 4));
        long channels = op.shape(1).dim(3);
        op.require(
                images.dim(3) < 0 || (images.dim(3) > 0 && channels % images.dim(3) == 0),
                "the filter does not fit the channels");
        op.result(PROJECTION.slide(op, TflNn.WINDOW_2D.of(op).slide(images).withDim(3, channels)));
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

        /** A chain that does what a depthwise convolution or a shorter chain does. */
        static Draft chain(Match m, Operation depthwise) {
            return m.op(OP, depthwise.operands()).attributes(depthwise.attributes());
        }

        static void requireGain(Match m, Operation convolution, Value between) {
            Shape image = between.shape().slice(1, 4);
            m.require(
                    image.isStatic() && image.size() >= LEAST_IMAGE && image.dim(1) >= LEAST_WIDTH,
                    "the image is small");
            m.require(convolution.operand(1).shape().size() <= LARGEST_FILTER, "the filter is large");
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
            m.require(!first.has(CURVE) && !PROJECTION.isIn(first), "the chain is past its curve");
            return m.replaceWith(chain(m, first).set(CURVE, curveOf(m.root())));
        }
    }

    private static final class FuseExpansion extends Link {
        private final Pattern<Operation> convolution = op(TflNn.CONV_2D).where(LineConvolution::takes);
        private final Pattern<Operation> swish = swish(convolution);

        FuseExpansion() {
            super("fuse-expansion");
            root(depthwise(either(swish, convolution), any(), any()));
        }

        @Override
        protected Outcome rewrite(Match m) {
            Operation first = m.get(convolution);
            Shape filter = first.operand(1).shape();
            m.require(!EXPANSION.isIn(m.root()), "it has an expansion already");
            m.require(filter.dim(1) * filter.dim(2) == 1 || filter.dim(3) <= STEM_CHANNELS, "the filter is deep");
            m.require(m.operand(1).shape().dim(3) == filter.dim(0), "the channels are multiplied");
            m.require(first.operand(0).shape().slice(1, 4).isStatic(), "the padding is not known");
            requireGain(m, first, first.result());
            Draft chain = EXPANSION.describe(first, chain(m, m.root()).setOperand(0, padded(m, first)));
            return m.replaceWith(m.has(swish) ? chain.set(EXPANSION_CURVE, curveOf(m.get(swish))) : chain);
        }

        private static Value padded(Match m, Operation convolution) {
            Value x = convolution.operand(0);
            Window window = TflNn.WINDOW_2D.of(Inference.of(convolution));
            long[] widths = new long[8];
            for (int axis = 1; axis <= 2; axis++) {
                widths[2 * axis] = window.axis(axis - 1).padBefore(x.shape().dim(axis));
                widths[2 * axis + 1] = window.axis(axis - 1).padAfter(x.shape().dim(axis));
            }
            if (Arrays.stream(widths).sum() == 0) return x;
            return m.op(TflArray.PAD, x, Tensor.ints(widths).reshape(4, 2)).value();
        }
    }

    private static final class FuseProjection extends Link {
        private final Pattern<Operation> depthwise = depthwise();

        FuseProjection() {
            super("fuse-projection");
            root(op(TflNn.CONV_2D, depthwise, any(), any()).where(LineConvolution::isPointwise));
        }

        @Override
        protected Outcome rewrite(Match m) {
            Operation first = m.get(depthwise);
            m.require(!PROJECTION.isIn(first), "it has a projection already");
            requireGain(m, m.root(), first.result());
            return m.replaceWith(PROJECTION.describe(m.root(), chain(m, first)));
        }
    }
}
