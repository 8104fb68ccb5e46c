package dev.tenon.jmh;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Value;
import dev.tenon.kernels.Padding;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflNn;
import org.openjdk.jmh.annotations.Param;

/** Layers of MobileNet and ResNet: images, filter, stride. */
public class Convolution extends OneOp {
    @Param({
        "1x224x224x3 32x3x3x3 2",
        "1x56x56x24 144x1x1x24 1",
        "1x7x7x960 160x1x1x960 1",
        "1x56x56x64 64x3x3x64 1",
        "1x14x14x256 256x3x3x256 1"
    })
    public String layer = "";

    @Override
    String layer() {
        return layer;
    }

    @Override
    Draft op(Builder builder, Value input) {
        int stride = (int) sizes(2)[0];
        return builder.op(TflNn.CONV_2D, input, random(sizes(1)), random(sizes(1)[0]))
                .set(TflNn.PADDING, Padding.SAME)
                .set(TflNn.STRIDE_H, stride)
                .set(TflNn.STRIDE_W, stride)
                .set(Activation.ACTIVATION, Activation.RELU6);
    }
}
