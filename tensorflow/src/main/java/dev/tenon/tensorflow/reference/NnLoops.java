package dev.tenon.tensorflow.reference;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import dev.tenon.kernels.Convolution;
import dev.tenon.kernels.Normalization;
import dev.tenon.kernels.Pooling;
import dev.tenon.kernels.Window;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfCompositeArray;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import dev.tenon.tensorflow.ops.TfWindows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Reference loops of layers, and of the layouts and types that the kernels' own loops leave out. */
final class NnLoops {
    private static final Attr<Long> BATCH_DIMS = Attr.i64("batch_dims").orElse(1L);

    private NnLoops() {}

    static void declare() {
        Loops.add(
                c -> channelsLast(c, 0),
                "Conv2D",
                "Conv3D",
                "DepthwiseConv2dNative",
                "MaxPool",
                "AvgPool",
                "MaxPool3D",
                "AvgPool3D");
        Loops.add(
                c -> channelsLast(c, 2),
                "Conv2DBackpropInput",
                "Conv3DBackpropInputV2",
                "DepthwiseConv2dNativeBackpropInput");
        Loops.add(NnLoops::conv, "Conv");
        Loops.add(
                c -> c.with(TfWindows.KSIZE, listOf(c.longs(1)))
                        .with(TfWindows.STRIDES, listOf(c.longs(2)))
                        .as(TfNn.MAX_POOL, c.tensor(0)),
                "MaxPoolV2");
        Loops.add(c -> c.as(TfMath.ADD_V2, c.tensor(0), c.tensor(1).reshape(perChannel(c))), "BiasAdd", "BiasAddV1");
        Loops.add(NnLoops::batchNorm, "FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3");
        Loops.add(NnLoops::globalNormalization, "BatchNormWithGlobalNormalization");
        Loops.add(NnLoops::localResponse, "LRN");
        Loops.add(c -> inTopK(c, c.get(TfCompositeArray.K)), "InTopK");
        Loops.add(c -> inTopK(c, c.tensor(2).asLong()), "InTopKV2");
        Loops.add(NnLoops::denseEntropy, "SoftmaxCrossEntropyWithLogits");
        Loops.add(NnLoops::sparseEntropy, "SparseSoftmaxCrossEntropyWithLogits");
    }

    private static List<Long> listOf(long[] values) {
        return Arrays.stream(values).boxed().toList();
    }

    /** Runs a sliding op on floats with the channels last, whatever it is given. */
    private static List<Tensor> channelsLast(Call c, int images) {
        Inference inferred = c.infer();
        Semantics own = c.op().def().semantics();
        Window window = ((Window.Sliding) own).window().of(inferred);
        Window.Source plain = _ -> new Window(window.axes(), false);
        Semantics semantics = own instanceof Convolution conv
                ? new Convolution(conv.rank(), conv.layout(), plain, conv.transposed())
                : new Pooling(((Pooling) own).kind(), plain);
        List<Tensor> operands = new ArrayList<>(
                c.tensors().stream().map(x -> Elements.cast(x, DType.F32)).toList());
        operands.set(images, moveAxis(operands.get(images), window.channelAxis(), window.rank() - 1));
        if (images > 0) {
            Shape wide = inferred.resultType(0).shape();
            operands.set(
                    0,
                    Tensor.ints(wide.remove(window.channelAxis())
                            .insert(-1, wide.dim(window.channelAxis()))
                            .dims()));
        }
        Tensor y = Elements.evaluate(new OpDef(c.op().name(), "", semantics), DType.F32, operands);
        return List.of(Elements.cast(moveAxis(y, window.rank() - 1, window.channelAxis()), c.resultType(0)));
    }

    private static Tensor moveAxis(Tensor x, int from, int to) {
        List<Long> order = new ArrayList<>(LongStream.range(0, x.rank()).boxed().toList());
        order.add(to, order.remove(from));
        return Elements.evaluate(
                TfArray.TRANSPOSE,
                x,
                Tensor.ints(order.stream().mapToLong(Long::longValue).toArray()));
    }

    private static @Nullable List<Tensor> conv(Call c) {
        int rank = c.shape(1).rank();
        if (c.get(BATCH_DIMS) != 1 || rank < 4) return null;
        String format = c.get(TfWindows.DATA_FORMAT).equals("CHANNELS_FIRST") ? "NCHW" : "NHWC";
        return c.with(TfWindows.DATA_FORMAT, format).as(rank == 4 ? TfNn.CONV_2D : TfNn.CONV_3D, c.tensors());
    }

    private static int channelAxis(Call c) {
        return TfWindows.isChannelsFirst(c.get(TfWindows.DATA_FORMAT))
                ? 1
                : c.shape(0).rank() - 1;
    }

    /** The shape in which a vector broadcasts along the channels. */
    private static Shape perChannel(Call c) {
        long[] dims = new long[c.shape(0).rank() - channelAxis(c)];
        Arrays.setAll(dims, i -> i == 0 ? c.tensor(1).size() : 1);
        return Shape.of(dims);
    }

