package dev.tenon.lite.target;

import static dev.tenon.kernels.ArrayAttrs.AXIS;
import static dev.tenon.lite.ops.TflArray.CONCATENATION;
import static dev.tenon.lite.ops.TflArray.PACK;
import static dev.tenon.lite.ops.TflArray.SLICE;
import static dev.tenon.lite.ops.TflArray.SPLIT;
import static dev.tenon.lite.ops.TflArray.SPLIT_V;
import static dev.tenon.lite.ops.TflArray.TILE;
import static dev.tenon.lite.ops.TflArray.TRANSPOSE;
import static dev.tenon.lite.ops.TflArray.UNPACK;
import static dev.tenon.lite.ops.TflMath.ABS;
import static dev.tenon.lite.ops.TflMath.ADD;
import static dev.tenon.lite.ops.TflMath.CAST;
import static dev.tenon.lite.ops.TflMath.COS;
import static dev.tenon.lite.ops.TflMath.DIV;
import static dev.tenon.lite.ops.TflMath.ELU;
import static dev.tenon.lite.ops.TflMath.EQUAL;
import static dev.tenon.lite.ops.TflMath.EXP;
import static dev.tenon.lite.ops.TflMath.FLOOR;
import static dev.tenon.lite.ops.TflMath.FLOOR_DIV;
import static dev.tenon.lite.ops.TflMath.FLOOR_MOD;
import static dev.tenon.lite.ops.TflMath.GELU;
import static dev.tenon.lite.ops.TflMath.GREATER;
import static dev.tenon.lite.ops.TflMath.GREATER_EQUAL;
import static dev.tenon.lite.ops.TflMath.HARD_SWISH;
import static dev.tenon.lite.ops.TflMath.KEEP_DIMS;
import static dev.tenon.lite.ops.TflMath.LEAKY_RELU;
import static dev.tenon.lite.ops.TflMath.LESS;
import static dev.tenon.lite.ops.TflMath.LESS_EQUAL;
import static dev.tenon.lite.ops.TflMath.LOG;
import static dev.tenon.lite.ops.TflMath.LOGICAL_AND;
import static dev.tenon.lite.ops.TflMath.LOGISTIC;
import static dev.tenon.lite.ops.TflMath.MAXIMUM;
import static dev.tenon.lite.ops.TflMath.MEAN;
import static dev.tenon.lite.ops.TflMath.MINIMUM;
import static dev.tenon.lite.ops.TflMath.MUL;
import static dev.tenon.lite.ops.TflMath.NEG;
import static dev.tenon.lite.ops.TflMath.NOT_EQUAL;
import static dev.tenon.lite.ops.TflMath.POW;
import static dev.tenon.lite.ops.TflMath.REDUCE_MAX;
import static dev.tenon.lite.ops.TflMath.REDUCE_MIN;
import static dev.tenon.lite.ops.TflMath.REDUCE_PROD;
import static dev.tenon.lite.ops.TflMath.RELU;
import static dev.tenon.lite.ops.TflMath.RELU6;
import static dev.tenon.lite.ops.TflMath.RELU_N1_TO_1;
import static dev.tenon.lite.ops.TflMath.RSQRT;
import static dev.tenon.lite.ops.TflMath.SELECT_V2;
import static dev.tenon.lite.ops.TflMath.SIGN;
import static dev.tenon.lite.ops.TflMath.SIN;
import static dev.tenon.lite.ops.TflMath.SQRT;
import static dev.tenon.lite.ops.TflMath.SQUARE;
import static dev.tenon.lite.ops.TflMath.SQUARED_DIFFERENCE;
import static dev.tenon.lite.ops.TflMath.SUB;
import static dev.tenon.lite.ops.TflMath.SUM;
import static dev.tenon.lite.ops.TflMath.TANH;
import static dev.tenon.lite.ops.TflNn.BATCH_MATMUL;
import static dev.tenon.lite.ops.TflNn.FULLY_CONNECTED;
import static dev.tenon.lite.ops.TflNn.SOFTMAX;
import static dev.tenon.lite.target.GpuDelegate.MAX_RANK;
import static dev.tenon.lite.target.Steering.ints;
import static dev.tenon.lite.target.Steering.padded;
import static dev.tenon.lite.target.Steering.redo;
import static dev.tenon.lite.target.Steering.replaceReshaped;
import static dev.tenon.lite.target.Steering.reshape;
import static dev.tenon.lite.target.Steering.rule;

