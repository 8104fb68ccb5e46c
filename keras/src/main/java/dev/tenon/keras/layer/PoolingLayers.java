package dev.tenon.keras.layer;

import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Refusal;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Pooling over windows, over whole axes, and to a given size. */
final class PoolingLayers {
    private record Kind(String word, OpDef planar, OpDef volumetric, OpDef reduction) {}

    private static final Kind MAX = new Kind("Max", TfNn.MAX_POOL, TfNn.MAX_POOL_3D, TfMath.MAX);
    private static final Kind AVERAGE = new Kind("Average", TfNn.AVG_POOL, TfNn.AVG_POOL_3D, TfMath.MEAN);

    static final List<Layer> LAYERS = layers();

    private PoolingLayers() {}

    private static List<Layer> layers() {
        List<Layer> all = new ArrayList<>();
        for (Kind kind : List.of(MAX, AVERAGE)) {
            for (int axes : new int[] {1, 2, 3}) {
                String name = kind.word + "Pooling" + axes + "D";
                all.add(Layer.droppingMask(
                        name, call -> pool(call.graph(), kind, Sliding.ofPool(call, axes), call.input())));
                all.add(Layer.droppingMask("Global" + name, call -> global(call, kind, Layout.of(call, axes))));
                all.add(Layer.droppingMask("Adaptive" + name, call -> adaptive(call, kind, Layout.of(call, axes))));
            }
        }
        return List.copyOf(all);
    }

    private static Value pool(Graph g, Kind kind, Sliding window, Value x) {
        OpDef pool = window.axes() == 3 ? kind.volumetric : kind.planar;
        return window.layout().asImages(g, x, images -> window.poolImages(g, pool, images));
    }

    /** Only the average of a sequence heeds a mask. */
    private static Value global(Call call, Kind kind, Layout layout) {
        Graph g = call.graph();
        Value x = call.input();
        boolean keepDims = call.option("keepdims").bool(false);
        long[] axes = layout.spatialAxes(x);
        Value mask = kind.equals(AVERAGE) && layout.axes() == 1 ? call.mask() : null;
        if (mask == null) return g.reduce(kind.reduction, x, keepDims, axes);
        Value weights = g.expand(g.cast(mask, x.dtype()), layout.channelAxis(x));
        return g.div(
                g.reduce(TfMath.SUM, g.mul(x, weights), keepDims, axes), g.reduce(TfMath.SUM, weights, keepDims, axes));
    }

    /** One pooling serves all the axes that divide evenly. */
    private static Value adaptive(Call call, Kind kind, Layout layout) {
        Value x = call.input();
        List<Long> counts = Sliding.positive(call.option("output_size"), layout.axes());
        long[] axes = layout.spatialAxes(x);
        List<Long> tile = new ArrayList<>();
        for (int i = 0; i < axes.length; i++) {
            long length = x.shape().dim((int) axes[i]);
            if (length < 1) throw Refusal.unsupported("the size of its input must be known");
            boolean even = length % counts.get(i) == 0;
            tile.add(even ? length / counts.get(i) : 1);
            if (!even)
                x = poolUnevenly(
                        call.graph(), kind, x, (int) axes[i], counts.get(i).intValue());
        }
        return Collections.max(tile) == 1 ? x : pool(call.graph(), kind, Sliding.tiles(layout, tile), x);
    }

    /** Gathers the windows along an axis. A short one repeats its last element, which has no share in an average. */
    private static Value poolUnevenly(Graph g, Kind kind, Value x, int axis, int count) {
        long length = x.shape().dim(axis);
        int widest = Math.toIntExact(Math.ceilDiv(length, count) + 1);
        Shape shape = Shape.of(count, widest);
        long[] picks = new long[Tensor.lengthOf(shape)];
        double[] shares = new double[picks.length];
        for (int i = 0; i < count; i++) {
            long start = i * length / count;
            long size = Math.ceilDiv((i + 1) * length, count) - start;
            for (int j = 0; j < widest; j++) {
                picks[i * widest + j] = start + Math.min(j, size - 1);
                shares[i * widest + j] = j < size ? 1.0 / size : 0;
            }
        }
        Value windows = g.call(TfArray.GATHER_V2, x, Tensor.ints(picks).reshape(shape), Graph.index(axis));
        if (kind.equals(MAX)) return g.reduce(TfMath.MAX, windows, false, axis + 1);
        while (shape.rank() < windows.rank() - axis) shape = shape.concat(Shape.of(1));
        return g.reduce(TfMath.SUM, g.mul(windows, Tensor.ofDoubles(x.dtype(), shape, shares)), false, axis + 1);
    }
}
