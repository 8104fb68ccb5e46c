package dev.tenon.stablehlo.types;

import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Region;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Questions about quantized types, and ways to make them. */
public final class QuantTypes {
    /** A product of two scales is mostly stated as a float. */
    private static final double SCALE_TOLERANCE = 1e-6;

    private QuantTypes() {}

    /** Null unless the value is a quantized tensor. */
    public static @Nullable QuantizedType of(Value value) {
        return value.type() instanceof TensorType tensor && tensor.element() instanceof QuantizedType type
                ? type
                : null;
    }

    /** For a value that is known to be quantized. */
    public static QuantizedType get(Value value) {
        return (QuantizedType) value.element();
    }

    /** Whether an operand or a result is quantized. */
    public static boolean areOn(Operation op) {
        for (int i = 0; i < op.operandCount(); i++) if (of(op.operand(i)) != null) return true;
        for (int i = 0; i < op.resultCount(); i++) if (of(op.result(i)) != null) return true;
        return false;
    }

    /** A type for f32 that uses all of its storage. */
    public static QuantizedType full(DType storage, List<Double> scales, List<Long> zeroPoints, int axis) {
        return new QuantizedType(
                storage,
                QuantizedType.lowest(storage),
                QuantizedType.highest(storage),
                DType.F32,
                scales,
                zeroPoints,
                axis);
    }

    public static QuantizedType full(DType storage, double scale, long zeroPoint) {
        return full(storage, List.of(scale), List.of(zeroPoint), QuantizedType.PER_TENSOR);
    }

    /** Like {@link #full}, with zero points of 0. */
    public static QuantizedType centred(DType storage, List<Double> scales, int axis) {
        return full(storage, scales, Collections.nCopies(scales.size(), 0L), axis);
    }

    public static QuantizedType along(int axis, QuantizedType type) {
        return new QuantizedType(
                type.storage(), type.min(), type.max(), type.expressed(), type.scales(), type.zeroPoints(), axis);
    }

    public static QuantizedType within(long min, long max, QuantizedType type) {
        return new QuantizedType(
                type.storage(), min, max, type.expressed(), type.scales(), type.zeroPoints(), type.axis());
    }

    /** The same stored elements under another element type. */
    public static Tensor as(ElementType element, Tensor stored) {
        return stored.reinterpret(stored.type().with(element));
    }

    public static boolean isPerTensor(QuantizedType type) {
        return type.axis() == QuantizedType.PER_TENSOR;
    }

    public static boolean isCentred(QuantizedType type) {
        return type.zeroPoints().stream().allMatch(zero -> zero == 0);
    }

    public static boolean isFull(QuantizedType type) {
        return type.min() == QuantizedType.lowest(type.storage())
                && type.max() == QuantizedType.highest(type.storage());
    }

    /** The scale of a type that has only one. */
    public static double scale(QuantizedType type) {
        return type.scales().getFirst();
    }

    /** Whether both types have the same scale at each element. */
    public static boolean haveSameSteps(QuantizedType a, QuantizedType b) {
        if (!isPerTensor(a) && !isPerTensor(b) && a.axis() != b.axis()) return false;
        int countA = a.scales().size(), countB = b.scales().size();
        for (int i = 0; i < Math.max(countA, countB); i++)
            if (!areClose(a.scales().get(i % countA), b.scales().get(i % countB))) return false;
        return true;
    }

    public static boolean areClose(double scale, double other) {
        return Math.abs(scale - other) <= SCALE_TOLERANCE * other;
    }

    public static DType computedIn(QuantizedType type) {
        return type.expressed() == DType.F64 ? DType.F64 : DType.F32;
    }

    /** The results of the ops in a module, and the arguments of its blocks. */
    public static List<Value> values(IrModule module) {
        List<Value> values = new ArrayList<>();
        for (Operation op : module.walk()) {
            values.addAll(op.results());
            for (Region region : op.regions()) for (Block block : region.blocks()) values.addAll(block.arguments());
        }
        return values;
    }

    /** Throws {@link InvalidOpException} unless a tensor of this shape can have the type. */
    public static void requireFit(QuantizedType type, Shape shape) {
        if (!type.expressed().isFloat()) throw new InvalidOpException("a quantized type must stand for floats");
        for (double scale : type.scales()) {
            if (!(scale > 0 && Double.isFinite(scale)))
                throw new InvalidOpException("a scale must be positive and finite, not " + scale);
        }
        for (long zero : type.zeroPoints()) {
            if (zero < QuantizedType.lowest(type.storage()) || zero > QuantizedType.highest(type.storage()))
                throw new InvalidOpException("the zero point " + zero + " is not a value of " + type.storage());
        }
        if (isPerTensor(type) || !shape.isRanked()) return;
        if (type.axis() >= shape.rank())
            throw new InvalidOpException(
                    "the scales run along axis " + type.axis() + ", which is not in shape " + shape);
        long size = shape.dim(type.axis());
        if (size != Shape.UNKNOWN && size != type.scales().size()) {
            throw new InvalidOpException("axis " + type.axis() + " has the size " + size + ", but there are "
                    + type.scales().size() + " scales");
        }
    }
}
