package dev.tenon.quantize.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.testkit.Tensors;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IdiomsTest {
    /** A layer norm as Keras writes it. */
    private static Example layerNorm(String last) {
        return new Example("%x: tensor<8x32xf32>", """
                %axis = const dense<-1> : tensor<1xi32>
                %epsilon = const dense<0.001> : tensor<f32>
                %g = const random : tensor<32xf32>
                %b = const random : tensor<32xf32>
                %mean = tfl.mean(%x, %axis) {keep_dims = true}
                %squares = tfl.squared_difference(%x, %mean)
                %variance = tfl.mean(%squares, %axis) {keep_dims = true}
                %safe = tfl.add(%variance, %epsilon)
                %r = tfl.rsqrt(%safe)
                %k = tfl.mul(%r, %g)
                %scaled = tfl.mul(%x, %k)
                %offset = tfl.mul(%mean, %k)
                %shift = tfl.sub(%b, %offset)
                """ + last)
                .feeding(0, seed -> Tensors.uniform(seed, DType.F32, 1, 3, 8, 32));
    }

    @Test
    void aLayerNormTakesTheMeanOffFirst() {
        layerNorm("%y = tfl.add(%scaled, %shift)").assertGains("centre-first", 30, 2);
    }

    @Test
    void soDoesOneWithoutAShift() {
        layerNorm("%y = tfl.sub(%scaled, %offset)").assertGains("centre-first", 30, 2);
    }

    @Test
    void aMeanThatIsAddedIsNotTakenOff() {
        layerNorm("%y = tfl.add(%scaled, %offset)").assertLeftAlone("centre-first");
        layerNorm("%y = tfl.sub(%scaled, %shift)").assertLeftAlone("centre-first");
    }

    private static Example softplus(String one) {
        return new Example("%x: tensor<8x32xf32>", """
                %%one = const dense<%s> : tensor<f32>
                %%e = tfl.exp(%%x)
                %%sum = tfl.add(%%e, %%one)
                %%y = tfl.log(%%sum)
                """.formatted(one))
                .feeding(0, seed -> Tensors.uniform(seed, DType.F32, -8, 8, 8, 32));
    }

    @Test
    void softplusAvoidsTheExponential() {
        Example example = softplus("1.0");
        Example.Run run = example.assertFires("split-softplus");
        assertThat(run.floatOps()).isEmpty();
        assertThat(example.decibels(run)).isGreaterThan(40);
        assertThat(example.quantize("split-softplus").floatKinds()).contains("log");
    }

    @Test
    void anotherSumIsNoSoftplus() {
        softplus("2.0").assertLeftAlone("split-softplus");
    }

    /** Features whose sizes differ by up to this ratio are brought to one size, and then go through a curve. */
    private static Example standardized(double ratio, String lines) {
        double[] factors = IntStream.range(0, 16)
                .mapToDouble(c -> c == 0 ? ratio : 1 + c / 16.0)
                .toArray();
        return new Example(
                        "%x: tensor<8x16xf32>",
                        "%k = const " + Example.literal(Tensors.of(DType.F32, factors, 16)) + "\n" + lines)
                .feeding(0, seed -> {
                    double[] values = Tensors.random(seed, DType.F32, 8, 16).doubles();
                    Arrays.setAll(values, i -> i % 16 == 0 ? 0 : values[i]);
                    return Tensors.of(DType.F32, values, 8, 16);
                });
    }

    @Test
    void factorsWithAnOutlierBecomeAFilter() {
        standardized(200, "%y = tfl.mul(%x, %k)").assertGains("scale-by-depthwise", 40, 15);
    }

    @Test
    void aShiftGoesWithThem() {
        standardized(200, """
                %b = const random : tensor<16xf32>
                %p = tfl.mul(%k, %x)
                %y = tfl.add(%p, %b) {fused_activation_function = "RELU"}
                """).assertGains("scale-by-depthwise", 40, 15);
    }

    @Test
    void likeFactorsStayAProduct() {
        standardized(2, "%y = tfl.mul(%x, %k)").assertLeftAlone("scale-by-depthwise");
    }
}
