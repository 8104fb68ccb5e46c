package dev.tenon.quantize.repair;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import java.util.List;

/**
 * The average of a whole image, as a mean. An average is far narrower than its terms, but a pool must keep their scale,
 * whereas a mean has one of its own.
 */
final class PoolAsMean {
    private PoolAsMean() {}

    static Rule rule(Recipe recipe) {
        return Repairs.rule(
                "pool-as-mean", List.of(TflNn.AVERAGE_POOL_2D), recipe, mode -> mode == Mode.INT8, PoolAsMean::rewrite);
    }

    private static Outcome rewrite(Match m) {
        Shape image = m.operand(0).shape(), result = m.root().result().shape();
        m.require(Repairs.isPlain(m.root()), "it has an activation");
        m.require(
                image.isRanked()
                        && image.dim(1) == m.get(TflNn.FILTER_H)
                        && image.dim(2) == m.get(TflNn.FILTER_W)
                        && result.dim(1) == 1
                        && result.dim(2) == 1,
                "its window is not the whole image");
        Tensor axes = Tensor.ofLongs(DType.I32, Shape.of(2), new long[] {1, 2});
        return m.replaceWith(m.op(TflMath.MEAN, m.operand(0), axes).set(TflMath.KEEP_DIMS, true));
    }
}
