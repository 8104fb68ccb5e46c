package dev.tenon.lowering.emit;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.tensorflow.ops.TfMath;

/** Emits the small integer tensors that describe shapes and axes. */
public final class Indices {
    private Indices() {}

    /** Sizes or axes as i32. A constant beyond that range is clamped, which keeps the meaning of a slice's bound. */
    public static Value int32(Builder b, Value ints) {
        if (ints.dtype() == DType.I32) return ints;
        long[] known = ints.constantInts();
        if (known == null) return b.op(TfMath.CAST, ints).element(DType.I32).value();
        for (int i = 0; i < known.length; i++) known[i] = Math.clamp(known[i], -Integer.MAX_VALUE, Integer.MAX_VALUE);
        return b.constant(Tensor.ofLongs(DType.I32, ints.shape(), known));
    }
}
