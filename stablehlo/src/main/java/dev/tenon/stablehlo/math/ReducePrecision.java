package dev.tenon.stablehlo.math;

import dev.tenon.ir.ElementType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Tensor;
import dev.tenon.stablehlo.attr.HloAttrs;
import java.util.List;

/** Rounds to a float with fewer bits, ties to even. What that cannot hold becomes infinite, or zero if subnormal. */
public enum ReducePrecision implements Elementwise {
    INSTANCE;

    @Override
    public int operandCount() {
        return 1;
    }

    @Override
    public ElementType resultElement(Inference op) {
        Kind.require(op, 0, Kind.FLOATS);
        op.require(op.get(HloAttrs.EXPONENT_BITS) >= 1, "exponent_bits must be at least 1");
        op.require(op.get(HloAttrs.MANTISSA_BITS) >= 0, "mantissa_bits must not be negative");
        return op.element(0);
    }

    @Override
    public Tensor apply(Inference op, List<Tensor> operands) {
        Tensor x = operands.getFirst();
        int mantissa = Bits.mantissa(x.dtype()), exponent = Bits.width(x.dtype()) - 1 - mantissa;
        int dropped = Math.max(mantissa - op.get(HloAttrs.MANTISSA_BITS), 0);
        int kept = Math.min(op.get(HloAttrs.EXPONENT_BITS), exponent);
        long bias = (1L << (exponent - 1)) - 1, reach = (1L << (kept - 1)) - 1;
        long magnitude = Bits.mask(x.dtype()) >>> 1, infinity = magnitude >> mantissa << mantissa;
        long[] bits = Bits.of(x);
        for (int i = 0; i < bits.length; i++) {
            long size = bits[i] & magnitude;
            if (size > infinity && dropped == mantissa) bits[i] = infinity; // without a fraction, there is no NaN
            if (size >= infinity) continue;
            if (dropped > 0) size = (size + (1L << (dropped - 1)) - 1 + ((size >> dropped) & 1)) >> dropped << dropped;
            long power = (size >> mantissa) - bias;
            if (kept < exponent) size = power > reach ? infinity : power <= -reach ? 0 : size;
            bits[i] = (bits[i] & ~magnitude) | size;
        }
        return Bits.as(x.type(), bits);
    }
}
