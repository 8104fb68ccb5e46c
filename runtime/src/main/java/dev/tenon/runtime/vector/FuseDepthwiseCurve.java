package dev.tenon.runtime.vector;

import dev.tenon.ir.Attr;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Trait;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Pattern;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import java.util.List;

/** Applies a swish to each row of a depthwise convolution while that is in the cache. */
final class FuseDepthwiseCurve extends Rule {
    static final Attr<Curve> CURVE = Attr.enumeration("curve", Curve.class);

    static final OpDef FUSED = new OpDef(
            "tenon.depthwise_curve",
            "A depthwise_conv_2d, and then a curve.",
            TflNn.DEPTHWISE_CONV_2D.semantics(),
            Trait.PURE);

    private final Pattern<Operation> convolution = op(TflNn.DEPTHWISE_CONV_2D);

    FuseDepthwiseCurve() {
        super("fuse-depthwise-curve");
        root(op(List.of(Fusions.SWISH, TflMath.HARD_SWISH), convolution));
    }

    @Override
    protected Outcome rewrite(Match m) {
        Operation first = m.get(convolution);
        m.require(VectorKernels.takes(first, 3) && VectorKernels.takes(m.root(), 1), "the kernel takes only floats");
        m.require(first.operand(1).shape().isStatic(), "the filter's size is not known");
        return m.replaceWith(m.op(FUSED, first.operands())
                .attributes(first.attributes())
                .set(CURVE, m.root().is(Fusions.SWISH) ? Curve.SWISH : Curve.HARD_SWISH));
    }
}
