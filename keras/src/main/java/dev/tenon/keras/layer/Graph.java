package dev.tenon.keras.layer;

import dev.tenon.ir.Block;
import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.ArrayList;
import java.util.List;

/** Builds {@code tf} ops in the words that layers need. Sizes may be unknown; ranks are known. */
public final class Graph extends Builder {
    public Graph(Block block) {
        super(Tf.CONST, block, Location.UNKNOWN);
    }

    /** A scalar of the type of {@code like}. */
    public static Tensor scalar(double value, Value like) {
        return Tensor.scalar(like.dtype(), value);
    }

    public static Tensor index(long value) {
        return Tensor.ofLongs(DType.I32, Shape.SCALAR, value);
    }

    public Value cast(Value x, DType dtype) {
        return x.dtype() == dtype ? x : op(TfMath.CAST, x).element(dtype).value();
    }

    public Value add(Input x, Input y) {
        return call(TfMath.ADD_V2, x, y);
    }

    public Value sub(Input x, Input y) {
        return call(TfMath.SUB, x, y);
    }

    public Value mul(Input x, Input y) {
        return call(TfMath.MUL, x, y);
    }

    public Value div(Input x, Input y) {
        return call(TfMath.REAL_DIV, x, y);
    }

    public Value add(Value x, double y) {
        return add(x, scalar(y, x));
    }

    public Value mul(Value x, double y) {
        return mul(x, scalar(y, x));
    }

    public Value div(Value x, double y) {
        return div(x, scalar(y, x));
    }

    public Value where(Value condition, Input x, Input y) {
        return call(TfMath.SELECT_V2, condition, x, y);
    }

    public Value reduce(OpDef reduction, Value x, boolean keepDims, long... axes) {
        return op(reduction, x, Tensor.ints(axes))
                .set(TfMath.KEEP_DIMS, keepDims)
                .value();
    }

    /** The size of an axis: an i32 scalar, which is constant if the size is known. */
    public Value size(Value x, int axis) {
        long known = x.shape().dim(x.shape().axis(axis));
        if (known != Shape.UNKNOWN) return constant(index(known));
        return pick(op(TfArray.SHAPE, x).element(DType.I32).value(), x.shape().axis(axis));
    }

    /** {@code x[index]}. */
    public Value pick(Value x, int index) {
        return op(TfArray.STRIDED_SLICE, x, Tensor.ints(index), Tensor.ints(index + 1), Tensor.ints(1))
                .set(ArrayAttrs.SHRINK_AXIS_MASK, 1)
                .value();
    }

    public Value stack(List<? extends Input> parts, int axis) {
        return op(TfArray.PACK, parts).set(ArrayAttrs.AXIS, axis).value();
    }

    public Value concat(List<? extends Input> parts, long axis) {
        List<Input> operands = new ArrayList<>(parts);
        operands.add(index(axis));
        return op(TfArray.CONCAT_V2, operands).value();
    }

    public Value reshape(Value x, long... dims) {
        return call(TfArray.RESHAPE, x, Tensor.ints(dims));
    }

    /** To sizes that are i32 scalars. */
    public Value reshape(Value x, List<? extends Input> sizes) {
        return call(TfArray.RESHAPE, x, stack(sizes, 0));
    }

    public Value expand(Value x, long axis) {
        return call(TfArray.EXPAND_DIMS, x, index(axis));
    }

    public Value squeeze(Value x, long axis) {
        return op(TfArray.SQUEEZE, x)
                .set(ArrayAttrs.SQUEEZE_DIMS, List.of(axis))
                .value();
    }

    public Value transpose(Value x, long... order) {
        return call(TfArray.TRANSPOSE, x, Tensor.ints(order));
    }

    /** Multiplies the last axis of {@code x} by a matrix. */
    public Value matmul(Value x, Value matrix) {
        return call(x.rank() == 2 ? TfNn.MAT_MUL : TfNn.BATCH_MAT_MUL_V2, x, matrix);
    }
}
