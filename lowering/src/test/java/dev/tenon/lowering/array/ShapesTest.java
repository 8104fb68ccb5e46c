package dev.tenon.lowering.array;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.ir.DType.I64;
import static dev.tenon.lowering.array.Sketch.converts;
import static dev.tenon.lowering.array.Sketch.ints;
import static dev.tenon.lowering.array.Sketch.longs;
import static dev.tenon.lowering.array.Sketch.lowersTo;
import static dev.tenon.lowering.array.Sketch.pairs;

import dev.tenon.ir.DType;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.Tensors;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class ShapesTest {
    @TestFactory
    List<DynamicTest> measures() {
        return List.of(
                lowersTo("shape", "Shape", g -> g.op("Shape", g.x(-1, 4)).attr("out_type", I64)),
                lowersTo("shape", "ShapeN", g -> g.ops(2, "ShapeN", List.of(g.x(-1, 4), g.x(2, 3)))),
                lowersTo("shape reduce_prod", "Size", g -> g.op("Size", g.x(-1, 4))),
                lowersTo("", "Rank", g -> g.op("Rank", g.x(-1, 4))),
                lowersTo("", "a known size", g -> g.size(g.x(-1, 4), 1)),
                lowersTo(
                        "broadcast_args",
                        "BroadcastArgs",
                        g -> g.op("BroadcastArgs", g.fed(ints(3, 1)), ints(2, 1, 4))));
    }

    @TestFactory
    List<DynamicTest> reshapes() {
        return List.of(
                lowersTo("reshape", "wildcard", g -> g.op("Reshape", g.x(2, 3, 4), longs(4, -1))),
                lowersTo("reshape", "to a scalar", g -> g.op("Reshape", g.x(1, 1), ints())),
                lowersTo("reshape", "computed", g -> g.op("Reshape", g.x(2, 6), g.fed(ints(3, -1)))),
                lowersTo(
                        "reshape",
                        "Squeeze",
                        g -> g.op("Squeeze", g.x(-1, 1, 4, 1)).attr("squeeze_dims", List.of(-1))),
                lowersTo(
                        "bitcast",
                        "Bitcast to bytes",
                        g -> g.op("Bitcast", g.x(-1, 2)).attr("type", DType.U8)),
                lowersTo(
                        "bitcast",
                        "Bitcast from bytes",
                        g -> g.op("Bitcast", g.x(DType.U8, -1, 4)).attr("type", I32)),
                lowersTo("reshape", "Squeeze all", g -> g.op("Squeeze", g.x(1, 3, 1))),
                lowersTo(
                        "squeeze",
                        "Squeeze, two unknown",
                        g -> g.op("Squeeze", g.x(-1, 1, -1)).attr("squeeze_dims", List.of(1))),
                lowersTo("reshape", "ExpandDims", g -> g.op("ExpandDims", g.x(-1, 4), -1)),
                lowersTo("expand_dims", "ExpandDims, two unknown", g -> g.op("ExpandDims", g.x(-1, -1), -2)),
                lowersTo("expand_dims", "unknown beside zero", g -> g.op("ExpandDims", g.x(I32, -1, 0), 0)),
                lowersTo("expand_dims", "computed axis", g -> g.op("ExpandDims", g.x(2, 3), g.fed(1))));
    }

    @TestFactory
    List<DynamicTest> partlyKnownShapes() {
        return List.of(
                lowersTo("reshape", "batch and constants", g -> {
                    GraphNode x = g.x(-1, 3, 4);
                    return g.op("Reshape", x, g.pack(g.size(x, 0), 2, 6));
                }),
                lowersTo("reshape", "batch and wildcard", g -> {
                    GraphNode x = g.x(-1, 3, 4);
                    return g.op("Reshape", x, g.pack(g.size(x, 0), -1, 2));
                }),
                lowersTo(
                        "shape strided_slice pack reshape",
                        "another tensor's batch",
                        g -> g.op("Reshape", g.x(-1, 4), g.pack(g.size(g.x(-1, 2), 0), -1))),
                converts("the batch twice", g -> {
                    GraphNode x = g.x(-1, 225);
                    return g.op("Reshape", x, g.pack(g.size(x, 0), g.size(x, 0), -1));
                }),
                lowersTo("neg", "its own shape", g -> {
                    GraphNode x = g.x(-1, -1, 2);
                    return g.op("Neg", g.op("Reshape", x, g.op("Shape", x)));
                }),
                lowersTo(
                        "neg",
                        "an element of a pack",
                        g -> g.op("Neg", g.op("GatherV2", g.pack(g.fed(4), g.fed(5)), 1, 0))),
                lowersTo("reshape", "unstacked sizes", g -> {
                    GraphNode x = g.x(-1, 3, 4);
                    GraphNode sizes = g.op("Unpack", g.op("Shape", x)).attr("num", 3);
                    return g.op("Reshape", x, g.pack(sizes, sizes.output(2), sizes.output(1)));
                }));
    }

    @TestFactory
    List<DynamicTest> idleOpsGo() {
        Map<String, BiFunction<Sketch, GraphNode, GraphNode>> idle = new TreeMap<>(Map.of(
                "Reshape", (g, x) -> g.op("Reshape", x, ints(-1, 4)),
                "Slice", (g, x) -> g.op("Slice", x, ints(0, 0), ints(-1, 4)),
                "StridedSlice",
                        (g, x) -> g.op("StridedSlice", x, ints(0, -9), ints(0, 9), ints(1, 1))
                                .attr("end_mask", 1),
                "Pad", (g, x) -> g.op("Pad", x, pairs(0, 0, 0, 0)),
                "Tile", (g, x) -> g.op("Tile", x, ints(1, 1)),
                "Transpose", (g, x) -> g.op("Transpose", x, ints(0, 1)),
                "ReverseV2", (g, x) -> g.op("ReverseV2", x, ints()),
                "BroadcastTo", (g, x) -> g.op("BroadcastTo", x, g.op("Shape", x)),
                "ConcatV2", (g, x) -> g.op("ConcatV2", List.of(g.x(-1, 0), x), 1),
                "Split", (g, x) -> g.op("Split", 1, x).attr("num_split", 1)));
        return idle.entrySet().stream()
                .map(op -> lowersTo(
                        "neg", op.getKey(), g -> g.op("Neg", op.getValue().apply(g, g.x(-1, 4)))))
                .toList();
    }

    @TestFactory
    List<DynamicTest> opsThatOnlyLookIdleStay() {
        return List.of(
                lowersTo(
                        "slice",
                        "Slice",
                        g -> g.op("Slice", g.fed(Tensors.random(1, F32, 3, 4)), ints(1, 0), ints(-1, 4))),
                lowersTo("pad", "Pad", g -> g.op("Pad", g.x(-1, 4), pairs(1, 0, 0, 0))),
                lowersTo("tile", "Tile", g -> g.op("Tile", g.x(-1, 4), ints(2, 1))),
                lowersTo("transpose", "Transpose", g -> g.op("Transpose", g.x(4, 4), ints(1, 0))),
                converts("Reshape", g -> {
                    GraphNode x = g.op("Tile", g.x(-1, -1), ints(1, 2));
                    return g.op("Reshape", x, g.pack(g.size(x, 1), g.size(x, 0)));
                }));
    }
}
