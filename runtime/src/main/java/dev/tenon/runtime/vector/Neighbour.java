package dev.tenon.runtime.vector;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.runtime.gemm.LineConvolution;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The attributes that describe a convolution beside the depthwise one of a {@link DepthwiseChain}. */
record Neighbour(Attr<Tensor> filter, Attr<Tensor> bias, Attr<Integer> stride, Attr<Activation> activation) {
    static Neighbour named(String name) {
        return new Neighbour(
                Attr.plain(name + "_filter", Tensor.class),
                Attr.plain(name + "_bias", Tensor.class),
                Attr.i32(name + "_stride"),
                Attr.enumeration(name + "_activation", Activation.class));
    }

    /** Describes a convolution that {@link LineConvolution#takes}. */
    Draft describe(Operation convolution, Draft chain) {
        return chain.set(filter, Objects.requireNonNull(convolution.operand(1).constant()))
                .set(bias, Objects.requireNonNull(convolution.operand(2).constant()))
                .set(stride, convolution.get(TflNn.STRIDE_H))
                .set(activation, convolution.get(Activation.ACTIVATION));
    }

    boolean isIn(Operation chain) {
        return chain.has(filter);
    }

    /** The shape of its result, or of the images if the chain does not have it. */
    Shape slide(Inference chain, Shape images) {
        return chain.has(filter)
                ? LineConvolution.slide(images, chain.get(filter).shape(), chain.get(stride))
                : images;
    }

    @Nullable
    LineConvolution compile(Operation chain) {
        if (!isIn(chain)) return null;
        return new LineConvolution(chain.get(filter), chain.get(bias), chain.get(stride), chain.get(activation));
    }
}
