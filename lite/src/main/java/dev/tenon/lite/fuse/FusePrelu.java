package dev.tenon.lite.fuse;

import static dev.tenon.lite.ops.Activation.ACTIVATION;
import static dev.tenon.lite.ops.TflMath.ADD;
import static dev.tenon.lite.ops.TflMath.MINIMUM;
import static dev.tenon.lite.ops.TflMath.MUL;
import static dev.tenon.lite.ops.TflMath.NEG;
import static dev.tenon.lite.ops.TflMath.RELU;
import static dev.tenon.lite.ops.TflMath.SUB;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Pattern;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import java.util.List;

/** relu(x) + a * min(x, 0) = prelu(x, a). Keras writes the minimum as -relu(-x), with the sign in any place. */
final class FusePrelu extends Rule {
    private final Pattern<Value> x = any();
    private final Pattern<Tensor> slope = constant(DType.F32);
    private final Pattern<Operation> mirrored = op(RELU, op(NEG, x));

    FusePrelu() {
        super("fuse-prelu");
        Pattern<Value> negativePart = either(mirrored, op(MINIMUM, x, scalar(0)));
        root(op(List.of(ADD, SUB), op(RELU, x), op(MUL, negativePart, slope).with(ACTIVATION, Activation.NONE)));
    }

    @Override
    protected Outcome rewrite(Match m) {
        Value input = m.get(x);
        Tensor alpha = m.get(slope);
        if (!alpha.shape().broadcastsTo(input.shape())) return m.decline("the slope is larger than the input");
        if (m.has(mirrored) != m.root().is(SUB)) alpha = m.evaluate(NEG, alpha);
        Value result = alpha.isSplat()
                ? m.op(TflMath.LEAKY_RELU, input)
                        .set(TflMath.ALPHA, (float) alpha.asDouble())
                        .value()
                : m.call(TflMath.PRELU, input, alpha);
        return m.replaceWith(Clamps.apply(m, result, m.get(ACTIVATION)));
    }
}