    private static List<Tensor> batchNorm(Call c) {
        double[] x = c.doubles(0);
        int channels = c.tensor(1).length();
        int pitch = Elements.pitch(c.shape(0), channelAxis(c));
        double count = (double) x.length / channels;
        boolean training = c.get(TfNn.IS_TRAINING);
        double[] mean = training ? new double[channels] : c.doubles(3);
        double[] variance = training ? new double[channels] : c.doubles(4);
        if (training) {
            for (int i = 0; i < x.length; i++) mean[i / pitch % channels] += x[i] / count;
            for (int i = 0; i < x.length; i++)
                variance[i / pitch % channels] += Math.pow(x[i] - mean[i / pitch % channels], 2) / count;
        }
        List<Tensor> results = new ArrayList<>(
                c.result(normalized(x, pitch, mean, variance, c.get(TfNn.EPSILON), c.doubles(1), c.doubles(2))));
        results.add(training ? running(c, 3, mean, 1) : c.tensor(3));
        results.add(training ? running(c, 4, variance, count / Math.max(count - 1, 1)) : c.tensor(4));
        // The rest is scratch space for the gradient.
        while (results.size() < c.op().resultCount()) results.add(Elements.zeros(c.resultType(1), Shape.of(0)));
        return results;
    }

    private static Tensor running(Call c, int operand, double[] measured, double correction) {
        double factor = c.get(TfNn.AVERAGE_FACTOR);
        double[] old = factor == 1 ? new double[measured.length] : c.doubles(operand);
        double[] blended = new double[measured.length];
        Arrays.setAll(blended, i -> (1 - factor) * old[i] + factor * correction * measured[i]);
        return Tensor.ofDoubles(c.resultType(1), Shape.of(blended.length), blended);
    }

    private static List<Tensor> globalNormalization(Call c) {
        double[] scale = c.get(TfNn.SCALES)
                ? c.doubles(4)
                : Arrays.stream(c.doubles(1)).map(_ -> 1).toArray();
        return c.result(normalized(
                c.doubles(0), 1, c.doubles(1), c.doubles(2), c.get(TfNn.VARIANCE_EPSILON), scale, c.doubles(3)));
    }

    private static double[] normalized(
            double[] x, int pitch, double[] mean, double[] variance, double epsilon, double[] scale, double[] offset) {
        double[] deviation =
                Arrays.stream(variance).map(each -> Math.sqrt(each + epsilon)).toArray();
        double[] y = new double[x.length];
        for (int i = 0; i < x.length; i++) {
            int channel = i / pitch % mean.length;
            y[i] = (x[i] - mean[channel]) / deviation[channel] * scale[channel] + offset[channel];
        }
        return y;
    }

    private static List<Tensor> localResponse(Call c) {
        OpDef twin = new OpDef(c.op().name(), "", new Normalization(Normalization.Kind.LOCAL_RESPONSE), Trait.PURE);
        return c.with(Normalization.RADIUS, c.get(TfNn.DEPTH_RADIUS)).as(twin, c.tensor(0));
    }

    private static List<Tensor> inTopK(Call c, long k) {
        double[] scores = c.doubles(0);
        long[] targets = c.longs(1);
        int classes = c.dim(0, 1);
        double[] hits = new double[targets.length];
        for (int i = 0; i < hits.length; i++) {
            double[] row = Arrays.copyOfRange(scores, i * classes, (i + 1) * classes);
            if (targets[i] < 0 || targets[i] >= classes || !Arrays.stream(row).allMatch(Double::isFinite)) continue;
            double own = row[(int) targets[i]];
            hits[i] = Arrays.stream(row).filter(score -> score > own).count() < k ? 1 : 0;
        }
        return c.result(c.shape(1), hits);
    }

    private static List<Tensor> denseEntropy(Call c) {
        Shape shape = c.shape(0).broadcast(c.shape(1));
        return entropy(
                c,
                Elements.broadcast(c.tensor(0), shape),
                Elements.broadcast(c.tensor(1), shape).doubles());
    }

    private static List<Tensor> sparseEntropy(Call c) {
        long[] classes = c.longs(1);
        double[] labels = new double[c.tensor(0).length()];
        for (int i = 0; i < classes.length; i++)
            labels[i * c.dim(0, 1) + Elements.checkIndex(classes[i], c.dim(0, 1))] = 1;
        return entropy(c, c.tensor(0), labels);
    }

    private static List<Tensor> entropy(Call c, Tensor logits, double[] labels) {
        double[] logs = Elements.evaluate(TfNn.LOG_SOFTMAX, logits).doubles();
        double[] losses = new double[(int) logits.shape().dim(0)];
        double[] gradient = new double[logs.length];
        for (int i = 0; i < logs.length; i++) {
            if (labels[i] != 0) losses[i / (logs.length / losses.length)] -= labels[i] * logs[i];
            gradient[i] = Math.exp(logs[i]) - labels[i];
        }
        return List.of(
                Tensor.ofDoubles(c.resultType(0), Shape.of(losses.length), losses),
                Tensor.ofDoubles(c.resultType(0), logits.shape(), gradient));
    }
}
