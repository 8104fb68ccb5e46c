package dev.tenon.keras.layer;

import dev.tenon.ir.Block;
import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.DType;
import dev.tenon.ir.HandleType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.config.Variables;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import dev.tenon.tensorflow.ops.TfState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds {@code tf} ops in the words that layers need. Sizes may be unknown; ranks are known. */
public final class Graph extends Builder {
    private final Map<Variables, String> statePrefixes = new HashMap<>();
    private final Map<String, TensorType> stateTypes = new HashMap<>();
    private final Map<Value, Nest.Masked> remasked = new HashMap<>();
    private final Catalog catalog;
    private final Consumer<String> warnings;

    public Graph(Block block, Catalog catalog, Consumer<String> warnings) {
        super(Tf.CONST, block, Location.UNKNOWN);
        this.catalog = catalog;
        this.warnings = warnings;
    }

    Catalog catalog() {
        return catalog;
    }

    void warn(String warning) {
        warnings.accept(warning);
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

    /** The sizes of the axes from this one on. */
    public List<Value> sizes(Value x, int from) {
        return IntStream.range(from, x.rank()).mapToObj(axis -> size(x, axis)).toList();
    }

    public Value zeros(List<? extends Input> sizes, DType dtype) {
        return call(TfArray.FILL, stack(sizes, 0), Tensor.scalar(dtype, 0));
    }

    /** Into equal parts. */
    public List<Value> split(Value x, int parts, int axis) {
        return op(TfArray.SPLIT, index(axis), x)
                .types(Collections.nCopies(parts, TensorType.unranked(x.dtype())))
                .values();
    }

    /** Keras keeps a mask on the tensor itself, so a change reaches all the layers that read the tensor later. */
    void setMask(Value x, @Nullable Value mask) {
        remasked.put(x, new Nest.Masked(x, mask));
    }

    Nest.Masked withCurrentMask(Nest.Masked x) {
        return remasked.getOrDefault(x.value(), x);
    }

    /** Handles to variables that start at zero and outlast a run. All calls of the layer that owns them share them. */
    List<Value> stateVariables(Variables owner, String layer, List<TensorType> types) {
        String prefix = statePrefixes.computeIfAbsent(owner, _ -> layer + "/state_" + statePrefixes.size());
        List<Value> handles = new ArrayList<>();
        for (TensorType type : types) {
            String name = prefix + "_" + handles.size();
            Operation handle = op(TfState.VAR_HANDLE_OP)
                    .set(TfState.SHARED_NAME, name)
                    .set(TfControl.SHAPE, type.shape())
                    .type(TensorType.of(HandleType.RESOURCE.holding(type)))
                    .build();
            handles.add(handle.result());
            TensorType earlier = stateTypes.putIfAbsent(name, type);
            if (earlier == null) {
                new Builder(Tf.CONST, Objects.requireNonNull(handle.parent()))
                        .op(TfState.GLOBAL_TENSOR)
                        .set(Builtin.SYM_NAME, name)
                        .set(OpDef.VALUE, Tensor.splat(type.shape(), Tensor.scalar(type.dtype(), 0)))
                        .build();
            } else if (!earlier.equals(type)) {
                throw Refusal.invalid("its calls need a state of both " + earlier + " and " + type);
            }
        }
        return handles;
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
