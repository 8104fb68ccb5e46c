package dev.tenon.lowering.raise.linear;

import static dev.tenon.ir.DType.F32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.lowering.Raisings;
import dev.tenon.stablehlo.attr.DotAxes;
import dev.tenon.stablehlo.attr.GatherAxes;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloLinear;
import dev.tenon.stablehlo.ops.HloMath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DotsTest {
    private final Assembled p = new Assembled();

    private Draft dot(Value a, Value b, int left, int right) {
        return p.op(HloLinear.DOT_GENERAL, a, b)
                .set(HloAttrs.DOT_AXES, new DotAxes(List.of(), List.of(), List.of(left), List.of(right)));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void contractsAnyAxes(int seed) {
        Random random = new Random(seed);
        for (int i = 0; i < 20; i++) {
            int batch = random.nextInt(3), summed = random.nextInt(3);
            List<Integer> left = shuffled(random, batch + summed + random.nextInt(3));
            List<Integer> right = shuffled(random, batch + summed + random.nextInt(2));
            long[] a = random.longs(left.size(), 1, 4).toArray(),
                    b = random.longs(right.size(), 1, 4).toArray();
            for (int k = 0; k < batch + summed; k++) b[right.get(k)] = a[left.get(k)];
            DotAxes axes = new DotAxes(
                    left.subList(0, batch),
                    right.subList(0, batch),
                    left.subList(batch, batch + summed),
                    right.subList(batch, batch + summed));
            DType type = i % 5 == 0 ? DType.I32 : F32;
            Value other = random.nextBoolean() ? p.weights(type, b) : p.input(type, b);
            p.give(p.op(HloLinear.DOT_GENERAL, p.input(type, a), other)
                    .set(HloAttrs.DOT_AXES, axes)
                    .value());
        }
        p.assertRaises();
    }

    static List<Integer> shuffled(Random random, int count) {
        List<Integer> axes = new ArrayList<>(IntStream.range(0, count).boxed().toList());
        Collections.shuffle(axes, random);
        return axes;
    }

    @Test
    void weightsMakeADenseLayerOnAnUnknownBatch() {
        assertThat(p.assertRaises(dot(p.input(F32, -1, 5, 4), p.weights(F32, 4, 3), 2, 0)
                                .value())
                        .ops())
                .containsExactly("fully_connected");
    }

    @Test
    void transposeAfterIsPartOfTheProduct() {
        Value product = dot(p.weights(F32, 4, 3), p.input(F32, 2, 5, 4), 0, 2).value();
        Value y = p.op(HloArray.TRANSPOSE, product)
                .set(HloAttrs.PERMUTATION, List.of(1, 2, 0))
                .value();
        assertThat(p.assertRaises(y).ops()).containsExactly("fully_connected");
    }

    @Test
    void transposeOfASharedProductStays() {
        Value product = dot(p.input(F32, 3, 4), p.input(F32, 4, 5), 1, 0).value();
        Value y = p.op(HloArray.TRANSPOSE, product)
                .set(HloAttrs.PERMUTATION, List.of(1, 0))
                .value();
        assertThat(p.assertRaises(product, y).ops()).containsExactly("batch_matmul", "transpose");
    }

    @Test
    void bytesAreMultipliedAsFloatsWhileThatIsExact() {
        Value y = dot(p.input(DType.I8, 2, 1024), p.weights(DType.I8, 1024, 3), 1, 0)
                .element(DType.I32)
                .value();
        assertThat(p.assertRaises(y).ops()).contains("fully_connected");
    }

    @Test
    void longSumsOfBytesStayInteger() {
        p.give(dot(p.input(DType.I8, 1, 1101), p.input(DType.I8, 1101, 1), 1, 0)
                .element(DType.I32)
                .value());
        Tensor large = Tensor.splat(Shape.of(1, 1101), Tensor.scalar(DType.I8, 127));
        assertThat(Raisings.assertRaises(p.text(), large, large.reshape(1101, 1))
                        .ops())
                .doesNotContain("batch_matmul");
    }

    @Test
    void multipliesEveryKindOfNumber() {
        for (DType type : List.of(DType.BOOL, DType.I8, DType.U8, DType.I16, DType.I64, DType.C64)) {
            p.give(p.op(HloLinear.DOT, p.input(type, 2, 3), p.input(type, 3)).value());
        }
        p.give(dot(p.input(DType.BF16, 2, 3), p.weights(DType.BF16, 3, 2), 1, 0)
                .element(F32)
                .value());
        p.assertRaises(p.op(HloLinear.EINSUM, p.input(F32, 2, 3), p.input(F32, 4, 3))
                .set(HloAttrs.EINSUM_CONFIG, "ab,cb->ca")
                .value());
    }

    @Test
    void doublesAreEvaluatedButNotConverted() {
        p.give(p.op(HloLinear.DOT, p.input(DType.F64, 2, 3), p.input(DType.F64, 3, 2))
                .value());
        String text = p.text();
        Raisings.assertEvaluates(text);
        Raisings.assertRefuses(text, "64-bit floats");
    }

    @Test
    void verifiesTheAxes() {
        Value a = p.input(F32, 2, 3);
        assertThatThrownBy(() -> dot(a, a, 1, 0).value()).hasMessageContaining("sizes [3] on the left, but [2]");
        assertThatThrownBy(() -> dot(a, a, 2, 0).value()).hasMessageContaining("axis 2 is listed twice, or is not in");
    }

    /** A matrix as JAX computes it when it enlarges an image, or, with {@code shift}, a different one. */
    private Value interpolation(int from, int to, double shift) {
        double[] positions = IntStream.range(0, to)
                .mapToDouble(i -> Math.clamp((i + 0.5) * from / to - 0.5 + shift, 0, from - 1))
                .toArray();
        TensorType type = TensorType.of(F32, from, to);
        Value wanted = p.op(HloArray.BROADCAST_IN_DIM, Tensor.ofDoubles(F32, Shape.of(to), positions))
                .set(HloAttrs.BROADCAST_DIMENSIONS, List.of(1))
                .type(type)
                .value();
        Value own =
                p.op(HloArray.IOTA).set(HloAttrs.IOTA_DIMENSION, 0L).type(type).value();
        Value distance =
                p.op(HloMath.ABS, p.op(HloMath.SUBTRACT, wanted, own).value()).value();
        Value weight = p.op(HloMath.SUBTRACT, Tensor.splat(type.shape(), Tensor.scalar(F32, 1)), distance)
                .value();
        return p.op(HloMath.MAXIMUM, weight, Tensor.splat(type.shape(), Tensor.scalar(F32, 0)))
                .value();
    }

    @ParameterizedTest
    @CsvSource({"4, 6, 0, true", "100, 250, 0, true", "4, 6, 0.01, false"})
    void linearInterpolationOfTwoAxesIsAResize(int from, int to, double shift, boolean isResize) {
        Value rows = dot(interpolation(from, to, shift), p.input(F32, -1, from, 3, 2), 0, 1)
                .value();
        Value both = dot(rows, interpolation(3, 7, 0), 2, 0).value();
        List<String> ops = p.assertRaises(p.op(HloArray.TRANSPOSE, both)
                        .set(HloAttrs.PERMUTATION, List.of(1, 0, 3, 2))
                        .value())
                .ops();
        if (isResize) assertThat(ops).containsExactly("resize_bilinear");
        else assertThat(ops).doesNotContain("resize_bilinear");
    }

    private Value pick(Value x, int axis, long... indices) {
        List<Integer> others =
                IntStream.range(0, 4).filter(i -> i != axis).boxed().toList();
        return p.op(HloArray.GATHER, x, Tensor.ints(indices).reshape(indices.length, 1))
                .set(
                        HloAttrs.GATHER_AXES,
                        new GatherAxes(others, List.of(axis), List.of(), List.of(), List.of(axis), 1))
                .set(HloAttrs.SLICE_SIZES, x.shape().withDim(axis, 1).dims())
                .value();
    }

    @ParameterizedTest
    @CsvSource({"1, true", "0, false"})
    void repeatedRowsAndLastAxisAreOneResize(int last, boolean repeats) {
        Value y = pick(pick(p.input(F32, 2, 3, 2, 2), 2, 0, 0, 1, 1), 3, 0, 0, 0, 1, 1, last);
        assertThat(p.assertRaises(y).fired("upsample-channels-first")).isEqualTo(repeats);
    }

    @Test
    void resizesASingleImageWithItsChannelsFirst() {
        Value columns = dot(p.input(F32, 2, 3, 4), interpolation(4, 9, 0), 2, 0).value();
        assertThat(p.assertRaises(dot(columns, interpolation(3, 5, 0), 1, 0).value())
                        .ops())
                .contains("resize_bilinear");
    }
}
