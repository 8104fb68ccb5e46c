package dev.tenon.keras.operation;

import dev.tenon.ir.DType;
import dev.tenon.ir.Value;
import dev.tenon.keras.layer.Activations;
import dev.tenon.keras.layer.Graph;
import dev.tenon.kernels.Normalization;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import dev.tenon.tensorflow.ops.TfWindows;
import java.util.List;
import java.util.function.Function;

/** Activations and normalizations. */
final class Neural {
    /** The default of {@code keras.backend.epsilon()}. */
    private static final double EPSILON = 1e-7;

    static final List<Row> ROWS = List.of(
            Elementwise.unary("Relu nn.relu", TfMath.RELU),
            Elementwise.unary("Relu6 nn.relu6", TfMath.RELU6),
            Elementwise.unary("Selu nn.selu", TfMath.SELU),
            Elementwise.unary("Sigmoid math.sigmoid", TfMath.SIGMOID),
            Elementwise.unary("Softplus math.softplus", TfMath.SOFTPLUS),
            Elementwise.unary("Softsign nn.softsign", TfMath.SOFTSIGN),
            activation("HardSigmoid", "hard_sigmoid"),
            activation("HardSilu", "hard_silu"),
            activation("HardTanh", "hard_tanh"),
            activation("TanhShrink", "tanh_shrink"),
            Row.of("LogSigmoid math.log_sigmoid", op -> Activations.logSigmoid(op.graph(), op.x())),
            Row.of(
                    "LeakyRelu nn.leaky_relu",
                    op -> Activations.leakyRelu(
                            op.graph(),
                            op.floats(),
                            op.get("negative_slope", "alpha").number(0.2))),
            Row.of("Elu nn.elu", Neural::elu),
            Row.of("Silu nn.silu", Neural::silu),
            Row.of("Gelu nn.gelu", Neural::gelu),
            Row.of("Softmax nn.softmax", op -> Activations.softmax(op.graph(), op.x(), softmaxAxes(op))),
            Row.of("LogSoftmax nn.log_softmax", Neural::logSoftmax),
            Row.of("nn.bias_add", Neural::biasAdd),
            Row.of(
                    "math.l2_normalize",
                    op -> unitLength(
                            op, op.get("axis", "dim"), op.get("epsilon").number(1e-12))),
            Row.of("Normalize", Neural::normalize),
            Row.of("RMSNorm", Neural::rmsNorm),
            Row.of("BatchNorm nn.batch_normalization", Neural::batchNorm),
            Row.of("nn.local_response_normalization", Neural::localResponse));

    private Neural() {}

    private static Row activation(String names, String function) {
        return Row.of(names, op -> Activations.named(op.call(), function, op.x()));
    }

    private static Value elu(Invocation op) {
        Graph g = op.graph();
        Value x = op.x();
        Value y = g.call(TfMath.ELU, x);
        double alpha = op.get("alpha").number(1);
        return alpha == 1 ? y : g.where(g.call(TfMath.GREATER, x, Graph.scalar(0, x)), y, g.mul(y, alpha));
    }

    private static Value silu(Invocation op) {
        Graph g = op.graph();
        Value x = op.x();
        double beta = op.get("beta").number(1);
        return g.mul(x, g.call(TfMath.SIGMOID, beta == 1 ? x : g.mul(x, beta)));
    }

    private static Value gelu(Invocation op) {
        Graph g = op.graph();
        Value x = op.x();
        if (!op.get("approximate").bool(op.isKerasOp())) return Activations.gelu(g, x);
        Value cubic = g.add(x, g.mul(g.call(TfMath.POW, x, Graph.scalar(3, x)), 0.044715));
        return g.mul(g.mul(x, 0.5), g.add(g.call(TfMath.TANH, g.mul(cubic, Math.sqrt(2 / Math.PI))), 1));
    }

    /** An explicit None means all axes to Keras, and the last to TensorFlow. */
    private static long[] softmaxAxes(Invocation op) {
        Argument axis = op.get("axis", "dim");
        return axis.isNone() && !op.call().options().has("axis") ? new long[] {-1} : axis.axes(op.x());
    }

