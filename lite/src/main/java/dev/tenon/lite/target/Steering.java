package dev.tenon.lite.target;

import static dev.tenon.kernels.ArrayAttrs.BEGIN_MASK;
import static dev.tenon.kernels.ArrayAttrs.ELLIPSIS_MASK;
import static dev.tenon.kernels.ArrayAttrs.NEW_AXIS_MASK;
import static dev.tenon.kernels.ArrayAttrs.SHRINK_AXIS_MASK;
import static dev.tenon.lite.ops.TflArray.RESHAPE;
import static dev.tenon.lite.ops.TflArray.SLICE;
import static dev.tenon.lite.ops.TflArray.STRIDED_SLICE;
import static dev.tenon.lite.ops.TflMath.MAXIMUM;
import static dev.tenon.lite.ops.TflMath.MINIMUM;
import static dev.tenon.lite.ops.TflMath.RELU_0_TO_1;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Input;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** The rules that suit more than one device, and what all of them are built from. */
final class Steering {
    static final Rule SPLIT_CLAMP = rule("split-clamp", List.of(RELU_0_TO_1), m -> clamp(m, 0));
    static final Rule PLAIN_SLICE = rule("strided-slice-to-slice", List.of(STRIDED_SLICE), Steering::plainSlice);

    private Steering() {}

    /** A rule for ops whose tensors all have fixed sizes and some elements. */
    static Rule rule(String name, List<? extends OpDef> roots, Function<Match, Outcome> body) {
        return Rule.of(name, roots, m -> {
            for (Value value : Operators.tensors(m.root())) {
                if (!value.shape().isStatic()) return m.decline("a size is unknown");
                if (value.shape().size() == 0) return m.decline("a tensor is empty");
                if (!(value.element() instanceof DType)) return m.decline("a tensor is not of plain numbers");
            }
            return body.apply(m);
        });
    }

    static Value reshape(Match m, Value x, Shape shape) {
        return x.shape().equals(shape) ? x : m.call(RESHAPE, x, Tensor.ints(shape.dims()));
    }

    /** Replaces the root's one result by the same elements in any shape. */
    static Outcome replaceReshaped(Match m, Value value) {
        return m.replaceWith(reshape(m, value, m.result().shape()));
    }

    /** A copy of the root on other operands, with its result types still to be inferred. */
    static Draft redo(Match m, List<? extends Input> operands) {
        List<TensorType> types = m.root().results().stream()
                .map(result -> TensorType.unranked(result.element()))
                .toList();
        return m.op(m.root().def(), operands).attributes(m.root().attributes()).types(types);
    }

    /** With leading axes of size 1, up to a rank. */
    static Shape padded(Shape shape, int rank) {
        return Shape.of(padded(shape.dims(), rank, 1));
    }

    static long[] padded(long[] values, int length, long filler) {
        long[] longer = new long[length];
        Arrays.fill(longer, filler);
        System.arraycopy(values, 0, longer, length - values.length, values.length);
        return longer;
    }

    static long[] ints(Match m, int operand) {
        return m.requireConstant(m.operand(operand), "operand " + operand).longs();
    }

    static Outcome clamp(Match m, double low) {
        m.require(m.result().element() == DType.F32, "it is not of floats");
        Value raised = m.call(MAXIMUM, m.operand(0), Tensor.scalar(DType.F32, low));
        return m.replaceWith(m.call(MINIMUM, raised, Tensor.scalar(DType.F32, 1)));
    }

    private static Outcome plainSlice(Match m) {
        m.require(m.get(ELLIPSIS_MASK) == 0 && m.get(NEW_AXIS_MASK) == 0, "it adds or skips axes");
        m.require(Arrays.stream(ints(m, 3)).allMatch(stride -> stride == 1), "it has strides");
        long[] given = ints(m, 1);
        Shape input = m.operand(0).shape();
        long[] begin = new long[input.rank()];
        long[] size = new long[input.rank()];
        for (int axis = 0, kept = 0; axis < begin.length; axis++) {
            boolean dropped = (m.get(SHRINK_AXIS_MASK) >> axis & 1) != 0;
            boolean masked = (m.get(BEGIN_MASK) >> axis & 1) != 0;
            m.require(!(dropped && masked), "a dropped axis has no position");
            if (axis < given.length && !masked)
                begin[axis] = Math.max(0, given[axis] + (given[axis] < 0 ? input.dim(axis) : 0));
            size[axis] = dropped ? 1 : m.result().shape().dim(kept++);
        }
        return replaceReshaped(m, m.call(SLICE, m.operand(0), Tensor.ints(begin), Tensor.ints(size)));
    }
}