import dev.tenon.ir.Draft;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.TflOp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * Runs an op of more than four dimensions on fewer, by merging the neighbouring axes that it treats alike. The reshapes
 * between two such ops then merge, so the high rank is gone from a whole stretch of the model.
 */
final class CollapseAxes {
    private static final List<TflOp> ELEMENTWISE = List.of(
            ADD,
            SUB,
            MUL,
            DIV,
            FLOOR_DIV,
            FLOOR_MOD,
            POW,
            MAXIMUM,
            MINIMUM,
            SQUARED_DIFFERENCE,
            ABS,
            NEG,
            SIGN,
            SQUARE,
            SQRT,
            RSQRT,
            EXP,
            LOG,
            SIN,
            COS,
            FLOOR,
            CAST,
            RELU,
            RELU6,
            RELU_N1_TO_1,
            LEAKY_RELU,
            ELU,
            GELU,
            HARD_SWISH,
            LOGISTIC,
            TANH,
            EQUAL,
            NOT_EQUAL,
            LESS,
            LESS_EQUAL,
            GREATER,
            GREATER_EQUAL,
            LOGICAL_AND,
            SELECT_V2);

    static final List<Rule> RULES = List.of(
            collapse("elementwise", ELEMENTWISE, CollapseAxes::elementwise),
            collapse("transpose", List.of(TRANSPOSE), CollapseAxes::transpose),
            collapse("reduction", List.of(SUM, MEAN, REDUCE_MAX, REDUCE_MIN, REDUCE_PROD), CollapseAxes::reduction),
            collapse("join", List.of(CONCATENATION, PACK), CollapseAxes::join),
            collapse("split", List.of(SPLIT, SPLIT_V, UNPACK), CollapseAxes::split),
            collapse("slice", List.of(SLICE), CollapseAxes::slice),
            collapse("tile", List.of(TILE), CollapseAxes::tile),
            collapse("rows", List.of(SOFTMAX, FULLY_CONNECTED), CollapseAxes::rows),
            collapse("batches", List.of(BATCH_MATMUL), CollapseAxes::batches));

    private CollapseAxes() {}

    private static Rule collapse(String what, List<TflOp> roots, Function<Match, Outcome> body) {
        return rule(
                "collapse-" + what,
                roots,
                m -> Operators.highestRank(m.root()) > MAX_RANK ? body.apply(m) : m.decline("the rank fits"));
    }

    private static AxisGroups groups(Match m, Shape shape, AxisGroups.Joins joins) {
        AxisGroups groups = AxisGroups.of(shape, joins);
        m.require(groups.count() <= MAX_RANK, "too few axes merge");
        return groups;
    }

    private static Outcome elementwise(Match m) {
        Shape result = m.result().shape();
        List<Shape> shapes = m.root().operands().stream()
                .map(x -> padded(x.shape(), result.rank()))
                .toList();
        AxisGroups groups = groups(
                m, result, (a, b) -> shapes.stream().allMatch(shape -> (shape.dim(a) == 1) == (shape.dim(b) == 1)));
        List<Value> operands = new ArrayList<>();
        for (int i = 0; i < shapes.size(); i++) {
            Value x = m.operand(i);
            operands.add(x.rank() == 0 ? x : reshape(m, x, batched(groups.collapse(shapes.get(i)))));
        }
        return replaceReshaped(m, redo(m, operands).value());
    }

    /** The delegate spreads the last axis over its channels and takes the first for the batch, which is best left 1. */
    private static Shape batched(Shape shape) {
        return padded(shape, MAX_RANK);
    }

    private static Outcome transpose(Match m) {
        Shape input = m.operand(0).shape();
        List<Integer> order = Arrays.stream(ints(m, 1))
                .mapToObj(input::axis)
                .filter(axis -> input.dim(axis) != 1)
                .toList();
        AxisGroups groups = groups(m, input, (a, b) -> order.indexOf(b) == order.indexOf(a) + 1);
        if (groups.count() == 1) return replaceReshaped(m, m.operand(0));
        long[] moved = order.stream().mapToLong(groups::groupOf).distinct().toArray();
        return replaceReshaped(
                m, m.call(TRANSPOSE, reshape(m, m.operand(0), groups.collapse(input)), Tensor.ints(moved)));
    }

