package dev.tenon.quantize.integer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.quantize.plan.Range;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A float value that is known before the model runs: a constant, or one that is dequantized. */
record Constant(Tensor stored) {
    static @Nullable Constant of(Value value) {
        Operation widening = value.producer(TflQuantization.DEQUANTIZE);
        Tensor stored = (widening == null ? value : widening.operand(0)).constant();
        return stored == null ? null : new Constant(stored);
    }

    /** How it is quantized already, if it is. */
    @Nullable
    QuantizedType given() {
        return stored.type().element() instanceof QuantizedType type ? type : null;
    }

    float[] floats() {
        float[] values = stored.floats();
        QuantizedType type = given();
        if (type == null) return values;
        int run = run(type.axis());
        for (int start = 0; start < values.length; start += run) {
            int channel = start / run % type.scales().size();
            double scale = type.scales().get(channel);
            long zero = type.zeroPoints().get(channel);
            for (int i = start; i < start + run; i++) values[i] = (float) ((values[i] - zero) * scale);
        }
        return values;
    }

    /** How many neighbouring elements have one index on an axis. */
    int run(int axis) {
        return Tensor.lengthOf(stored.shape().slice(axis + 1, stored.rank()));
    }

    /** From zero to the extremes. It is not finite if an element is not. */
    Range range() {
        float low = 0;
        float high = 0;
        for (float value : floats()) {
            if (!(value >= low)) low = Math.min(low, value);
            if (value > high) high = value;
        }
        return new Range(low, high);
    }

    /** Each element becomes its nearest step of a type that has one scale. */
    Tensor roundedTo(QuantizedType type) {
        if (type.equals(given())) return stored;
        float[] values = floats();
        double step = Types.step(type);
        long zero = Types.zero(type);
        boolean wide = type.storage() == DType.I16;
        byte[] bytes = new byte[wide ? 0 : values.length];
        short[] shorts = new short[wide ? values.length : 0];
        for (int i = 0; i < values.length; i++) {
            long rounded = zero + Math.clamp(Math.round(values[i] / step), type.min() - zero, type.max() - zero);
            if (wide) shorts[i] = (short) rounded;
            else bytes[i] = (byte) rounded;
        }
        return Tensor.of(stored.type().with(type), wide ? MemorySegment.ofArray(shorts) : MemorySegment.ofArray(bytes));
    }
}
