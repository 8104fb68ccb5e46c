package dev.tenon.lite.fuse;

import dev.tenon.ir.Draft;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Padding;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import java.util.Objects;
import java.util.stream.LongStream;

/** linear(x * s + t, w, b) = linear(x, w * s, b + w . t), when s and t vary by input channel at most. */
final class FoldIntoNextWeights extends Rule {
    FoldIntoNextWeights() {
        super("fold-into-next-weights");
        root(op(Linear.OPS).where(op -> Affine.behind(op.operand(Linear.of(op).input)) != null));
    }

    @Override
    protected Outcome rewrite(Match m) {
        Operation op = m.root();
        Linear linear = Linear.of(op);
        Affine before =
                Affine.of(m, Objects.requireNonNull(op.operand(linear.input).producer()));
        before.requireTame(m);
        Tensor weights = m.requireConstant(op.operand(Linear.WEIGHTS), "the weights");
        Draft fused = m.edit(op).setOperand(linear.input, before.x());
        Tensor scale = before.scale();
        Tensor shift = before.shift();
        if (shift != null) {
            m.require(!readsPadding(op, linear, weights), "the padding would be shifted too");
            m.require(before.shiftsWithin(Affine.CENTRING_SHIFT), "the shift is too large to apply last");
            Tensor terms = perInput(m, shift, before.x(), "shift", linear, weights);
            fused.setOperand(linear.bias, m.evaluate(TflMath.ADD, linear.bias(m, op), dot(m, linear, weights, terms)));
        }
        if (scale != null) {
            Tensor factors = perInput(m, scale, before.x(), "scale", linear, weights);
            fused.setOperand(Linear.WEIGHTS, Linear.scaledWeights(m, op, factors, linear.inputAxis));
        }
        return m.replaceWith(fused);
    }

    private static boolean readsPadding(Operation op, Linear linear, Tensor weights) {
        return switch (linear) {
            case DENSE -> false;
            case CONV, DEPTHWISE ->
                op.get(TflNn.PADDING) != Padding.VALID
                        && weights.shape().dim(1) * weights.shape().dim(2) != 1;
            case CONV_3D -> op.get(TflNn.PADDING) != Padding.VALID;
            case TRANSPOSED, TRANSPOSED_3D -> true;
        };
    }

    /** Groups, depth multipliers and flattening all give the weights another depth than the input has. */
    private static Tensor perInput(Match m, Tensor constant, Value x, String what, Linear linear, Tensor weights) {
        Tensor vector = Linear.perChannel(m, constant, x, what);
        m.require(
                vector.size() == 1 || vector.size() == weights.shape().dim(linear.inputAxis),
                "the weights have no axis for input channels");
        return vector;
    }

    private static Tensor dot(Match m, Linear linear, Tensor weights, Tensor terms) {
        Tensor products = m.evaluate(TflMath.MUL, weights, Linear.along(terms, linear.inputAxis, weights.rank()));
        Affine.requireUncentred(m, products);
        long[] others = LongStream.range(0, weights.rank())
                .filter(axis -> axis != linear.outputAxis)
                .toArray();
        return m.op(TflMath.SUM, products, Tensor.ints(others))
                .set(TflMath.KEEP_DIMS, false)
                .evaluate();
    }
}
