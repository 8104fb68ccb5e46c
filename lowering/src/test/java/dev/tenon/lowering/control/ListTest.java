package dev.tenon.lowering.control;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.ir.DType.I64;
import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.Conversions.assertRefuses;
import static dev.tenon.lowering.control.Flow.calls;
import static dev.tenon.lowering.control.Flow.repeat;
import static org.tensorflow.proto.DataType.DT_FLOAT;
import static org.tensorflow.proto.DataType.DT_RESOURCE;
import static org.tensorflow.proto.DataType.DT_VARIANT;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.TestGraph;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.proto.DataType;

/** Lists whose length changes. */
class ListTest {
    private final TestGraph g = new TestGraph();
    private final GraphNode n = g.input("n", I32);

    private GraphNode empty(Object elementShape) {
        return g.op("EmptyTensorList", elementShape, -1).attr("element_dtype", F32);
    }

    private GraphNode stack(GraphValue list) {
        return g.op("TensorListStack", list, -1).attr("element_dtype", F32);
    }

    private GraphNode rows(GraphNode x) {
        return g.op("TensorListFromTensor", x, -1);
    }

    private GraphNode fill(GraphValue list, GraphNode x, String how) {
        return repeat(
                g,
                n,
                List.of(DT_VARIANT, DT_FLOAT),
                List.of(list, x),
                (f, a) -> List.of(
                        how.equals("push")
                                ? f.op("TensorListPushBack", a.get(0), a.get(1))
                                : f.op(
                                                "TensorListSetItem",
                                                a.get(0),
                                                f.op("Mul", a.get(2), how.equals("set") ? 1 : 2),
                                                a.get(1))
                                        .attr("resize_if_index_out_of_bounds", true),
                        f.op("Sin", a.get(1))));
    }

    @ParameterizedTest
    @CsvSource({"push, 2", "push, -1", "set, 2", "set, -1", "skip, 2", "skip, -1"})
    void firstWriteGivesTheShape(String how, long batch) {
        GraphNode y = stack(fill(empty(-1), g.input("x", F32, batch, 3), how));
        assertConverts(g, calls(g, 3, 1, 4, 2), y);
    }

    @ParameterizedTest
    @ValueSource(strings = {"push", "set"})
    void mayStayEmpty(String how) {
        GraphNode list = fill(empty(g.ints()), g.input("x", F32), how);
        assertConverts(
                g,
                calls(g, 2, 0, 1, 5),
                stack(list),
                g.op("TensorListLength", list),
                g.op("TensorListElementShape", list).attr("shape_type", I64));
    }

    @ParameterizedTest
    @CsvSource({"false, 3", "true, 3", "true, -1"})
    void popsInReverse(boolean pushed, int size) {
        GraphNode x = g.input("x", F32, size);
        GraphNode list = pushed ? fill(empty(g.ints(size)), x, "push") : rows(g.input("y", F32, 1, 3));
        GraphNode y = repeat(g, n, List.of(DT_VARIANT, DT_FLOAT), List.of(list, x), (f, a) -> {
            GraphNode pop = f.op("TensorListPopBack", a.get(0), f.ints(size)).attr("element_dtype", F32);
            return List.of(pop, f.op("Sub", pop.output(1), f.op("Mul", a.get(1), 2f)));
        });
        assertConverts(g, pushed ? calls(g, 3, 1, 0, 2) : calls(g, 1, 0, 1), y.output(1), g.op("TensorListLength", y));
    }

