package dev.tenon.lowering.hlo.control;

import static dev.tenon.lowering.hlo.Emit.shapeOf;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.array.Dims;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfState;
import java.util.List;

/** Lowers the random ops that have a state. XLA seeds its own generator, so the numbers are others than TensorFlow's. */
final class Drawing {
    static final List<Rule> RULES = List.of(
            Rule.of("hlo-random-uniform", TfState.RANDOM_UNIFORM, m -> standard(m, HloEnum.RngDistribution.UNIFORM)),
            Rule.of(
                    "hlo-random-normal",
                    TfState.RANDOM_STANDARD_NORMAL,
                    m -> standard(m, HloEnum.RngDistribution.NORMAL)),
            Rule.of(
                    "hlo-random-integers",
                    TfState.RANDOM_UNIFORM_INT,
                    m -> draw(m, HloEnum.RngDistribution.UNIFORM, m.operand(1), m.operand(2))),
            Rule.of("hlo-multinomial", TfState.MULTINOMIAL, Drawing::multinomial));

    private Drawing() {}

    private static Outcome standard(Match m, HloEnum.RngDistribution distribution) {
        DType dtype = m.result().dtype();
        return draw(m, distribution, Tensor.scalar(dtype, 0), Tensor.scalar(dtype, 1));
    }

    private static Outcome draw(Match m, HloEnum.RngDistribution distribution, Input a, Input b) {
        long[] dims = shapeOf(m.result()).dims();
        if (m.get(TfState.SEED) != 0 || m.get(TfState.SEED2) != 0)
            m.warn("StableHLO has no seeds, so the model's random ops draw other numbers than in TensorFlow");
        return m.replaceWith(m.op(HloControl.RNG, a, b, Tensor.ofLongs(DType.I64, Shape.of(dims.length), dims))
                .set(HloAttrs.RNG_DISTRIBUTION, distribution));
    }

    /** The greatest logit after Gumbel noise is added. */
    private static Outcome multinomial(Match m) {
        Value logits = m.call(TfArray.EXPAND_DIMS, Dims.cast(m, m.operand(0), DType.F32), Dims.of(1));
        long[] dims = shapeOf(logits).withDim(1, shapeOf(m.result()).dim(1)).dims();
        Value uniform = m.op(TfState.RANDOM_UNIFORM, Tensor.ints(dims))
                .set(TfState.SEED, m.get(TfState.SEED))
                .set(TfState.SEED2, m.get(TfState.SEED2))
                .element(DType.F32)
                .value();
        Value noise = m.call(TfMath.LOG, m.call(TfMath.NEG, m.call(TfMath.LOG, uniform)));
        return m.replaceWith(m.op(TfMath.ARG_MAX, m.call(TfMath.SUB, logits, noise), Dims.of(2))
                .element(m.result().element()));
    }
}
