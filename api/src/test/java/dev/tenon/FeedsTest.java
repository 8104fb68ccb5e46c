package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tenon.ir.DType;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FeedsTest {
    private static final List<TensorInfo> INPUTS = List.of(
            new TensorInfo("x", TensorType.of(DType.F32, -1, 2)), new TensorInfo("n", TensorType.of(DType.I32)));
    private static final NdArray X = NdArray.ofFloats(new float[] {1, 2}, 1, 2);
    private static final NdArray N = NdArray.ofInts(new int[] {3});

    private static void assertRefused(List<TensorInfo> inputs, Map<String, NdArray> arrays, String... words) {
        assertThatExceptionOfType(TenonException.class)
                .isThrownBy(() -> Feeds.match(inputs, arrays))
                .withMessageStartingWith("error[invalid-input]")
                .withMessageContainingAll(words);
    }

    @Test
    void matchesByNameAndElseByPosition() {
        assertThat(Feeds.match(INPUTS, new TreeMap<>(Map.of("n", N, "x", X)))).containsExactly(X.tensor(), N.tensor());
        assertThat(Feeds.match(INPUTS, new TreeMap<>(Map.of("arr_0", X, "arr_1", N))))
                .containsExactly(X.tensor(), N.tensor());
    }

    @Test
    void saysWhatWasExpected() {
        String expected = "expected x: float32 ?x2, n: int32 scalar";
        assertRefused(INPUTS, Map.of("x", X, "m", N), "no input \"m\"", expected);
        assertRefused(INPUTS, Map.of("x", X), "no array for input \"n\"", expected);
        assertRefused(INPUTS, Map.of("a", X), "takes 2 arrays but got 1", expected);
        assertRefused(
                INPUTS,
                Map.of("x", NdArray.ofFloats(new float[2], 2), "n", N),
                "shape",
                "expected float32 ?x2, got float32 2");
        assertRefused(INPUTS, Map.of("x", NdArray.ofInts(new int[2], 1, 2), "n", N), "type", "got int32 1x2");
    }

    @ParameterizedTest
    @CsvSource({
        "F64, F32, 7, true",
        "F32, BF16, 7, true",
        "C128, C64, 7, true",
        "I64, I32, -7, true",
        "I64, U8, 255, true",
        "U8, I64, 255, true",
        "I64, I32, 2147483648, false",
        "I64, U64, -1, false",
        "U64, I64, -1, false",
        "U8, I8, 128, false",
        "F32, I32, 1, false",
        "U8, F32, 1, false",
        "I32, BOOL, 1, false"
    })
    void convertsFloatsAndIntegersThatFit(DType from, DType to, long value, boolean taken) {
        List<TensorInfo> inputs = List.of(new TensorInfo("x", TensorType.of(to)));
        Map<String, NdArray> arrays = Map.of("x", NdArray.of(Tensor.ofLongs(from, Shape.SCALAR, value)));
        if (taken) assertThat(Feeds.match(inputs, arrays)).containsExactly(Tensor.ofLongs(to, Shape.SCALAR, value));
        else assertRefused(inputs, arrays, "wrong type");
    }

    @Test
    void madeUpInputsFitAndFollowTheSeed() {
        for (DType dtype : DType.values()) {
            List<TensorInfo> inputs = List.of(new TensorInfo("x", TensorType.of(dtype, -1, 40)));
            Map<String, NdArray> arrays = Feeds.seeded(inputs, 1);
            assertThat(arrays).isEqualTo(Feeds.seeded(inputs, 1)).isNotEqualTo(Feeds.seeded(inputs, 2));
            assertThat(Feeds.match(inputs, arrays).getFirst().type()).isEqualTo(TensorType.of(dtype, 1, 40));
        }
    }

    @Test
    void saysHowToQuantizeRealValues() {
        QuantizedType type =
                new QuantizedType(DType.I8, -128, 127, DType.F32, List.of(0.25), List.of(5L), QuantizedType.PER_TENSOR);
        List<TensorInfo> inputs = List.of(new TensorInfo("x", new TensorType(type, Shape.of(1, 2))));
        assertRefused(inputs, Map.of("x", X), "expected int8 1x2", "round(x / 0.25) + 5");
    }
}
