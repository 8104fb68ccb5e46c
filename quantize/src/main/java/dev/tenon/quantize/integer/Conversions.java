package dev.tenon.quantize.integer;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflQuantization;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** Gives values in the types that their users want. Each conversion is made once, right after the value is. */
final class Conversions {
    /** Requantizing shifts up by the ratio of the steps, within 32 bits. */
    private static final double MOST_REFINEMENT = 0x1p14;

    private final Map<List<Object>, Value> made = new HashMap<>();

    Value to(ElementType wanted, Value value) {
        if (value.element().equals(wanted)) return value;
        List<Object> key = List.of(value, wanted);
        Value converted = made.get(key);
        if (converted == null) {
            converted = convert(value, wanted);
            made.put(key, converted);
        }
        return converted;
    }

    /** Stands for a constant in another type. All users that want that type share it. */
    Value constant(Value original, QuantizedType type, Supplier<Tensor> contents) {
        return made.computeIfAbsent(List.of(original, type), _ -> constant(original, contents.get()));
    }

    /** A constant with the place and the name of another. */
    static Value constant(Value original, Tensor contents) {
        return new Builder(Tfl.CONST, Objects.requireNonNull(original.producer())).constant(contents);
    }

    private Value convert(Value value, ElementType wanted) {
        if (!(wanted instanceof QuantizedType type)) return after(value, TflQuantization.DEQUANTIZE, wanted);
        Constant constant = Constant.of(value);
        if (constant != null) return constant(value, constant.roundedTo(type));
        boolean direct = !(value.element() instanceof QuantizedType from) || canRequantize(from, type);
        return after(direct ? value : to(DType.F32, value), TflQuantization.QUANTIZE, type);
    }

    private static boolean canRequantize(QuantizedType from, QuantizedType to) {
        boolean hasKernel = from.storage() == DType.I16 ? to.storage() != DType.U8 : to.storage() != DType.I16;
        return hasKernel && Types.step(from) <= MOST_REFINEMENT * Types.step(to);
    }

    /** A new op on one value. It has no name, since every name takes room in the file. */
    static Value after(Value value, OpDef def, ElementType element) {
        Operation producer = value.producer();
        Operation op = new Operation(
                def,
                Location.UNKNOWN,
                List.of(value),
                List.of(value.tensorType().with(element)),
                Attributes.EMPTY);
        return value.block()
                .insert(op, producer == null ? value.block().first() : producer.next())
                .result();
    }
}
