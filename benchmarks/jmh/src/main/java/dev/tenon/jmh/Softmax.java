package dev.tenon.jmh;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.TflNn;
import org.openjdk.jmh.annotations.Param;

/** Over classes, attention scores and pixels. */
public class Softmax extends OneOp {
    @Param({"1x1000", "1x12x128x128", "1x128x128x21"})
    public String layer = "";

    @Override
    String layer() {
        return layer;
    }

    @Override
    Draft op(Builder builder, Value input) {
        return builder.op(TflNn.SOFTMAX, input).set(TflNn.BETA, 1f);
    }
}
