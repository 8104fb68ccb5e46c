package dev.tenon.keras.layer;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.Refusal;
import dev.tenon.kernels.Padding;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.List;
import java.util.stream.LongStream;

/** Keras 2's convolution with other weights at each position: a gather of all windows, and a product for each. */
final class LocallyConnected {
    private static final long OUTSIDE = -1;

    private final Call call;
    private final Graph g;
    private final Sliding window;
    private final boolean channelsFirst;
    private final Shape input;
    private final long[] lengths;
    private final long[] places;
    private final int filters;
    private final int positions;
    private final int taps;

    private LocallyConnected(Call call, int axes) {
        this.call = call;
        g = call.graph();
        window = Sliding.ofKernel(call, axes);
        channelsFirst = window.layout().channelsFirst();
        Value x = call.input();
        input = x.shape().slice(1, x.rank());
        if (input.rank() != axes + 1 || !input.isStatic() || window.causal())
            throw Refusal.invalid("it cannot slide over " + x.type());
        lengths = LongStream.of(window.layout().spatialAxes(x))
                .map(axis -> x.shape().dim((int) axis))
                .toArray();
        places = new long[axes];
        for (int i = 0; i < axes; i++) {
            long starts = window.padding() == Padding.SAME
                    ? lengths[i]
                    : lengths[i] - window.sizes().get(i) + 1;
            if (starts < 1) throw Refusal.invalid("its kernel is larger than its input");
            places[i] = Math.ceilDiv(starts, window.strides().get(i));
        }
        filters = Sliding.positive(call.option("filters"), 1).getFirst().intValue();
        positions = Tensor.lengthOf(Shape.of(places));
        taps = Tensor.lengthOf(Shape.of(window.kernelShape(window.layout().channels(x), 1)));
    }

    static Value call(Call call, int axes) {
        return Activations.apply(call, call.option("activation"), new LocallyConnected(call, axes).sums());
    }

    private Value sums() {
        long[] sources = sources();
        Value rows = g.reshape(call.input(), -1, input.size());
        long[] inside =
                LongStream.of(sources).map(source -> Math.max(source, 0)).toArray();
        Value windows = g.call(TfArray.GATHER_V2, rows, Tensor.ints(inside).reshape(positions, taps), Graph.index(1));
        Value products = g.op(TfNn.EINSUM, windows, kernel(sources))
                .set(TfNn.EQUATION, channelsFirst ? "bpt,ptf->bfp" : "bpt,ptf->bpf")
                .value();
        Value y = g.reshape(products, output().insert(0, Shape.UNKNOWN).dims());
        if (!call.option("use_bias").bool(true)) return y;
        // With channels first, Keras reshapes the bias and does not transpose it.
        Value bias =
                call.weight("bias", Shape.of(places).concat(Shape.of(filters)).dims());
        return g.add(y, g.reshape(bias, output().dims()));
    }

    private Shape output() {
        return Shape.of(places).insert(channelsFirst ? 0 : places.length, filters);
    }

    /** For each tap of each position, its index in a flattened sample. */
    private long[] sources() {
        long[] sources = new long[Tensor.lengthOf(Shape.of(positions, taps))];
        long area = Shape.of(lengths).size();
        long channels = input.size() / area;
        long cells = taps / channels;
        for (int i = 0; i < sources.length; i++) {
            int tap = i % taps;
            long pixel = pixel(i / taps, channelsFirst ? tap % cells : tap / channels);
            if (pixel == OUTSIDE) sources[i] = OUTSIDE;
            else sources[i] = channelsFirst ? tap / cells * area + pixel : pixel * channels + tap % channels;
        }
        return sources;
    }

    private long pixel(long position, long cell) {
        long pixel = 0;
        long step = 1;
        for (int axis = lengths.length - 1; axis >= 0; axis--) {
            long size = window.sizes().get(axis);
            long at = position % places[axis] * window.strides().get(axis) + cell % size;
            if (window.padding() == Padding.SAME) at -= size / 2;
            if (at < 0 || at >= lengths[axis]) return OUTSIDE;
            pixel += at * step;
            step *= lengths[axis];
            position /= places[axis];
            cell /= size;
        }
        return pixel;
    }

    /**
     * By position, tap and filter, which is how implementation 1 stores it. Number 2 stores a matrix from all inputs to
     * all outputs, and number 3 only the entries that count, output by output.
     */
    private Value kernel(long[] sources) {
        Json option = call.option("implementation");
        long implementation = option.integer(1);
        if (implementation == 1 && window.padding() == Padding.VALID)
            return call.weight("kernel", positions, taps, filters);
        if (implementation != 2 && implementation != 3) throw option.unsupported();
        boolean dense = implementation == 2;
        Shape stored = dense
                ? input.concat(output())
                : Shape.of(LongStream.of(sources)
                                .filter(source -> source != OUTSIDE)
                                .count()
                        * filters);
        Shape shape = Shape.of(positions, taps, filters);
        long[] picks = new long[Tensor.lengthOf(shape)];
        int outputs = positions * filters;
        long next = 0;
        for (int output = 0; output < outputs; output++) {
            int position = channelsFirst ? output % positions : output / filters;
            int filter = channelsFirst ? output / positions : output % filters;
            for (int i = position * taps; i < (position + 1) * taps; i++) {
                if (sources[i] == OUTSIDE) picks[i * filters + filter] = stored.size();
                else picks[i * filters + filter] = dense ? sources[i] * outputs + output : next++;
            }
        }
        Value flat = g.reshape(call.weight("kernel", stored.dims()), -1);
        Value endingInZero = g.concat(List.of(flat, Graph.scalar(0, flat).reshape(1)), 0);
        return g.call(TfArray.GATHER_V2, endingInZero, Tensor.ints(picks).reshape(shape), Graph.index(0));
    }
}
