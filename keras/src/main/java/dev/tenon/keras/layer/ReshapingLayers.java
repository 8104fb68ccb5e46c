package dev.tenon.keras.layer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.config.Version;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Layers that move, cut, pad or repeat elements. */
final class ReshapingLayers {
    static final List<Layer> LAYERS = List.of(
            Layer.droppingMask("Reshape", ReshapingLayers::reshape),
            Layer.droppingMask("Flatten", ReshapingLayers::flatten),
            Layer.droppingMask("Permute", ReshapingLayers::permute),
            Layer.droppingMask("RepeatVector", ReshapingLayers::repeatVector),
            Layer.droppingMask("Cropping1D", call -> crop(call, 1)),
            Layer.droppingMask("Cropping2D", call -> crop(call, 2)),
            Layer.droppingMask("Cropping3D", call -> crop(call, 3)),
            Layer.droppingMask("ZeroPadding1D", call -> pad(call, 1)),
            Layer.droppingMask("ZeroPadding2D", call -> pad(call, 2)),
            Layer.droppingMask("ZeroPadding3D", call -> pad(call, 3)),
            Layer.droppingMask("UpSampling1D", call -> repeat(call, 1)),
            Layer.droppingMask("UpSampling2D", ReshapingLayers::upSample),
            Layer.droppingMask("UpSampling3D", call -> repeat(call, 3)));

    private ReshapingLayers() {}

    private static Value reshape(Call call) {
        return reshapeSamples(
                call.graph(), call.input(), call.option("target_shape").shape());
    }

    /** Keeps the batch. The new shape is a constant unless two of its sizes are unknown. */
    private static Value reshapeSamples(Graph g, Value x, Shape target) {
        Shape sample = x.shape().remove(0);
        if (target.unknownDims() > 1) throw Refusal.invalid("its target shape has several unknown sizes");
        long[] dims = target.dims();
        long known = Arrays.stream(dims).filter(size -> size > 0).reduce(1, Math::multiplyExact);
        if (sample.isStatic()) Arrays.setAll(dims, i -> dims[i] < 0 ? sample.size() / known : dims[i]);
        Shape result = Shape.of(dims).insert(0, x.shape().dim(0));
        if (sample.isStatic() && Shape.of(dims).size() != sample.size())
            throw Refusal.invalid("it cannot reshape " + sample + " to " + target);
        if (result.unknownDims() <= 1) return g.reshape(x, result.dims());
        List<Input> sizes = new ArrayList<>(List.of(g.size(x, 0)));
        for (long size : dims) sizes.add(Graph.index(size));
        return g.reshape(x, sizes);
    }

    private static Value flatten(Call call) {
        Value x = call.input();
        if (Layout.of(call, x.rank() - 2).channelsFirst() && x.rank() > 2)
            x = Layout.moveAxis(call.graph(), x, 1, x.rank() - 1);
        return reshapeSamples(call.graph(), x, Shape.of(Shape.UNKNOWN));
    }

    private static Value permute(Call call) {
        LongStream order = LongStream.concat(
                LongStream.of(0), Arrays.stream(call.option("dims").integers()));
        return call.graph().transpose(call.input(), order.toArray());
    }

    private static Value repeatVector(Call call) {
        Graph g = call.graph();
        return g.call(
                TfArray.TILE,
                g.expand(call.input(), 1),
                Tensor.ints(1, call.option("n").integer(), 1));
    }

    private static int firstSpatialAxis(Call call, int axes) {
        if (call.input().rank() != axes + 2)
            throw Refusal.invalid("its input must have " + (axes + 2) + " axes, and is "
                    + call.input().shape());
        return Layout.of(call, axes).channelsFirst() ? 2 : 1;
    }

    /** The amounts before and after each axis of the input, in turn. */
    private static long[] margins(Call call, String option, int axes) {
        Json given = call.option(option);
        if (axes > 1 && given.isList() && given.items().size() != axes) throw given.expected(axes + " pairs");
        int first = firstSpatialAxis(call, axes);
        long[] all = new long[2 * (axes + 2)];
        for (int i = 0; i < axes; i++) {
            Json pair = axes > 1 && given.isList() ? given.items().get(i) : given;
            System.arraycopy(pair.perAxis(2), 0, all, 2 * (first + i), 2);
        }
        if (Arrays.stream(all).anyMatch(amount -> amount < 0)) throw given.unsupported();
        return all;
    }

    private static Value crop(Call call, int axes) {
        long[] margins = margins(call, "cropping", axes);
        long[] begin = new long[axes + 2], end = new long[axes + 2], strides = new long[axes + 2];
        int openEnds = 0;
        for (int axis = 0; axis < begin.length; axis++) {
            begin[axis] = margins[2 * axis];
            end[axis] = -margins[2 * axis + 1];
            strides[axis] = 1;
            if (end[axis] == 0) openEnds |= 1 << axis;
        }
        return call.graph()
                .op(TfArray.STRIDED_SLICE, call.input(), Tensor.ints(begin), Tensor.ints(end), Tensor.ints(strides))
                .set(ArrayAttrs.END_MASK, openEnds)
                .value();
    }

    private static Value pad(Call call, int axes) {
        Tensor margins = Tensor.ints(margins(call, "padding", axes)).reshape(axes + 2, 2);
        return call.graph().call(TfArray.PAD, call.input(), margins);
    }

    private static long[] factors(Call call, int axes) {
        long[] factors = call.option("size").perAxis(axes);
        if (Arrays.stream(factors).anyMatch(factor -> factor < 1))
            throw call.option("size").expected("positive");
        return factors;
    }

    private static Value repeat(Call call, int axes) {
        int first = firstSpatialAxis(call, axes);
        long[] factors = factors(call, axes);
        Value x = call.input();
        for (int i = 0; i < axes; i++) if (factors[i] > 1) x = repeat(call.graph(), x, first + i, factors[i]);
        return x;
    }

    private static Value repeat(Graph g, Value x, int axis, long times) {
        Value places = g.call(TfArray.RANGE, Graph.index(0), scaledSize(g, x, axis, times), Graph.index(1));
        return g.call(TfArray.GATHER_V2, x, g.call(TfMath.FLOOR_DIV, places, Graph.index(times)), Graph.index(axis));
    }

    private static Input scaledSize(Graph g, Value x, int axis, long times) {
        long size = x.shape().dim(axis);
        return size == Shape.UNKNOWN ? g.mul(g.size(x, axis), Graph.index(times)) : Graph.index(size * times);
    }

    private static Value upSample(Call call) {
        Graph g = call.graph();
        String method = call.option("interpolation").string("nearest");
        if (method.equals("nearest") && !call.input().dtype().isFloat()) return repeat(call, 2);
        long[] factors = factors(call, 2);
        boolean centred = method.equals("nearest") || samplesPixelCentres(call.version());
        return Images.asBatch(call, call.input(), x -> {
            Value size = g.stack(List.of(scaledSize(g, x, 1, factors[0]), scaledSize(g, x, 2, factors[1])), 0);
            return centred
                    ? Images.resize(call, x, size, method, false)
                    : g.op(TfNn.RESIZE_BILINEAR, x, size).element(DType.F32).value();
        });
    }

    /** TensorFlow 2 does, and the Keras that was not a part of TensorFlow never did. */
    private static boolean samplesPixelCentres(Version version) {
        if (version.inTensorFlow() && !version.isAtLeast(2, 3))
            throw Refusal.unsupported(
                    "its interpolation changed between TensorFlow 1.13 and 2.1, which all write the same version");
        return version.inTensorFlow() || version.isAtLeast(2, 4);
    }
}
