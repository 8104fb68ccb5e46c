package dev.tenon.lowering.target;

import static dev.tenon.testkit.Tensors.assertClose;

import dev.tenon.ir.Tensor;
import dev.tenon.lite.target.Device;
import dev.tenon.lowering.Conversions;
import dev.tenon.lowering.Conversions.Converted;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.TestGraph;
import java.util.List;
import java.util.Map;

/** Converts test graphs for a device. */
final class Steered {
    private Steered() {}

    /** Also holds the real interpreter's first call against real TensorFlow. */
    static Converted assertSteers(Device device, TestGraph graph, GraphValue... outputs) {
        Converted converted = Conversions.convert(graph, outputs);
        device.steer().run(converted.module(), converted.context());
        Map<String, Tensor> feeds = Conversions.randomFeeds(graph, 3);
        List<Tensor> expected = graph.run(feeds, outputs);
        for (LiteRt.Kernels kernels : LiteRt.Kernels.values()) {
            try (LiteRt interpreter = LiteRt.load(converted.file(), kernels)) {
                assertClose(expected, interpreter.run(List.copyOf(feeds.values())));
            }
        }
        return converted;
    }
}