    private static Value logSoftmax(Invocation op) {
        Graph g = op.graph();
        Value x = op.x();
        long[] axes = softmaxAxes(op);
        if (axes.length != 1) return g.sub(x, Reductions.logSumExp(g, x, true, axes));
        return Rearranging.swap(g, g.call(TfNn.LOG_SOFTMAX, Rearranging.swap(g, x, axes[0], -1)), axes[0], -1);
    }

    private static Value biasAdd(Invocation op) {
        boolean channelsFirst = op.get("data_format").string("").startsWith("NC");
        return op.graph()
                .op(TfNn.BIAS_ADD, op.promoted(List.of(op.first(), op.get("bias"))))
                .set(TfWindows.DATA_FORMAT, channelsFirst ? "NCHW" : "NHWC")
                .value();
    }

    private static Value unitLength(Invocation op, Argument axes, double leastSquare) {
        Graph g = op.graph();
        Value x = op.x();
        Value sum = g.reduce(TfMath.SUM, g.call(TfMath.SQUARE, x), true, axes.axes(x));
        return g.mul(x, g.call(TfMath.RSQRT, g.call(TfMath.MAXIMUM, sum, Graph.scalar(leastSquare, x))));
    }

    private static Value normalize(Invocation op) {
        Graph g = op.graph();
        Value x = op.x();
        double epsilon = op.get("epsilon").number(EPSILON);
        long order = op.get("order").integer(2);
        if (order == 2 && x.dtype() != DType.F16) return unitLength(op, op.get("axis"), epsilon * epsilon);
        long[] axes = op.get("axis").axes(x);
        if (order != 2 && axes.length != 1) throw op.get("axis").unsupported();
        Value norm = Reductions.norm(g, x, (double) order, true, axes);
        return g.div(x, g.call(TfMath.MAXIMUM, norm, Graph.scalar(epsilon, x)));
    }

    private static Value rmsNorm(Invocation op) {
        Graph g = op.graph();
        Value x = Reductions.precise(g, op.floats());
        Value mean = g.reduce(
                TfMath.MEAN, g.call(TfMath.SQUARE, x), true, op.get("axis").axes(x));
        Value y = g.mul(x, g.call(TfMath.RSQRT, g.add(mean, op.get("epsilon").number(EPSILON))));
        Argument scale = op.get(1, "scale");
        return g.cast(
                scale.isNone() ? y : g.mul(y, scale.tensor(x.dtype())),
                op.first().dtype());
    }

    /** TensorFlow's statistics broadcast as they are, and Keras's lie along an axis. */
    private static Value batchNorm(Invocation op) {
        Graph g = op.graph();
        Value x = op.x();
        int trailing = x.rank() - 1 - op.get("axis").axis(x, -1);
        Function<Argument, Value> aligned = statistic -> {
            Value value = statistic.tensor(x.dtype());
            for (int i = 0; i < trailing; i++) value = g.expand(value, -1);
            return value;
        };
        Argument offset = op.get(3, "offset");
        Argument scale = op.get(4, "scale");
        double epsilon = op.get("epsilon", "variance_epsilon").number(1e-3);
        Value factor = g.call(TfMath.RSQRT, g.add(aligned.apply(op.get(2, "variance")), epsilon));
        if (!scale.isNone()) factor = g.mul(factor, aligned.apply(scale));
        Value shift = g.mul(aligned.apply(op.get(1, "mean")), factor);
        return g.add(g.mul(x, factor), g.sub(offset.isNone() ? Graph.scalar(0, x) : aligned.apply(offset), shift));
    }

    private static Value localResponse(Invocation op) {
        return op.graph()
                .op(TfNn.LRN, op.x())
                .set(TfNn.DEPTH_RADIUS, (int) op.get("depth_radius").integer(5))
                .set(Normalization.BIAS, (float) op.get("bias").number(1))
                .set(Normalization.ALPHA, (float) op.get("alpha").number(1))
                .set(Normalization.BETA, (float) op.get("beta").number(0.5))
                .value();
    }
}
