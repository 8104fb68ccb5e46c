package dev.tenon.lowering.array;

import static dev.tenon.ir.DType.I16;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.lowering.array.Sketch.converts;
import static dev.tenon.lowering.array.Sketch.ints;
import static dev.tenon.lowering.array.Sketch.longs;
import static dev.tenon.lowering.array.Sketch.lowersTo;
import static dev.tenon.lowering.array.Sketch.pairs;
import static dev.tenon.lowering.array.Sketch.refuses;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class ExpansionsTest {
    @TestFactory
    List<DynamicTest> blocks() {
        return List.of(
                lowersTo(
                        "space_to_batch_nd",
                        "SpaceToBatchND",
                        g -> g.op("SpaceToBatchND", g.x(-1, 5, 4, 2), ints(2, 3), pairs(1, 0, 0, 2))),
                lowersTo(
                        "space_to_batch_nd",
                        "one axis",
                        g -> g.op("SpaceToBatchND", g.x(2, 5, 3), longs(2), pairs(1, 2))),
                lowersTo(
                        "space_to_batch_nd",
                        "SpaceToBatch",
                        g -> g.op("SpaceToBatch", g.x(1, 4, 5, 2), pairs(0, 0, 1, 0))
                                .attr("block_size", 2)),
                converts(
                        "SpaceToBatchND in 3D",
                        g -> g.op("SpaceToBatchND", g.x(-1, 3, 4, 2, 2), ints(2, 2, 3), pairs(1, 0, 0, 0, 0, 1))),
                converts("a short block", g -> g.op("SpaceToBatchND", g.x(2, 4, 3, 2), ints(2), g.fed(pairs(1, 1)))),
                lowersTo(
                        "batch_to_space_nd",
                        "BatchToSpaceND",
                        g -> g.op("BatchToSpaceND", g.x(12, -1, 2, 2), ints(2, 3), pairs(1, 0, 0, 2))),
                lowersTo(
                        "batch_to_space_nd",
                        "BatchToSpace",
                        g -> g.op("BatchToSpace", g.x(4, 2, 3, 2), pairs(0, 1, 1, 0))
                                .attr("block_size", 2)),
                converts(
                        "BatchToSpaceND in 3D",
                        g -> g.op("BatchToSpaceND", g.x(12, 2, -1, 2, 2), ints(2, 2, 3), pairs(1, 0, 0, 0, 0, 1))),
                lowersTo(
                        "space_to_depth",
                        "SpaceToDepth",
                        g -> g.op("SpaceToDepth", g.x(-1, 4, 6, 3)).attr("block_size", 2)),
                lowersTo(
                        "depth_to_space",
                        "DepthToSpace",
                        g -> g.op("DepthToSpace", g.x(-1, 2, -1, 18)).attr("block_size", 3)),
                converts(
                        "blocks of i16",
                        g -> g.op("DepthToSpace", g.x(I16, -1, 2, -1, 8)).attr("block_size", 2)));
    }

    @TestFactory
    Stream<DynamicTest> patches() {
        return Stream.of("SAME", "VALID")
                .flatMap(padding -> Stream.of(1, 2)
                        .map(rate -> converts(
                                padding + " at rate " + rate,
                                g -> g.op("ExtractImagePatches", g.x(-1, 7, 8, 2))
                                        .attr("ksizes", List.of(1, 3, 2, 1))
                                        .attr("strides", List.of(1, 2, 3, 1))
                                        .attr("rates", List.of(1, 1, rate, 1))
                                        .attr("padding", padding))));
    }

    @TestFactory
    List<DynamicTest> matrices() {
        return List.of(
                lowersTo("matrix_diag", "MatrixDiagV3", g -> g.op("MatrixDiagV3", g.x(2, -1), 0, -1, -1, 0f)),
                lowersTo(
                        "matrix_set_diag",
                        "MatrixSetDiagV3",
                        g -> g.op("MatrixSetDiagV3", g.x(-1, 3, 4), g.x(-1, 3), 0)),
                converts("another padding", g -> g.op("MatrixDiagV2", g.x(2, 3), 0, -1, -1, 5f)),
                converts("more rows", g -> g.op("MatrixDiagV3", g.x(3), 1, 5, -1, 0f)),
                converts("more columns", g -> g.op("MatrixDiagV3", g.x(3), -1, -1, 6, 0f)),
                lowersTo("reshape gather", "MatrixDiagPartV3", g -> g.op("MatrixDiagPartV3", g.x(-1, 4, 3), 0, 0f)),
                converts("MatrixDiagPart", g -> g.op("MatrixDiagPart", g.x(2, -1, 4))),
                converts("Diag", g -> g.op("Diag", g.x(2, 3))),
                converts("DiagPart", g -> g.op("DiagPart", g.x(2, 3, 2, 3))),
                lowersTo("select_v2", "a triangle", g -> g.op("MatrixBandPart", g.x(-1, 4, 5), -1L, 0L)),
                converts("a band", g -> g.op("MatrixBandPart", g.x(2, -1, -1), 1, 1)),
                converts("a computed band", g -> g.op("MatrixBandPart", g.x(I32, 4, 5), g.fed(1), g.fed(-1))));
    }

    @TestFactory
    Stream<DynamicTest> bands() {
        return Stream.of("LEFT_RIGHT", "RIGHT_LEFT", "RIGHT_RIGHT")
                .flatMap(align -> Stream.of(
                        converts(
                                "make " + align,
                                g -> g.op("MatrixDiagV3", g.x(-1, 4, 3), ints(-1, 2), -1, -1, 9f)
                                        .attr("align", align)),
                        converts(
                                "get " + align,
                                g -> g.op("MatrixDiagPartV3", g.x(-1, 3, 4), ints(-2, 2), 9f)
                                        .attr("align", align)),
                        converts(
                                "set " + align,
                                g -> g.op("MatrixSetDiagV3", g.x(2, 4, 3), g.x(2, 4, 3), ints(-2, 1))
                                        .attr("align", align))));
    }

    @TestFactory
    Stream<DynamicTest> scatters() {
        return Stream.of("Update", "Add", "Sub", "Max", "Min")
                .map(kind -> "TensorScatter" + kind)
                .flatMap(op -> Stream.of(
                        converts(op + " at distinct places", g -> g.op(op, g.x(2, 3, 4), pairs(1, 0, 0, 2), g.x(2, 4))),
                        converts(op + " twice at one place", g -> g.op(op, g.x(2, 3), pairs(1, 0, 0, 2, 1, 0), g.x(3))),
                        converts(
                                op + " at computed places",
                                g -> g.op(
                                        op,
                                        g.x(I32, 4, -1),
                                        g.fed(longs(3, 0, 3, 1).reshape(2, 2, 1)),
                                        g.x(I32, 2, 2, -1)))));
    }

    @TestFactory
    List<DynamicTest> others() {
        return List.of(
                lowersTo("gather gather", "Roll", g -> g.op("Roll", g.x(-1, 5, 4), ints(2, -7), ints(1, -1))),
                converts("a computed Roll", g -> g.op("Roll", g.x(-1, 2), g.fed(2), 0)),
                converts("InvertPermutation", g -> g.op("InvertPermutation", g.fed(longs(2, 0, 3, 1)))),
                lowersTo("transpose", "ConjugateTranspose", g -> g.op("ConjugateTranspose", g.x(2, 3), ints(1, 0))),
                converts(
                        "TensorStridedSliceUpdate",
                        g -> g.op(
                                "TensorStridedSliceUpdate", g.x(4, 5), ints(1, 4), ints(3, 0), ints(1, -2), g.x(2, 2))),
                converts(
                        "DynamicPartition",
                        g -> g.ops(3, "DynamicPartition", g.x(4, 2), g.fed(ints(2, 0, 2, 1)))
                                .attr("num_partitions", 3)),
                converts(
                        "DynamicStitch",
                        g -> g.op(
                                "DynamicStitch",
                                List.of(g.fed(pairs(3, 0, 1, 4)), ints(2, 0)),
                                List.of(g.x(2, 2, 3), g.x(2, 3)))),
                converts("LowerBound", g -> g.op("LowerBound", ints(-4, 0, 0, 3).reshape(1, 4), g.x(I32, 1, 30))),
                converts("UpperBound", g -> g.op("UpperBound", ints(-4, 0, 0, 3).reshape(1, 4), g.x(I32, 1, 30))),
                lowersTo("", "ListDiff", g -> g.ops(2, "ListDiff", ints(5, 1, 3, 1, 2), ints(3, 2))),
                refuses("the size of the matrices must be known", g -> g.op("MatrixDiagPartV3", g.x(-1, 4), 1, 0f)));
    }
}