    private static Outcome reduction(Match m) {
        Shape input = m.operand(0).shape();
        List<Integer> reduced = Arrays.stream(ints(m, 1))
                .mapToObj(input::axis)
                .filter(axis -> input.dim(axis) != 1)
                .toList();
        if (reduced.isEmpty()) return replaceReshaped(m, m.operand(0));
        AxisGroups groups = groups(m, input, (a, b) -> reduced.contains(a) == reduced.contains(b));
        long[] axes = reduced.stream()
                .mapToLong(axis -> MAX_RANK - groups.count() + groups.groupOf(axis))
                .distinct()
                .sorted()
                .toArray();
        Value x = reshape(m, m.operand(0), batched(groups.collapse(input)));
        return replaceReshaped(
                m, redo(m, List.of(x, Tensor.ints(axes))).set(KEEP_DIMS, true).value());
    }

    /** A tensor as rows: one for each index of the axes before this one. */
    private static Value rowsBefore(Match m, Value x, int axis) {
        return reshape(
                m,
                x,
                batched(Shape.of(
                        x.shape().slice(0, axis).size(),
                        x.shape().slice(axis, x.rank()).size())));
    }

    private static Outcome join(Match m) {
        int axis = m.result().shape().axis(m.get(AXIS));
        List<Value> parts =
                m.root().operands().stream().map(x -> rowsBefore(m, x, axis)).toList();
        Draft joined = m.root().is(PACK) ? m.op(CONCATENATION, parts) : redo(m, parts);
        return replaceReshaped(m, joined.set(AXIS, MAX_RANK - 1).value());
    }

    private static Outcome split(Match m) {
        Operation op = m.root();
        Value x = m.operand(op.is(SPLIT) ? 1 : 0);
        int axis = x.shape().axis(op.is(UNPACK) ? m.get(AXIS) : ints(m, op.is(SPLIT) ? 0 : 2)[0]);
        Value rows = rowsBefore(m, x, axis);
        long count = x.shape().slice(0, axis).size();
        List<Value> parts = new ArrayList<>();
        long start = 0;
        for (Value result : op.results()) {
            long width = result.shape().size() / count;
            Value part = m.call(SLICE, rows, Tensor.ints(0, 0, 0, start), Tensor.ints(1, 1, count, width));
            parts.add(reshape(m, part, result.shape()));
            start += width;
        }
        return m.replaceWith(parts);
    }

    private static Outcome slice(Match m) {
        Shape input = m.operand(0).shape();
        Shape result = m.result().shape();
        AxisGroups groups = groups(m, input, (_, axis) -> input.dim(axis) == result.dim(axis));
        Tensor begin = Tensor.ints(padded(groups.offsets(input, ints(m, 1)), MAX_RANK, 0));
        Value x = reshape(m, m.operand(0), batched(groups.collapse(input)));
        return replaceReshaped(
                m,
                m.call(
                        SLICE,
                        x,
                        begin,
                        Tensor.ints(batched(groups.collapse(result)).dims())));
    }

    private static Outcome tile(Match m) {
        Shape input = m.operand(0).shape();
        Shape copies = Shape.of(ints(m, 1));
        AxisGroups groups = groups(m, m.result().shape(), (_, axis) -> copies.dim(axis) == 1);
        Value x = reshape(m, m.operand(0), groups.collapse(input));
        return replaceReshaped(
                m, m.call(TILE, x, Tensor.ints(groups.collapse(copies).dims())));
    }

    private static Outcome rows(Match m) {
        Shape result = m.result().shape();
        long count = result.slice(0, result.rank() - 1).size();
        List<Value> operands = new ArrayList<>(m.root().operands());
        operands.set(
                0, reshape(m, m.operand(0), Shape.of(count, m.operand(0).shape().size() / count)));
        return replaceReshaped(m, redo(m, operands).value());
    }

    private static Outcome batches(Match m) {
        int outer = m.result().rank() - 2;
        Shape batch = m.result().shape().slice(0, outer);
        List<Value> operands = new ArrayList<>();
        for (Value x : m.root().operands()) {
            Shape shape = padded(x.shape(), outer + 2);
            m.require(shape.slice(0, outer).equals(batch), "an operand is broadcast");
            operands.add(reshape(m, x, Shape.of(1, batch.size()).concat(shape.slice(outer, outer + 2))));
        }
        return replaceReshaped(m, redo(m, operands).value());
    }
}
