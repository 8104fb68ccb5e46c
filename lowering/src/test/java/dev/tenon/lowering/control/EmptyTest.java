package dev.tenon.lowering.control;

import static dev.tenon.ir.DType.*;
import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.control.Flow.calls;
import static dev.tenon.lowering.control.Flow.repeat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.tensorflow.proto.DataType.DT_FLOAT;
import static org.tensorflow.proto.DataType.DT_VARIANT;

import dev.tenon.ir.Tensor;
import dev.tenon.lowering.Conversions;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.TestGraph;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A detector that finds nothing, after a call in which it found something and so left memory dirty. */
class EmptyTest {
    private final TestGraph g = new TestGraph();
    private final GraphNode n = g.input("n", I32);

    private GraphNode found() {
        return g.op("GatherNd", g.input("boxes", F32, 3, 4), g.op("Where", g.op("Less", g.ints(0, 1, 2), n)));
    }

    private Conversions.Converted assertSurvivesNone(GraphNode y) {
        return assertConverts(g, calls(g, 3, 0, 1, 0), y);
    }

    @Test
    void sum() {
        assertSurvivesNone(g.op("Exp", g.op("Sum", found(), 0)));
    }

    @Test
    void roll() {
        assertSurvivesNone(g.op("Roll", found(), 1, 0));
    }

    @Test
    void padOfImagesWithoutRows() {
        var rows = g.op("Slice", g.input("x", F32, 2, 3, 2, 2), g.ints(0, 0, 0, 0), g.op("Pack", List.of(2, n, 2, 2)));
        assertSurvivesNone(g.op("Pad", rows, Tensor.ints(0, 0, 0, 1, 0, 0, 0, 0).reshape(4, 2)));
    }

    @Test
    void padOfAnInputStaysOneOperator() {
        var y = g.op(
                "Pad",
                g.input("x", F32, -1, -1, 2, 2),
                Tensor.ints(0, 0, 0, 1, 0, 0, 0, 0).reshape(4, 2));
        assertThat(assertSurvivesNone(y).ops()).containsExactly("pad");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void mapOverRows(boolean selected) {
        var rows = selected ? found() : g.input("x", F32, -1, 4);
        var count = g.op("GatherV2", g.op("Shape", rows), 0, 0);
        var list = repeat(
                g,
                count,
                List.of(DT_VARIANT, DT_FLOAT),
                List.of(g.op("TensorListReserve", g.ints(4), count).attr("element_dtype", F32), rows),
                (f, a) -> List.of(
                        f.op(
                                "TensorListSetItem",
                                a.get(0),
                                a.get(2),
                                f.op("Sin", f.op("GatherV2", a.get(1), a.get(2), 0))),
                        f.op("Identity", a.get(1))));
        var y = g.op("TensorListStack", list, g.ints(4)).attr("element_dtype", F32);
        assertThat(assertSurvivesNone(y).fired("clip-update")).isEqualTo(selected);
    }
}
