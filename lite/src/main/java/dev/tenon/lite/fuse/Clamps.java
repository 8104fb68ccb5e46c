package dev.tenon.lite.fuse;

import static dev.tenon.lite.ops.Activation.ACTIVATION;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflOp;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rules for ops that only limit their input to a range: the ReLUs, and minimum and maximum with a constant. */
final class Clamps {
    /** An op that limits its input to [low, high]. */
    private record Relu(
            TflOp def, double low, double high, @Nullable Activation fused) {
        Relu(TflOp def, Activation fused) {
            this(def, fused.low(), fused.high(), fused);
        }
    }

    private static final List<Relu> RELUS = List.of(
            new Relu(TflMath.RELU, Activation.RELU),
            new Relu(TflMath.RELU6, Activation.RELU6),
            new Relu(TflMath.RELU_N1_TO_1, Activation.RELU_N1_TO_1),
            new Relu(TflMath.RELU_0_TO_1, 0, 1, null));

    private static final List<TflOp> OPS = List.of(
            TflMath.RELU, TflMath.RELU6, TflMath.RELU_N1_TO_1, TflMath.RELU_0_TO_1, TflMath.MINIMUM, TflMath.MAXIMUM);

    /** The ops whose float kernels apply their activation. Concatenation has the option, but rejects it. */
    private static final List<TflOp> HOSTS = List.of(
            TflMath.ADD,
            TflMath.SUB,
            TflMath.MUL,
            TflMath.DIV,
            TflNn.CONV_2D,
            TflNn.DEPTHWISE_CONV_2D,
            TflNn.TRANSPOSE_CONV,
            TflNn.CONV_3D,
            TflNn.FULLY_CONNECTED,
            TflNn.AVERAGE_POOL_2D,
            TflNn.MAX_POOL_2D);

    static final Rule FUSE = Rule.of("fuse-activation", OPS, Clamps::fuse);
    static final Rule MERGE = Rule.of("merge-clamps", OPS, Clamps::merge);

    private record Clamp(Value x, double low, double high) {
        Clamp after(double innerLow, double innerHigh, Value innerX) {
            return new Clamp(innerX, Math.clamp(innerLow, low, high), Math.clamp(innerHigh, low, high));
        }

        @Nullable
        Relu asRelu() {
            for (Relu relu : RELUS) if (relu.low == low && relu.high == high) return relu;
            return null;
        }
    }

    private Clamps() {}

    private static @Nullable Clamp clampOf(@Nullable Operation op) {
        if (op == null || !OPS.contains(op.def()) || op.result().element() != DType.F32) return null;
        for (Relu relu : RELUS) if (op.is(relu.def)) return new Clamp(op.operand(0), relu.low, relu.high);
        for (int side = 0; side < 2; side++) {
            Value x = op.operand(1 - side);
            Tensor bound = op.operand(side).constant();
            if (bound == null || !bound.shape().broadcastsTo(x.shape()) || !bound.isSplat()) continue;
            double value = bound.asDouble();
            if (Double.isNaN(value)) return null;
            return op.is(TflMath.MAXIMUM)
                    ? new Clamp(x, value, Double.POSITIVE_INFINITY)
                    : new Clamp(x, Double.NEGATIVE_INFINITY, value);
        }
        return null;
    }

    private static Outcome fuse(Match m) {
        Clamp clamp = clampOf(m.root());
        Operation host = clamp == null ? null : clamp.x.producer();
        if (clamp == null || host == null || !HOSTS.contains(host.def())) return m.decline("no op can take it on");
        Activation present = host.get(ACTIVATION);
        if (clamp.low <= present.low() && clamp.high >= present.high()) return m.replaceWith(clamp.x);
        if (!clamp.x.hasOneUse()) return m.decline("the value is also used without it");
        Relu both = clamp.after(present.low(), present.high(), clamp.x).asRelu();
        if (both == null || both.fused == null) return m.decline("no fused activation has that range");
        return m.replaceWith(m.edit(host).set(ACTIVATION, both.fused));
    }

    private static Outcome merge(Match m) {
        Clamp outer = clampOf(m.root());
        if (outer == null) return m.decline("the bound is not one float constant");
        Clamp inner = clampOf(outer.x.producer());
        if (inner != null) {
            Clamp both = outer.after(inner.low, inner.high, inner.x);
            if (both.low == inner.low && both.high == inner.high) return m.replaceWith(outer.x);
            Relu relu = both.asRelu();
            if (relu != null) return m.replaceWith(m.call(relu.def, inner.x));
            if (both.low == outer.low && both.high == outer.high) {
                return m.replaceWith(
                        m.edit(m.root()).setOperand(m.root().operands().indexOf(outer.x), inner.x));
            }
        }
        Relu relu = outer.asRelu();
        if (relu == null || m.root().is(relu.def)) return m.decline("no ReLU has that range");
        return m.replaceWith(m.call(relu.def, outer.x));
    }

    /** Builds an op of kind {@code def} followed by an activation, which it takes on if it can. */
    static Value apply(Match m, Draft draft, OpDef def, Activation activation) {
        return HOSTS.contains(def) ? draft.set(ACTIVATION, activation).value() : apply(m, draft.value(), activation);
    }

    static Value apply(Match m, Value x, Activation activation) {
        m.require(activation.isClamp(), "the activation is not a clamp");
        for (Relu relu : RELUS) if (relu.fused == activation) return m.call(relu.def, x);
        return x;
    }
}
