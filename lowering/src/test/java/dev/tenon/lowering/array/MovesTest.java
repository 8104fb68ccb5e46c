package dev.tenon.lowering.array;

import static dev.tenon.ir.DType.BOOL;
import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.F64;
import static dev.tenon.ir.DType.I16;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.ir.DType.I64;
import static dev.tenon.ir.DType.I8;
import static dev.tenon.ir.DType.STRING;
import static dev.tenon.ir.DType.U8;
import static dev.tenon.lowering.array.Sketch.converts;
import static dev.tenon.lowering.array.Sketch.ints;
import static dev.tenon.lowering.array.Sketch.longs;
import static dev.tenon.lowering.array.Sketch.lowersTo;
import static dev.tenon.lowering.array.Sketch.pairs;
import static dev.tenon.lowering.array.Sketch.refuses;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class MovesTest {
    @TestFactory
    List<DynamicTest> builtins() {
        return List.of(
                lowersTo("transpose", "Transpose", g -> g.op("Transpose", g.x(-1, 2, 4), longs(2, 0, 1))),
                lowersTo(
                        "transpose",
                        "computed permutation",
                        g -> g.op("Transpose", g.x(3, 2, 4), g.fed(ints(2, 0, 1)))),
                lowersTo("transpose", "several tiles", g -> g.op("Transpose", g.x(3, 23, 1031), ints(2, 0, 1))),
                lowersTo("reverse_v2", "adjacent axes", g -> g.op("ReverseV2", g.x(-1, 2, 4), ints(-1, 1))),
                lowersTo("strided_slice", "axes apart", g -> g.op("ReverseV2", g.x(-1, 2, 4), ints(0, 2))),
                lowersTo("reverse_v2", "computed axis", g -> g.op("ReverseV2", g.x(3, 2), g.fed(ints(-1)))),
                lowersTo(
                        "reverse_sequence",
                        "ReverseSequence",
                        g -> g.op("ReverseSequence", g.x(4, 2, 3), g.fed(longs(4, 0, 2)))
                                .attr("seq_dim", 0)
                                .attr("batch_dim", 2)),
                lowersTo("concatenation", "ConcatV2", g -> g.op("ConcatV2", List.of(g.x(2, -1, 4), g.x(2, 1, 4)), -2L)),
                lowersTo("concatenation", "Concat", g -> g.op("Concat", 1, List.of(g.x(2, 3), g.x(2, 1)))),
                lowersTo(
                        "pack",
                        "Pack",
                        g -> g.op("Pack", List.of(g.x(-1, 4), g.x(-1, 4))).attr("axis", -2)),
                lowersTo(
                        "reshape",
                        "Pack of one",
                        g -> g.op("Pack", List.of(g.x(-1, 4))).attr("axis", -1)),
                lowersTo(
                        "unpack",
                        "Unpack",
                        g -> g.ops(2, "Unpack", g.x(-1, 2, 4)).attr("axis", -2).attr("num", 2)),
                lowersTo(
                        "reshape",
                        "Unpack of one",
                        g -> g.op("Unpack", g.x(-1, 1)).attr("axis", 1).attr("num", 1)),
                lowersTo(
                        "split", "Split", g -> g.ops(3, "Split", -1, g.x(-1, 6)).attr("num_split", 3)),
                lowersTo(
                        "split_v",
                        "SplitV",
                        g -> g.ops(3, "SplitV", g.x(-1, 6), longs(1, -1, 0), -1).attr("num_split", 3)),
                lowersTo("slice", "Slice", g -> g.op("Slice", g.x(-1, 3, 4), longs(0, 1, 1), longs(-1, -1, 2))),
                lowersTo("slice", "computed begin", g -> g.op("Slice", g.x(3, 4), g.fed(ints(1, 1)), ints(-1, 2))),
                lowersTo("", "empty slice", g -> g.op("Slice", g.x(3, 4), ints(1, 1), ints(0, 2))),
                lowersTo(
                        "gather",
                        "GatherV2",
                        g -> g.op(
                                "GatherV2",
                                g.x(-1, 3, 4),
                                g.fed(longs(2, 0, 2, 1).reshape(2, 2)),
                                -2)),
                lowersTo(
                        "gather",
                        "batch_dims",
                        g -> g.op("GatherV2", g.x(2, 3, 4), g.fed(pairs(3, 0, 2, 1)), 2)
                                .attr("batch_dims", -1)),
                lowersTo("gather", "Gather", g -> g.op("Gather", g.x(3, 4), g.fed(2))),
                lowersTo("gather_nd", "GatherNd", g -> g.op("GatherNd", g.x(2, 3, 4), g.fed(pairs(1, 2, 0, 1)))),
                lowersTo(
                        "scatter_nd",
                        "ScatterNd",
                        g -> g.op("ScatterNd", g.fed(pairs(1, 2, 0, 1, 1, 2)), g.x(3, 4), ints(2, 3, 4))),
                lowersTo(
                        "cast scatter_nd",
                        "i64 indices",
                        g -> g.op("ScatterNd", g.fed(longs(3, 1).reshape(2, 1)), g.x(I32, 2), longs(5))),
                lowersTo(
                        "sparse_to_dense",
                        "SparseToDense",
                        g -> g.op("SparseToDense", g.fed(pairs(0, 1, 1, 2)), ints(2, 3), g.x(2), 7f)),
                lowersTo("sparse_to_dense", "one value", g -> g.op("SparseToDense", g.fed(ints(1, 3)), ints(5), 2, -1)),
                lowersTo("pad", "PadV2 with zero", g -> g.op("PadV2", g.x(-1, 2), pairs(0, 1, 2, 3), 0f)),
                lowersTo("padv2", "PadV2", g -> g.op("PadV2", g.x(-1, 2, 3, 2), pairs(0, 0, 1, 0, 2, 3, 0, 0), 1.5f)),
                lowersTo("pad", "computed paddings", g -> g.op("Pad", g.x(3, 2), g.fed(pairs(0, 1, 2, 3)))),
                lowersTo(
                        "mirror_pad",
                        "REFLECT",
                        g -> g.op("MirrorPad", g.x(-1, 3, 4), pairs(0, 0, 1, 2, 3, 0))
                                .attr("mode", "REFLECT")),
                lowersTo(
                        "mirror_pad",
                        "SYMMETRIC",
                        g -> g.op("MirrorPad", g.x(3, 4), pairs(3, 2, 0, 4)).attr("mode", "SYMMETRIC")),
                lowersTo("tile", "Tile", g -> g.op("Tile", g.x(-1, 1, 4), longs(2, 3, 1))),
                lowersTo("broadcast_to", "BroadcastTo", g -> g.op("BroadcastTo", g.x(3, 1), g.fed(ints(2, 3, 4)))),
                lowersTo("shape fill", "Fill", g -> g.op("Fill", g.op("Shape", g.x(-1, 2)), g.x())),
                lowersTo(
                        "fill",
                        "Empty",
                        g -> g.op("Empty", g.fed(ints(2, 3))).attr("dtype", F32).attr("init", true)),
                lowersTo("range", "Range", g -> g.op("Range", 9, g.fed(-2), -3)),
                lowersTo("range", "whole float steps", g -> g.op("Range", 0.5f, g.fed(Tensor.scalar(F32, 9)), 2f)),
                converts("many small steps", g -> g.op("Range", 0f, g.fed(Tensor.scalar(F32, 4)), 1 / 48000f)),
                lowersTo("slice", "long rows", g -> g.op("Slice", g.x(I8, 3, 4, 40), ints(1, 1, 3), ints(2, 2, 33))),
                converts("fractional steps", g -> g.op("Range", 0.1f, g.fed(Tensor.scalar(F32, 1)), 0.3f)),
                lowersTo("one_hot", "OneHot", g -> g.op("OneHot", g.x(I32, -1, 4), 7, 1f, 0f)),
                lowersTo(
                        "one_hot",
                        "OneHot in the middle",
                        g -> g.op("OneHot", g.x(I64, 2, 4), g.fed(5), 2, -1).attr("axis", 1)),
                lowersTo("cast one_hot", "OneHot of bytes", g -> g.op("OneHot", g.x(U8, 6), 5, true, false)),
                lowersTo("where", "Where", g -> g.op("Where", g.x(BOOL, -1, 4))),
                lowersTo("where", "Where on numbers", g -> g.op("Where", g.x(I32, 5, 2, 4))),
                lowersTo("topk_v2", "TopKV2 with ties", g -> g.ops(2, "TopKV2", g.x(I32, -1, 30), 9)),
                lowersTo(
                        "topk_v2 cast",
                        "i64 top indices",
                        g -> g.ops(2, "TopKV2", g.x(2, 9), g.fed(3)).attr("index_type", I64)),
                lowersTo(
                        "bucketize",
                        "Bucketize",
                        g -> g.op("Bucketize", g.x(I32, -1, 20)).attr("boundaries", List.of(-3f, 0f, 0f, 4.5f))),
                lowersTo(
                        "unique",
                        "Unique",
                        g -> g.ops(2, "Unique", g.x(I32, 30)).attr("out_idx", I64)));
    }

    @TestFactory
    List<DynamicTest> partsThatAreJoinedAgain() {
        BiFunction<GraphNode, Integer, List<GraphValue>> both =
                (cut, first) -> List.of(cut.output(first), cut.output(1 - first));
        Function<Sketch, GraphNode> unpack =
                g -> g.op("Unpack", g.x(-1, 2, 4)).attr("axis", 1).attr("num", 2);
        Function<Sketch, GraphNode> split =
                g -> g.op("Split", -2, g.x(-1, 6, 4)).attr("num_split", 2);
        return List.of(
                lowersTo(
                        "neg",
                        "pack of unpack",
                        g -> g.op(
                                "Neg",
                                g.op("Pack", both.apply(unpack.apply(g), 0)).attr("axis", -2))),
                lowersTo(
                        "neg", "concat of split", g -> g.op("Neg", g.op("ConcatV2", both.apply(split.apply(g), 0), 1))),
                lowersTo("reshape", "concat of unpack", g -> g.op("ConcatV2", both.apply(unpack.apply(g), 0), 1)),
                lowersTo(
                        "reshape",
                        "pack of split",
                        g -> g.op("Pack", both.apply(split.apply(g), 0)).attr("axis", 1)),
                lowersTo(
                        "unpack pack",
                        "another axis",
                        g -> g.op("Pack", both.apply(unpack.apply(g), 0)).attr("axis", -1)),
                lowersTo(
                        "split concatenation",
                        "another order",
                        g -> g.op("ConcatV2", both.apply(split.apply(g), 1), 1)));
    }

    @TestFactory
    List<DynamicTest> tensorsThatTurnOutEmpty() {
        Function<Sketch, GraphNode> none =
                g -> g.op("GatherNd", g.x(2, 4), g.op("Where", g.fed(Tensor.ofLongs(BOOL, Shape.of(2), 0, 0))));
        return List.of(
                converts("Reshape", g -> g.op("Reshape", none.apply(g), ints(-1, 2, 2))),
                converts("ExpandDims", g -> g.op("ExpandDims", none.apply(g), 0)),
                converts("Transpose", g -> g.op("Transpose", none.apply(g), ints(1, 0))),
                converts("ReverseV2", g -> g.op("ReverseV2", none.apply(g), ints(1))),
                converts("ConcatV2", g -> g.op("ConcatV2", List.of(none.apply(g), g.x(2, 4)), 0)),
                converts("Pack", g -> g.pack(none.apply(g), none.apply(g))),
                converts(
                        "Unpack",
                        g -> g.ops(4, "Unpack", none.apply(g)).attr("axis", 1).attr("num", 4)),
                converts("Split", g -> g.ops(2, "Split", 1, none.apply(g)).attr("num_split", 2)),
                converts("Slice", g -> g.op("Slice", none.apply(g), ints(0, 1), ints(-1, 2))),
                converts("StridedSlice", g -> g.op("StridedSlice", none.apply(g), ints(0, 1), ints(9, 3), ints(1, 1))),
                converts("GatherV2", g -> g.op("GatherV2", none.apply(g), ints(3, 1), 1)),
                converts("Pad", g -> g.op("Pad", none.apply(g), pairs(0, 3, 0, 0))),
                converts("Tile", g -> g.op("Tile", none.apply(g), ints(2, 2))),
                converts("TopKV2", g -> g.ops(2, "TopKV2", none.apply(g), 2)),
                converts("Pad of a known empty", g -> g.op("PadV2", g.x(0, 4), pairs(0, 3, 0, 0), 2f)),
                converts("no updates", g -> g.op("TensorScatterAdd", g.x(3, 4), ints().reshape(0, 1), g.x(0, 4))),
                converts(
                        "an empty part",
                        g -> g.ops(2, "SplitV", g.x(3, 4), ints(0, 3), 0).attr("num_split", 2)));
    }

    @TestFactory
    List<DynamicTest> highRanks() {
        return List.of(
                lowersTo(
                        "reshape transpose reshape",
                        "merged transpose",
                        g -> g.op("Transpose", g.x(-1, 2, 2, 3, 2, 3, 2), ints(0, 1, 2, 5, 3, 4, 6))),
                converts(
                        "transpose that merges nothing",
                        g -> g.op("Transpose", g.x(2, 3, 2, -1, 2, 1, 2, 3, 2), ints(8, 7, 6, 5, 4, 3, 2, 1, 0))),
                converts(
                        "Pad",
                        g -> g.op("PadV2", g.x(-1, 2, 1, 3, 2, 2), pairs(1, 0, 0, 0, 0, 2, 1, 1, 0, 0, 0, 0), 2f)),
                converts(
                        "Slice",
                        g -> g.op("Slice", g.x(-1, 2, 3, 3, 2, 2), ints(0, 1, 0, 1, 0, 1), ints(-1, 1, 2, -1, 2, 1))),
                converts("ReverseV2", g -> g.op("ReverseV2", g.x(2, -1, 3, 2, 2, 3), ints(0, 2, 5))),
                converts("ExpandDims", g -> g.op("ExpandDims", g.x(-1, 2, -1, 2, 1, 2), 3)),
                converts("GatherNd", g -> g.op("GatherNd", g.x(2, 2, 3, 2, 1, 2, 2), pairs(1, 0, 0, 1))),
                converts("BroadcastTo", g -> g.op("BroadcastTo", g.x(2, 1, 3), ints(2, 1, 2, 2, 2, 2, 3))),
                converts("Tile", g -> g.op("Tile", g.x(2, 1, 3, 2, 1, 2, 2), ints(1, 2, 1, 2, 3, 1, 2))),
                converts(
                        "ConcatV2",
                        g -> g.op(
                                "ConcatV2", List.of(g.x(I32, 2, 1, 3, 2, 1, 2, 2), g.x(I32, 2, 1, 1, 2, 1, 2, 2)), 2)),
                Sketch.stopsXnnpack(
                        "ConcatV2 of floats",
                        g -> g.op("ConcatV2", List.of(g.x(2, 1, 3, 2, 1, 2, 2), g.x(2, 1, 1, 2, 1, 2, 2)), 2)),
                lowersTo(
                        "split_v",
                        "Split",
                        g -> g.ops(2, "Split", -4, g.x(-1, 1, 3, 4, 1, 2, 2)).attr("num_split", 2)),
                lowersTo(
                        "split",
                        "Split of six axes",
                        g -> g.ops(2, "Split", 3, g.x(-1, 1, 3, 4, 2, 2)).attr("num_split", 2)));
    }

    @TestFactory
    Stream<DynamicTest> everyType() {
        return Stream.of(I8, I16, I32, I64, U8, DType.U32, BOOL, DType.F16, F64, DType.C64)
                .flatMap(type -> Stream.of(
                        converts("Transpose " + type, g -> g.op("Transpose", g.x(type, 2, 3, 4), ints(2, 0, 1))),
                        converts("ReverseV2 " + type, g -> g.op("ReverseV2", g.x(type, 2, 3), ints(1))),
                        converts(
                                "ReverseSequence " + type,
                                g -> g.op("ReverseSequence", g.x(type, 2, 3), ints(2, 3))
                                        .attr("seq_dim", 1)),
                        converts(
                                "ConcatV2 " + type,
                                g -> g.op("ConcatV2", List.of(g.x(type, 2, 3), g.x(type, 2, 1)), 1)),
                        converts("Pack " + type, g -> g.pack(g.x(type, 3), g.x(type, 3))),
                        converts(
                                "Unpack " + type,
                                g -> g.ops(2, "Unpack", g.x(type, 2, 3)).attr("num", 2)),
                        converts(
                                "Split " + type,
                                g -> g.ops(2, "Split", 1, g.x(type, 3, 4)).attr("num_split", 2)),
                        converts(
                                "SplitV " + type,
                                g -> g.ops(2, "SplitV", g.x(type, 3, 4), ints(1, 3), 1)
                                        .attr("num_split", 2)),
                        converts("Slice " + type, g -> g.op("Slice", g.x(type, 3, 4), ints(1, 1), ints(2, 2))),
                        converts("GatherNd " + type, g -> g.op("GatherNd", g.x(type, 3, 4), pairs(2, 1, 0, 3))),
                        converts(
                                "PadV2 " + type,
                                g -> g.op("PadV2", g.x(type, 2, 3), pairs(1, 0, 2, 1), Tensor.scalar(type, 1))),
                        converts("Pad " + type, g -> g.op("Pad", g.x(type, 2, 3), pairs(1, 0, 2, 1))),
                        converts("Tile " + type, g -> g.op("Tile", g.x(type, 2, 3), ints(2, 2))),
                        converts("BroadcastTo " + type, g -> g.op("BroadcastTo", g.x(type, 2, 1), ints(2, 2, 3))),
                        converts("Fill " + type, g -> g.op("Fill", ints(2, 3), g.x(type))),
                        converts(
                                "XlaDynamicUpdateSlice " + type,
                                g -> g.op("XlaDynamicUpdateSlice", g.x(type, 3, 4), g.x(type, 1, 2), ints(2, 1))),
                        converts("MatrixDiag " + type, g -> g.op("MatrixDiag", g.x(type, 2, 3)))));
    }

    @TestFactory
    List<DynamicTest> strings() {
        return List.of(
                lowersTo("reshape", "Reshape", g -> g.op("Reshape", g.x(STRING, 2, 3), ints(-1))),
                lowersTo("tile", "Tile", g -> g.op("Tile", g.x(STRING, 2, 3), ints(2, 2))),
                lowersTo("slice", "Slice", g -> g.op("Slice", g.x(STRING, 3, 4), ints(1, 1), ints(2, 2))),
                lowersTo("strided_slice", "ReverseV2", g -> g.op("ReverseV2", g.x(STRING, 3, 4), ints(1))),
                lowersTo("fill", "Fill", g -> g.op("Fill", ints(2, 3), g.x(STRING))),
                converts("GatherV2", g -> g.op("GatherV2", g.x(STRING, -1, 4), g.fed(pairs(3, 0, 1, 1)), 1)),
                converts("Transpose", g -> g.op("Transpose", g.x(STRING, -1, 4), ints(1, 0))),
                converts("Split", g -> g.ops(2, "Split", 1, g.x(STRING, 3, 4)).attr("num_split", 2)),
                converts("BroadcastTo", g -> g.op("BroadcastTo", g.x(STRING, 3, 1), ints(2, 3, 2))),
                converts("Unpack", g -> g.ops(2, "Unpack", g.x(STRING, 2, 3)).attr("num", 2)));
    }

    @TestFactory
    List<DynamicTest> refusals() {
        return List.of(
                refuses("the axis must be constant", g -> g.op("ConcatV2", List.of(g.x(2, 2), g.x(2, 2)), g.fed(1))),
                refuses("more than one axis must be constant", g -> g.op("ReverseV2", g.x(2, 3, 4), g.fed(ints(0, 2)))),
                refuses("cannot be !tf_type.string", g -> g.pack(g.x(STRING, 2), g.x(STRING, 2))),
                refuses("cannot be reshaped", g -> g.op("Reshape", g.x(2, 3), ints(4, -1))),
                refuses("listed twice", g -> g.op("Transpose", g.x(2, 3), ints(1, 1))),
                refuses("the slice leaves axis 1", g -> g.op("Slice", g.x(2, 3), ints(0, 2), ints(1, 2))));
    }
}
