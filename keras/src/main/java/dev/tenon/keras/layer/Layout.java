package dev.tenon.keras.layer;

import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** Where a tensor has its one to three spatial axes and its channels. The axes before those are batches. */
public record Layout(int axes, boolean channelsFirst) {
    public static Layout of(Call call, int axes) {
        Json format = call.option("data_format");
        return switch (format.string("channels_last")) {
            case "channels_last" -> new Layout(axes, false);
            case "channels_first" -> new Layout(axes, true);
            default -> throw format.unsupported();
        };
    }

    public int channelAxis(Value x) {
        return channelsFirst ? batchAxes(x) : batchAxes(x) + axes;
    }

    public long channels(Value x) {
        return x.shape().dim(channelAxis(x));
    }

    long[] spatialAxes(Value x) {
        int first = batchAxes(x) + (channelsFirst ? 1 : 0);
        return LongStream.range(first, first + axes).toArray();
    }

    private int batchAxes(Value x) {
        if (x.rank() < axes + 2) throw Refusal.invalid("its input needs " + (axes + 2) + " axes, and is " + x.type());
        return x.rank() - axes - 1;
    }

    /** Runs {@code body} on what TensorFlow's ops take: one batch axis, channels last, and a sequence as one row. */
    Value asImages(Graph g, Value x, UnaryOperator<Value> body) {
        int batches = batchAxes(x);
        if (batches > 1) {
            List<Value> merged = new ArrayList<>(List.of(g.constant(Graph.index(-1))));
            merged.addAll(g.sizes(x, batches));
            Value y = asImages(g, g.reshape(x, merged), body);
            List<Value> apart = new ArrayList<>(g.sizes(x, 0).subList(0, batches));
            apart.addAll(g.sizes(y, 1));
            return g.reshape(y, apart);
        }
        Value images = channelsFirst ? moveAxis(g, x, 1, axes + 1) : x;
        Value y = axes == 1 ? g.squeeze(body.apply(g.expand(images, 1)), 1) : body.apply(images);
        return channelsFirst ? moveAxis(g, y, axes + 1, 1) : y;
    }

    static Value moveAxis(Graph g, Value x, int from, int to) {
        List<Long> order = new ArrayList<>(LongStream.range(0, x.rank()).boxed().toList());
        order.add(to, order.remove(from));
        return g.transpose(x, order.stream().mapToLong(Long::longValue).toArray());
    }
}
