package dev.tenon.jmh;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.TflNn;
import org.openjdk.jmh.annotations.Param;

/** A classifier's head and a transformer's layers: rows, weights. */
public class Dense extends OneOp {
    @Param({"1x1280 1000x1280", "128x256 1024x256", "128x768 768x768"})
    public String layer = "";

    @Override
    String layer() {
        return layer;
    }

    @Override
    Draft op(Builder builder, Value input) {
        return builder.op(TflNn.FULLY_CONNECTED, input, random(sizes(1)), random(sizes(1)[0]));
    }
}