    @Test
    void resizes() {
        GraphNode y = stack(g.op("TensorListResize", rows(g.input("x", F32, -1, 2)), n));
        assertConverts(g, calls(g, 5, 1, 3), y);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Scatter", "ScatterV2", "ScatterIntoExistingList"})
    void scatterGrowsAndTheLastWriteWins(String op) {
        GraphNode x = g.input("x", F32, 3, -1);
        GraphNode indices = g.op("Pack", List.of(g.scalar(2), n, g.scalar(0)));
        GraphNode list = switch (op) {
            case "Scatter" -> g.op("TensorList" + op, x, indices, -1);
            case "ScatterV2" -> g.op("TensorList" + op, x, indices, -1, 5);
            default -> g.op("TensorList" + op, rows(g.input("y", F32, 4, -1)), x, indices);
        };
        assertConverts(g, calls(g, 4, 2, 1), stack(list));
    }

    private GraphNode concat(GraphValue list) {
        return g.op("TensorListConcatV2", list, -1, g.constant(Tensor.ofLongs(I64, Shape.of(0))))
                .attr("element_dtype", F32);
    }

    private GraphNode sizes(long... sizes) {
        return g.constant(Tensor.ofLongs(I64, Shape.of(sizes.length), sizes));
    }

    @Test
    void splitsAndJoinsEqualPieces() {
        GraphNode pieces = g.op("TensorListSplit", g.input("x", F32, 6, 3), -1, sizes(2, 2, 2));
        GraphNode joined = concat(fill(pieces, g.input("y", F32, 2, 3), "push"));
        assertConverts(g, calls(g, 2, 0), joined, joined.output(1));
    }

    @ParameterizedTest
    @CsvSource({"push, 3", "push, -1", "set, 3", "set, -1"})
    void joinsPiecesOfDifferentSizes(String how, long width) {
        GraphNode x = g.input("x", F32, 5, width);
        GraphNode list = repeat(g, n, List.of(DT_VARIANT, DT_FLOAT), List.of(empty(-1), x), (f, a) -> {
            GraphNode piece = f.op("GatherV2", a.get(1), f.op("Range", 0, f.op("Abs", f.op("Sub", a.get(2), 1)), 1), 0);
            GraphNode next = how.equals("push")
                    ? f.op("TensorListPushBack", a.get(0), piece)
                    : f.op("TensorListSetItem", a.get(0), f.op("Sub", f.op("Sub", a.get(3), a.get(2)), 1), piece)
                            .attr("resize_if_index_out_of_bounds", true);
            return List.of(next, f.op("Sin", a.get(1)));
        });
        GraphNode joined = concat(list);
        assertConverts(g, calls(g, 5, 1, 2, 4), joined, joined.output(1));
    }

    @Test
    void readsAndChangesUnequalPiecesInABranch() {
        GraphNode pieces = g.op("TensorListSplit", g.input("x", F32, 6, 3), -1, sizes(1, 3, 2));
        GraphNode list = Flow.branch(
                g,
                g.op("Less", n, 2),
                List.of(DT_VARIANT, DT_FLOAT),
                List.of(pieces, g.input("y", F32, 4, 3)),
                (f, a) -> List.of(f.op("TensorListSetItem", a.get(0), 1, a.get(1))),
                (f, a) -> List.of(f.op("Identity", a.get(0))));
        assertConverts(
                g,
                calls(g, 1, 2, 0),
                concat(list),
                g.op("TensorListGetItem", list, n, -1).attr("element_dtype", F32));
    }

    @Test
    void elementsOfDifferentRanksAreRefused() {
        GraphNode list = g.op("TensorListPushBack", empty(-1), g.input("y", F32, 2, 3));
        list = g.op("TensorListPushBack", list, g.input("z", F32, 3));
        assertRefuses(g, "one shape", g.op("TensorListGetItem", list, n, -1).attr("element_dtype", F32));
    }

    private GraphNode pushedAndPopped(long size) {
        GraphNode x = g.input("x", F32, size);
        GraphNode stack = g.op("StackV2", -1).attr("elem_type", F32);
        List<DataType> types = List.of(DT_FLOAT, DT_RESOURCE);
        GraphNode forth = repeat(
                g,
                n,
                types,
                List.of(x, stack),
                (f, a) -> List.of(f.op("Sin", f.op("StackPushV2", a.get(1), a.get(0))), a.get(1)));
        return repeat(
                g,
                n,
                types,
                List.of(forth, stack),
                (f, a) -> List.of(
                        f.op("Sub", f.op("StackPopV2", a.get(1)).attr("elem_type", F32), f.op("Mul", a.get(0), 2f)),
                        a.get(1)));
    }

    @Test
    void stackStartsEmptyOnEveryCall() {
        GraphNode y = pushedAndPopped(3);
        assertConverts(g, calls(g, 3, 0, 1, 4), y);
    }

    @Test
    void stackOfUnknownShapeIsRefused() {
        assertRefuses(g, "one static shape", pushedAndPopped(-1));
    }

    @ParameterizedTest
    @ValueSource(longs = {2, -1})
    void dynamicTensorArrayGrows(long batch) {
        GraphNode x = g.input("x", F32, 2, batch, 3);
        GraphNode array = g.op("TensorArrayV3", 0)
                .attr("dtype", F32)
                .attr("dynamic_size", true)
                .attr("identical_element_shapes", true)
                .attr("clear_after_read", false);
        GraphNode started = g.op("TensorArrayScatterV3", array, g.ints(0, 1), x, array.output(1));
        GraphNode flow = repeat(
                g,
                n,
                List.of(DT_FLOAT, DT_RESOURCE, DT_FLOAT),
                List.of(started, array, g.op("GatherV2", x, 0, 0)),
                (f, a) -> List.of(
                        f.op("TensorArrayWriteV3", a.get(1), f.op("AddV2", a.get(3), 2), a.get(2), a.get(0)),
                        a.get(1),
                        f.op("Sin", a.get(2))));
        assertConverts(
                g,
                calls(g, 3, 0, 1),
                g.op("TensorArrayConcatV3", array, flow).attr("dtype", F32),
                g.op("TensorArraySizeV3", array, flow));
    }

    private GraphNode reserve(int length) {
        return g.op("TensorListReserve", -1, length).attr("element_dtype", F32);
    }

    @Test
    void sizeWrittenInOneBranchSaysNothingOfTheOther() {
        GraphNode list = Flow.branch(
                g,
                g.op("Greater", n, 0),
                List.of(DT_VARIANT, DT_FLOAT, DT_FLOAT),
                List.of(reserve(1), g.input("x", F32, 4), g.input("y", F32, -1)),
                (f, a) -> List.of(f.op("TensorListSetItem", a.get(0), 0, a.get(1))),
                (f, a) -> List.of(f.op("TensorListSetItem", a.get(0), 0, a.get(2))));
        assertConverts(g, calls(g, 1, 0), stack(list));
    }

    private GraphNode gatherOfUnknownSizes(GraphValue indices) {
        GraphNode first = g.op("TensorListSetItem", reserve(2), 0, g.input("x", F32, -1));
        GraphNode both = g.op("TensorListSetItem", first, 1, g.input("y", F32, -1));
        return g.op("TensorListGather", both, indices, -1).attr("element_dtype", F32);
    }

    @Test
    void gatherOfAllElementsShowsThatTheyAreAlike() {
        GraphNode y = gatherOfUnknownSizes(g.ints(0, 1));
        assertConverts(g, calls(g, 0), y);
    }

    @Test
    void gatherOfSomeElementsDoesNot() {
        assertRefuses(g, "elements of one shape", gatherOfUnknownSizes(g.ints(0)));
    }

    @Test
    void overwrittenElementMayHaveHadAnotherShape() {
        GraphNode first = g.op("TensorListSetItem", reserve(1), 0, g.input("x", F32, -1));
        assertRefuses(g, "elements of one shape", stack(g.op("TensorListSetItem", first, 0, g.input("y", F32, -1))));
    }

    @Test
    void loopMayKeepOnlyItsLastElement() {
        GraphNode list = repeat(
                g,
                n,
                List.of(DT_VARIANT, DT_FLOAT),
                List.of(reserve(1), g.input("x", F32, -1, 3)),
                (f, a) -> List.of(f.op("TensorListSetItem", a.get(0), 0, a.get(1)), f.op("Sin", a.get(1))));
        assertConverts(g, calls(g, 3, 1), stack(list));
    }
}
