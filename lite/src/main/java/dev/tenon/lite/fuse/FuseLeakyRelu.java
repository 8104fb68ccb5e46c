package dev.tenon.lite.fuse;

import static dev.tenon.lite.ops.Activation.ACTIVATION;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Pattern;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;

/** max(x, a * x) = leaky_relu(x, a), when a is at most 1. */
final class FuseLeakyRelu extends Rule {
    private final Pattern<Value> x = any();
    private final Pattern<Tensor> slope = constant(DType.F32);

    FuseLeakyRelu() {
        super("fuse-leaky-relu");
        root(op(TflMath.MAXIMUM, x, op(TflMath.MUL, x, slope).with(ACTIVATION, Activation.NONE)));
    }

    @Override
    protected Outcome rewrite(Match m) {
        Tensor alpha = m.get(slope);
        if (!alpha.shape().broadcastsTo(m.get(x).shape()) || !alpha.isSplat()) return m.decline("the slope varies");
        if (!(alpha.asDouble() <= 1)) return m.decline("the slope is above 1");
        return m.replaceWith(m.op(TflMath.LEAKY_RELU, m.get(x)).set(TflMath.ALPHA, (float) alpha.asDouble()));
    }
}
