package dev.tenon.runtime.vector;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.OpPattern;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Pattern;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import java.util.List;

/** Ops that only the runtime has, each of which does the work of a chain in one pass, and the rules that make them. */
final class Fusions {
    static final Attr<Float> EPSILON = Attr.f32("epsilon");

    static final OpDef SWISH = fused("swish", "x * logistic(x).");
    static final OpDef SCALE_SHIFT = fused("scale_shift", "Of x, a scale and a shift.");
    static final OpDef LAYER_NORM = fused("layer_norm", "Of x, a scale and a shift.");

    static final List<Rule> RULES = List.of(
            new FuseSwish(),
            new FuseScaleShift(),
            new FuseLayerNorm(),
            new FuseScaleIntoSoftmax(),
            new MoveGateIntoFilter());

    private Fusions() {}

    private static OpDef fused(String name, String summary) {
        return new OpDef("tenon." + name, summary, op -> op.result(op.shape(0)), Trait.PURE);
    }

    /** Whether a constant varies along the last axis of a float value at most, and does not broadcast the value. */
    private static boolean isPerChannel(Tensor constant, Value x) {
        if (x.element() != DType.F32 || x.rank() < Math.max(constant.rank(), 1)) return false;
        return constant.size() == 1
                || (constant.size() > 1
                        && constant.shape().dim(-1) == constant.size()
                        && x.shape().dim(-1) == constant.size());
    }

    private abstract static class Fusion extends Rule {
        Fusion(String name) {
            super(name);
        }

        /** A float op without an activation. */
        static OpPattern plain(OpDef def, Pattern<?>... operands) {
            return op(def, operands)
                    .with(Activation.ACTIVATION, Activation.NONE)
                    .where(Fusion::isFloat);
        }

        static boolean isFloat(Operation op) {
            return op.result().element() == DType.F32 && op.operand(0).element() == DType.F32;
        }
    }

    private static final class FuseSwish extends Fusion {
        private final Pattern<Value> x = any();

        FuseSwish() {
            super("fuse-swish");
            root(plain(TflMath.MUL, x, plain(TflMath.LOGISTIC, x)));
        }

        @Override
        protected Outcome rewrite(Match m) {
            return m.replaceWith(m.op(SWISH, m.get(x)));
        }
    }

    private static final class FuseScaleShift extends Fusion {
        private final Pattern<Value> x = any();
        private final Pattern<Tensor> scale = constant(DType.F32), shift = constant(DType.F32);

        FuseScaleShift() {
            super("fuse-scale-shift");
            root(op(TflMath.ADD, plain(TflMath.MUL, x, scale), shift)
                    .where(op -> op.get(Activation.ACTIVATION).isClamp()));
        }

        @Override
        protected Outcome rewrite(Match m) {
            m.require(isPerChannel(m.get(scale), m.get(x)) && isPerChannel(m.get(shift), m.get(x)), "not per channel");
            return m.replaceWith(m.op(SCALE_SHIFT, m.get(x), m.get(scale), m.get(shift))
                    .set(Activation.ACTIVATION, m.get(Activation.ACTIVATION)));
        }
    }

    /** Keras writes {@code x * factor + (shift - mean * factor)}, and without a shift {@code x * factor - mean * factor}. */
    private static final class FuseLayerNorm extends Fusion {
        private final Pattern<Value> x = any();
        private final Pattern<Tensor> epsilon = constant(DType.F32),
                scale = constant(DType.F32),
                shift = constant(DType.F32);

        FuseLayerNorm() {
            super("fuse-layer-norm");
            OpPattern mean = rowMean(x).shared();
            OpPattern variance = rowMean(plain(TflMath.SQUARED_DIFFERENCE, x, mean));
            OpPattern inverse =
                    plain(TflMath.RSQRT, plain(TflMath.ADD, variance, epsilon)).shared();
            Pattern<Value> factor = either(plain(TflMath.MUL, inverse, scale).shared(), inverse);
            OpPattern offset = plain(TflMath.MUL, mean, factor);
            root(op(
                            List.of(TflMath.ADD, TflMath.SUB),
                            plain(TflMath.MUL, x, factor),
                            either(offset, plain(TflMath.SUB, shift, offset)))
                    .with(Activation.ACTIVATION, Activation.NONE));
        }

        private static OpPattern rowMean(Pattern<?> operand) {
            return plain(TflMath.MEAN, operand).with(TflMath.KEEP_DIMS, true).where(op -> {
                long[] axes = op.operand(1).constantInts();
                int rank = op.operand(0).rank();
                return axes != null && axes.length == 1 && rank > 0 && (axes[0] == -1 || axes[0] == rank - 1);
            });
        }

        @Override
        protected Outcome rewrite(Match m) {
            m.require(m.root().is(TflMath.ADD) == m.has(shift), "the mean is not subtracted");
            Value input = m.get(x);
            Tensor scales = m.has(scale) ? m.get(scale) : Tensor.scalar(DType.F32, 1);
            Tensor shifts = m.has(shift) ? m.get(shift) : Tensor.scalar(DType.F32, 0);
            m.require(m.get(epsilon).size() == 1 && isPerChannel(m.get(epsilon), input), "epsilon is not one number");
            m.require(isPerChannel(scales, input) && isPerChannel(shifts, input), "not per channel");
            return m.replaceWith(m.op(LAYER_NORM, input, scales, shifts)
                    .set(EPSILON, (float) m.get(epsilon).asDouble()));
        }
    }

    private static final class FuseScaleIntoSoftmax extends Fusion {
        private final Pattern<Value> x = any();
        private final Pattern<Tensor> scale = constant(DType.F32);

        FuseScaleIntoSoftmax() {
            super("fuse-scale-into-softmax");
            root(plain(TflNn.SOFTMAX, plain(TflMath.MUL, x, scale)));
        }

        @Override
        protected Outcome rewrite(Match m) {
            m.require(m.get(scale).size() == 1 && isPerChannel(m.get(scale), m.get(x)), "the scale is not one number");
            float beta = m.get(TflNn.BETA) * (float) m.get(scale).asDouble();
            m.require(beta > 0 && Float.isFinite(beta), "the largest logit would not stay the largest");
            return m.replaceWith(m.op(TflNn.SOFTMAX, m.get(x)).set(TflNn.BETA, beta));
        }
    }
}
