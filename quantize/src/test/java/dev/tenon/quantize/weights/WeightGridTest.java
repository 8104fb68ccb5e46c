package dev.tenon.quantize.weights;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WeightGridTest {
    @Test
    void eachChannelReachesTheHighestStep() {
        Tensor weights = Tensor.ofFloats(Shape.of(2, 3), 7, -0.5f, 0, -2.6f, 3.5f, 0);
        QuantizedType type = WeightGrid.covering(weights, 1, 4);

        assertEquals(List.of(1.0, 0.5, 1.0), type.scales());
        assertArrayEquals(
                new long[] {7, -1, 0, -3, 7, 0},
                WeightGrid.nearest(weights, type).longs());
    }

    @Test
    void weightsBeyondTheGridAreClipped() {
        QuantizedType type = WeightGrid.reaching(new float[] {127}, QuantizedType.PER_TENSOR, 8);
        Tensor weights = Tensor.ofFloats(Shape.of(4), -1e30f, -128, 300, 1e30f);

        assertArrayEquals(
                new long[] {-127, -127, 127, 127},
                WeightGrid.nearest(weights, type).longs());
    }

    @ParameterizedTest
    @ValueSource(ints = {QuantizedType.PER_TENSOR, 0, 1})
    void largeWeightsAreRoundedInBands(int axis) {
        int rows = 3001;
        int columns = 2803;
        float[] values = new float[rows * columns];
        for (int i = 0; i < values.length; i++) values[i] = (Math.floorDiv(i, columns) + 1f) * (i % columns - 1000);
        Tensor weights = Tensor.ofFloats(Shape.of(rows, columns), values);
        assertTrue(weights.isLarge());

        QuantizedType type = WeightGrid.covering(weights, axis, 8);
        byte[] steps = WeightGrid.nearest(weights, type).data().toArray(ValueLayout.JAVA_BYTE);
        for (int i = 0; i < values.length; i += 997) {
            double scale = type.scales().get(axis < 0 ? 0 : axis == 0 ? i / columns : i % columns);
            assertEquals(values[i], steps[i] * scale, 0.501 * scale);
        }
    }

    @Test
    void clippingGainsOnBellShapedWeights() {
        Random random = new Random(1);
        float[] values = new float[8 * 4096];
        for (int i = 0; i < values.length; i++) values[i] = (float) random.nextGaussian() * (1 + (i >> 12));
        Tensor weights = Tensor.ofFloats(Shape.of(8, 4096), values);
        float[] peaks = Channels.peaks(weights, 0);

        float[] limits = Clipping.limits(weights, peaks, 4);

        assertTrue(harm(weights, limits, 2) < harm(weights, peaks, 2));
        assertTrue(harm(weights, limits, 4) < harm(weights, peaks, 4) / 1.5);
    }

    @Test
    void strongWeightLosesAnEighthAtMost() {
        Random random = new Random(1);
        float[] values = new float[576];
        for (int i = 0; i < values.length; i++) values[i] = (float) random.nextGaussian();
        values[0] = 8;
        Tensor weights = Tensor.ofFloats(Shape.of(1, values.length), values);

        float limit = Clipping.limits(weights, Channels.peaks(weights, 0), 4)[0];
        assertTrue(limit >= 7, "limit " + limit);
    }

    private static double harm(Tensor weights, float[] limits, int power) {
        QuantizedType type = WeightGrid.reaching(limits, 0, 4);
        double[] steps = WeightGrid.nearest(weights, type).doubles();
        double[] exact = weights.doubles();
        int run = steps.length / limits.length;
        return IntStream.range(0, steps.length)
                .mapToDouble(i -> Math.pow(steps[i] * type.scales().get(i / run) - exact[i], power))
                .sum();
    }
}
