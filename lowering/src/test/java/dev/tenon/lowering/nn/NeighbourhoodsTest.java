package dev.tenon.lowering.nn;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.Conversions.assertRefuses;
import static dev.tenon.lowering.nn.Specs.dims;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.TestGraph;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NeighbourhoodsTest {
    private final TestGraph g = new TestGraph();

    @ParameterizedTest
    @CsvSource({"SAME, 2, 1", "SAME, 1, 2", "SAME, 3, 1", "VALID, 2, 1"})
    void patchesOfImagesOfUnknownSize(String padding, int stride, int rate) {
        assertConverts(
                g,
                g.op("ExtractImagePatches", g.input("x", F32, -1, -1, -1, 2))
                        .attr("ksizes", List.of(1, 2, 3, 1))
                        .attr("strides", List.of(1, stride, 1, 1))
                        .attr("rates", List.of(1, 1, rate, 1))
                        .attr("padding", padding));
    }

    /** The images are rounded, so that most windows have ties. */
    @ParameterizedTest
    @CsvSource({"2 6 7 3, SAME, false", "2 6 7 3, VALID, true", "? ? ? 2, SAME, true", "? 5 4 2, VALID, false"})
    void poolFindsTheFirstMaximum(String shape, String padding, boolean acrossBatch) {
        GraphNode y = g.op("MaxPoolWithArgmax", g.op("Round", g.input("x", F32, dims(shape))))
                .attr("ksize", List.of(1, 3, 2, 1))
                .attr("strides", List.of(1, 2, 2, 1))
                .attr("padding", padding)
                .attr("include_batch_in_index", acrossBatch);
        assertConverts(g, y, y.output(1));
    }

    @ParameterizedTest
    @CsvSource({"? 5 6 2, 3 2 2 4, conv_2d", "1 4 5 6 2, 2 3 2 2 4, conv_3d"})
    void convTakesItsRankFromTheFilter(String x, String filter, String builtin) {
        assertThat(assertConverts(g, conv(x, filter)).ops()).containsExactly(builtin);
    }

    @Test
    void convWithTwoBatchAxesIsRefused() {
        assertRefuses(g, "one batch axis", conv("2 2 5 5 2", "3 3 2 4").attr("batch_dims", 2));
    }

    private GraphNode conv(String x, String filter) {
        return g.op("Conv", g.input("x", F32, dims(x)), g.random(dims(filter)))
                .attr("strides", Collections.nCopies(dims(x).length, 1))
                .attr("padding", "SAME");
    }
}
