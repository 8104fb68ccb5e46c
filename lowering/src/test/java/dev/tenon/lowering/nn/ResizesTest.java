package dev.tenon.lowering.nn;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.Conversions.assertRefuses;
import static dev.tenon.lowering.nn.Specs.dims;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.TestGraph;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResizesTest {
    private final TestGraph g = new TestGraph();

    @ParameterizedTest
    @CsvSource({
        "ResizeBilinear, F32, none",
        "ResizeBilinear, F32, align_corners",
        "ResizeBilinear, F32, half_pixel_centers",
        "ResizeBilinear, U8, half_pixel_centers",
        "ResizeNearestNeighbor, F32, none",
        "ResizeNearestNeighbor, F32, align_corners",
        "ResizeNearestNeighbor, F32, half_pixel_centers",
        "ResizeNearestNeighbor, U8, none",
        "ResizeNearestNeighbor, I8, align_corners",
        "ResizeNearestNeighbor, I16, none",
        "ResizeNearestNeighbor, I32, half_pixel_centers",
        "ResizeBicubic, F32, none",
        "ResizeBicubic, F32, align_corners",
        "ResizeBicubic, F32, half_pixel_centers",
        "ResizeArea, F32, none",
        "ResizeArea, U8, align_corners"
    })
    void resizesUpAndDown(String op, DType type, String mode) {
        GraphNode x = g.input("x", type, -1, 6, 9, 2);
        List<GraphValue> all = new ArrayList<>();
        for (String size : List.of("13 7", "12 18", "3 3", "1 5", "6 9", "4 1", "11 27", "58 41")) {
            GraphNode y = g.op(op, x, Tensor.ints(dims(size)));
            all.add(mode.equals("none") ? y : y.attr(mode, true));
        }
        assertConverts(g, all.toArray(GraphValue[]::new));
    }

    @ParameterizedTest
    @CsvSource({"lanczos1", "lanczos3", "lanczos5", "gaussian", "box", "triangle", "keyscubic", "mitchellcubic"})
    void resamplesWithEachFilter(String kernel) {
        GraphNode x = g.input("x", F32, -1, 6, 12, 2);
        List<GraphValue> both = new ArrayList<>();
        for (boolean antialias : List.of(true, false)) {
            Tensor shift = Tensor.ofFloats(Shape.of(2), antialias ? 0 : 1.3f, 0);
            GraphNode y =
                    g.op("ScaleAndTranslate", x, g.ints(13, 5), Tensor.ofFloats(Shape.of(2), 13f / 6, 5f / 12), shift);
            both.add(y.attr("kernel_type", kernel).attr("antialias", antialias));
        }
        assertConverts(g, both.toArray(GraphValue[]::new));
    }

    private GraphNode doubled(String op) {
        GraphNode x = g.input("x", F32, 1, -1, -1, 2);
        return g.op(op, x, g.op("Mul", g.op("Slice", g.op("Shape", x), g.ints(1), g.ints(2)), 2));
    }

    @ParameterizedTest
    @CsvSource({"ResizeBilinear", "ResizeNearestNeighbor"})
    void sizeMayBeComputed(String op) {
        assertConverts(g, doubled(op).attr("half_pixel_centers", true));
    }

    @Test
    void bicubicNeedsKnownSizes() {
        assertRefuses(g, "size of the images must be known", doubled("ResizeBicubic"));
    }
}
