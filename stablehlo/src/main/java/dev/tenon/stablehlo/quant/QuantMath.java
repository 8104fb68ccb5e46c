package dev.tenon.stablehlo.quant;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.types.QuantTypes;
import java.util.ArrayList;
import java.util.List;

/** Builds quantizing and dequantizing from plain ops. It folds nothing, so that weights stay as narrow as they are. */
public final class QuantMath {
    private final Builder builder;

    public QuantMath(Builder builder) {
        this.builder = builder;
    }

    /** Builds in front of an op. */
    public QuantMath(Operation before) {
        this(new Builder(Hlo.CONSTANT, before));
    }

    Operation insert(Operation op) {
        return builder.insert(op);
    }

    public Value constant(Tensor tensor) {
        return builder.constant(tensor);
    }

    /** An op whose result has the shape of its first operand, and another element type. */
    public Value emit(OpDef def, ElementType element, Value x) {
        return builder.op(def, x).type(x.tensorType().with(element)).build().result();
    }

    public Value emit(OpDef def, Value... operands) {
        return builder.op(def, operands).build().result();
    }

    public Value convert(Value x, DType to) {
        return x.element() == to ? x : emit(HloMath.CONVERT, to, x);
    }

    /** The integers that the floats are stored as. */
    public Value quantize(Value reals, QuantizedType type) {
        Value steps = perScale(HloMath.DIVIDE, convert(reals, QuantTypes.computedIn(type)), type.scales(), type.axis());
        return store(steps, type);
    }

    /** The floats that stored integers stand for. */
    public Value dequantize(Value stored, QuantizedType type) {
        boolean exact = type.storage().bytes() < Integer.BYTES || QuantTypes.isCentred(type);
        Value steps = convert(
                steps(stored, type, exact ? QuantTypes.computedIn(type) : DType.I64), QuantTypes.computedIn(type));
        return convert(perScale(HloMath.MULTIPLY, steps, type.scales(), type.axis()), type.expressed());
    }

    /** How far stored integers are from their zero point, in a wider type. */
    Value steps(Value stored, QuantizedType type, DType wide) {
        Value x = convert(stored, wide);
        return QuantTypes.isCentred(type) ? x : perScale(HloMath.SUBTRACT, x, type.zeroPoints(), type.axis());
    }

    /** The nearest stored integers, given how far they should be from the zero point. */
    Value store(Value steps, QuantizedType type) {
        Value x = QuantTypes.isCentred(type) ? steps : perScale(HloMath.ADD, steps, type.zeroPoints(), type.axis());
        if (x.dtype() != type.storage() || !QuantTypes.isFull(type))
            x = emit(HloMath.CLAMP, bound(type.min(), x.dtype()), x, bound(type.max(), x.dtype()));
        return convert(x.dtype().isFloat() ? emit(HloMath.ROUND_NEAREST_EVEN, x) : x, type.storage());
    }

    /** As a float, the highest i32 would round to a number that does not convert back. */
    private Value bound(long limit, DType dtype) {
        boolean overshoots = dtype == DType.F32 && (double) (float) limit > (double) limit;
        return constant(Tensor.scalar(dtype, overshoots ? Math.nextDown((float) limit) : (double) limit));
    }

    /** Combines each element with the one number, or with that of its index on the axis. */
    Value perScale(OpDef def, Value x, List<? extends Number> numbers, int axis) {
        boolean one = numbers.stream().distinct().count() == 1;
        double[] values = numbers.stream().mapToDouble(Number::doubleValue).toArray();
        Tensor other = one
                ? Tensor.scalar(x.dtype(), values[0])
                : Tensor.ofDoubles(x.dtype(), Shape.of(values.length), values);
        return emit(def, x, broadcast(constant(other), one ? List.of() : List.of(axis), x));
    }

    /** Repeats {@code x} to the shape of another value, of which these axes are its own. */
    public Value broadcast(Value x, List<Integer> axes, Value like) {
        if (x.shape().isStatic() && x.shape().equals(like.shape())) return x;
        ElementType element = x.element();
        if (element instanceof QuantizedType type && !QuantTypes.isPerTensor(type))
            element = QuantTypes.along(axes.get(type.axis()), type);
        Draft draft = like.shape().isStatic()
                ? builder.op(HloArray.BROADCAST_IN_DIM, x)
                : builder.op(HloArray.DYNAMIC_BROADCAST_IN_DIM, x, shapeOf(like));
        return draft.set(HloAttrs.BROADCAST_DIMENSIONS, axes)
                .type(like.tensorType().with(element))
                .build()
                .result();
    }

    private Value shapeOf(Value x) {
        List<Value> sizes = new ArrayList<>();
        for (int axis = 0; axis < x.shape().dims().length; axis++) {
            Value size = builder.op(HloArray.GET_DIMENSION_SIZE, x)
                    .set(HloAttrs.DIMENSION, (long) axis)
                    .value();
            sizes.add(builder.op(HloArray.RESHAPE, size)
                    .type(TensorType.of(DType.I32, 1))
                    .value());
        }
        return builder.op(HloArray.CONCATENATE, sizes)
                .set(HloAttrs.DIMENSION, 0L)
                .value();
    }
}
