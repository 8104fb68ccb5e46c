package dev.tenon.jmh;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Value;
import dev.tenon.kernels.Padding;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflNn;
import org.openjdk.jmh.annotations.Param;

/** Layers of MobileNet and EfficientNet: images, filter, stride. */
public class Depthwise extends OneOp {
    @Param({"1x112x112x32 1x3x3x32 1", "1x112x112x96 1x3x3x96 2", "1x14x14x480 1x5x5x480 1"})
    public String layer = "";

    @Override
    String layer() {
        return layer;
    }

    @Override
    Draft op(Builder builder, Value input) {
        int stride = (int) sizes(2)[0];
        return builder.op(TflNn.DEPTHWISE_CONV_2D, input, random(sizes(1)), random(sizes(1)[3]))
                .set(TflNn.PADDING, Padding.SAME)
                .set(TflNn.STRIDE_H, stride)
                .set(TflNn.STRIDE_W, stride)
                .set(Activation.ACTIVATION, Activation.RELU6);
    }
}
