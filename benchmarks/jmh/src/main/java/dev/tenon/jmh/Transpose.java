package dev.tenon.jmh;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.TflArray;
import org.openjdk.jmh.annotations.Param;

/** A matrix, attention heads and an image's layout: input, permutation. */
public class Transpose extends OneOp {
    @Param({"512x512 1x0", "1x128x12x64 0x2x1x3", "1x3x224x224 0x2x3x1"})
    public String layer = "";

    @Override
    String layer() {
        return layer;
    }

    @Override
    Draft op(Builder builder, Value input) {
        return builder.op(TflArray.TRANSPOSE, input, Tensor.ints(sizes(1)));
    }
}
