package dev.tenon.lowering.hlo;

import dev.tenon.ir.Block;
import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Input;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.stablehlo.ops.HloMath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Emits StableHLO's ops on static shapes, and nothing where they would change nothing. */
public record Emit(Builder b) {
    /** The shape of a value, without which the rule declines. */
    public static Shape shapeOf(Value x) {
        if (!x.shape().isStatic())
            throw new InvalidOpException("the shape " + x.shape() + " is not known before it runs");
        return x.shape();
    }

    /** A value, unless its shape is not known. */
    public static Value known(Value x) {
        shapeOf(x);
        return x;
    }

    public static List<Integer> axes(int from, int to) {
        return IntStream.range(from, to).boxed().toList();
    }

    public Value reshape(Value x, Shape shape) {
        Operation earlier = x.producer(HloArray.RESHAPE);
        Value source = earlier == null ? x : earlier.operand(0);
        if (source.shape().equals(shape)) return source;
        return b.op(HloArray.RESHAPE, source).type(x.tensorType().with(shape)).value();
    }

    /** Axis {@code i} of the operand becomes axis {@code places[i]}. */
    public Value spread(Input x, Shape shape, List<Integer> places) {
        Value value = b.valueOf(x);
        if (value.shape().equals(shape)) return value;
        return b.op(HloArray.BROADCAST_IN_DIM, value)
                .set(HloAttrs.BROADCAST_DIMENSIONS, places)
                .type(value.tensorType().with(shape))
                .value();
    }

    /** By NumPy's rules. */
    public Value broadcast(Input x, Shape shape) {
        Value value = b.valueOf(x);
        return spread(value, shape, axes(shape.rank() - value.rank(), shape.rank()));
    }

    /** A tensor of one element, repeated. */
    public Value fill(Input x, Shape shape) {
        return spread(reshape(b.valueOf(x), Shape.SCALAR), shape, List.of());
    }

    public Value iota(DType dtype, Shape shape, int axis) {
        return b.op(HloArray.IOTA)
                .set(HloAttrs.IOTA_DIMENSION, (long) axis)
                .type(new TensorType(dtype, shape))
                .value();
    }

    public Value slice(Value x, long[] starts, long[] limits, long[] strides) {
        if (Arrays.equals(limits, x.shape().dims())
                && Arrays.stream(starts).allMatch(start -> start == 0)
                && Arrays.stream(strides).allMatch(stride -> stride == 1)) return x;
        return b.op(HloArray.SLICE, x)
                .set(HloAttrs.START_INDICES, starts)
                .set(HloAttrs.LIMIT_INDICES, limits)
                .set(HloAttrs.STRIDES, strides)
                .value();
    }

    public Value slice(Value x, int axis, long start, long count) {
        long[] starts = new long[x.rank()];
        starts[axis] = start;
        return slice(x, starts, shapeOf(x).withDim(axis, start + count).dims(), ones(x.rank()));
    }

    public static long[] ones(int count) {
        long[] ones = new long[count];
        Arrays.fill(ones, 1);
        return ones;
    }

    /** The elements of a vector, as scalars. */
    public List<Value> scalars(Value vector) {
        return axes(0, Tensor.lengthOf(vector.shape())).stream()
                .map(i -> reshape(slice(vector, 0, i, 1), Shape.SCALAR))
                .toList();
    }

    public Value dynamicSlice(Value x, List<Value> starts, Shape block) {
        List<Value> operands = new ArrayList<>(starts);
        operands.addFirst(x);
        return b.op(HloArray.DYNAMIC_SLICE, operands)
                .set(HloAttrs.SLICE_SIZES, block.dims())
                .value();
    }

    public Value reverse(Value x, List<Integer> axes) {
        List<Integer> longer =
                axes.stream().filter(axis -> x.shape().dim(axis) != 1).toList();
        return longer.isEmpty()
                ? x
                : b.op(HloArray.REVERSE, x).set(HloAttrs.DIMENSIONS, longer).value();
    }

    public Value concat(int axis, List<Value> parts) {
        if (parts.size() == 1) return parts.getFirst();
        return b.op(HloArray.CONCATENATE, parts)
                .set(HloAttrs.DIMENSION, (long) axis)
                .value();
    }

    public Value compare(HloEnum.Direction direction, Value left, Value right) {
        return b.op(HloMath.COMPARE, left, right)
                .set(HloAttrs.DIRECTION, direction)
                .value();
    }

    public Value convert(Value x, ElementType element) {
        return x.element().equals(element)
                ? x
                : b.op(HloMath.CONVERT, x).element(element).value();
    }

    /** For a sum, or a formula of several steps, in which 16-bit floats would lose most of their digits. */
    public Value widened(Value x) {
        return x.element() == DType.F16 || x.element() == DType.BF16 ? convert(x, DType.F32) : x;
    }

    public Value conjugate(Value x) {
        if (!x.dtype().isComplex()) return x;
        return b.call(HloMath.COMPLEX, b.call(HloMath.REAL, x), b.call(HloMath.NEGATE, b.call(HloMath.IMAG, x)));
    }

    /** A negative width cuts. */
    public Value pad(Value x, Input filler, long[] before, long[] after) {
        return b.op(HloArray.PAD, x, reshape(b.valueOf(filler), Shape.SCALAR))
                .set(HloAttrs.EDGE_PADDING_LOW, before)
                .set(HloAttrs.EDGE_PADDING_HIGH, after)
                .set(HloAttrs.INTERIOR_PADDING, new long[before.length])
                .value();
    }

    /** The body of a reduction or a scatter. Without an op, it gives the second element. */
    public Block combining(@Nullable OpDef op, ElementType element) {
        return b.block(
                Collections.nCopies(2, TensorType.of(element)),
                HloControl.RETURN,
                pair -> op == null ? pair.subList(1, 2) : b.op(op, pair).values());
    }
}
