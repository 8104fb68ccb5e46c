package dev.tenon.ir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TensorTest {
    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"BOOL", "STRING"})
    void everyNumericTypeHoldsSmallIntegers(DType dtype) {
        Tensor tensor = Tensor.ofLongs(dtype, Shape.of(3), 0, 1, 100);
        assertThat(tensor.longs()).containsExactly(0, 1, 100);
        assertThat(tensor.floats()).containsExactly(0, 1, 100);
        assertThat(tensor).isEqualTo(Tensor.ofDoubles(dtype, Shape.of(3), 0, 1, 100));
        assertThat(tensor.data().byteSize()).isEqualTo(3L * dtype.bytes());
    }

    @ParameterizedTest
    @CsvSource({
        "I8, 200, -56", "U8, -1, 255", "I32, -2.9, -2", "BOOL, 0.5, 1", "U64, 1e19, 1e19",
        "F16, 2049, 2048", "F16, 70000, Infinity", "BF16, 257, 256", "BF16, 259, 260", "BF16, NaN, NaN"
    })
    void convertsAsACastDoes(DType dtype, double given, Double stored) {
        assertThat(Double.valueOf(Tensor.scalar(dtype, given).asDouble())).isEqualTo(stored);
    }

    @Test
    void longsKeepAllTheirBits() {
        assertThat(Tensor.ofLongs(DType.I64, Shape.SCALAR, Long.MAX_VALUE - 1).asLong())
                .isEqualTo(Long.MAX_VALUE - 1);
    }

    @Test
    void readsUnalignedData() {
        MemorySegment data =
                MemorySegment.ofArray(new byte[] {9, 1, 0, 0, 0, 2, 0, 0, 0}).asSlice(1);
        assertThat(Tensor.of(TensorType.of(DType.I32, 2), data).longs()).containsExactly(1, 2);
    }

    @Test
    void aSplatEqualsItsElementsWrittenOut() {
        Tensor splat = Tensor.splat(Shape.of(5), Tensor.ints(7));
        assertThat(splat).isEqualTo(Tensor.ints(7, 7, 7, 7, 7)).hasSameHashCodeAs(Tensor.ints(7, 7, 7, 7, 7));
        assertThat(Tensor.ints(7, 7, 8).isSplat()).isFalse();
        assertThat(Tensor.ints().isAll(0)).isFalse();
    }

    @Test
    void aHugeSplatIsNeverWrittenOut() {
        Tensor huge = Tensor.splat(Shape.of(1 << 20, 1 << 20), Tensor.scalar(DType.F32, 2));
        assertThat(huge.isAll(2)).isTrue();
        assertThat(huge.reshape(1L << 40).asDouble()).isEqualTo(2);
        assertThatThrownBy(huge::floats).hasMessageContaining("too large");
    }

    @Test
    void equalityIsByTypeAndBits() {
        assertThat(Tensor.scalar(DType.F32, 0.0)).isNotEqualTo(Tensor.scalar(DType.F32, -0.0));
        assertThat(Tensor.scalar(DType.F32, Double.NaN)).isEqualTo(Tensor.scalar(DType.F32, Double.NaN));
        assertThat(Tensor.scalar(DType.F32, 0)).isNotEqualTo(Tensor.scalar(DType.I32, 0));
        assertThat(Tensor.ints(1, 2)).isNotEqualTo(Tensor.ints(1, 2).reshape(2, 1));
    }

    @Test
    void aRecipeRunsOnlyWhenItsElementsAreRead() {
        AtomicInteger runs = new AtomicInteger();
        Tensor source = Tensor.ints(new long[1000]);
        Tensor deferred = Tensor.deferred(source.type(), List.of(), () -> {
            runs.incrementAndGet();
            return source;
        });
        assertThat(deferred.reshape(10, 100).contentKey()).isEqualTo(deferred.contentKey());
        assertThat(deferred).hasSameHashCodeAs(source);
        assertThat(runs).hasValue(0);
        assertThat(deferred.longs()).hasSize(1000);
        assertThat(runs).hasValue(1);
    }

    @Test
    void refusesElementsThatDoNotFitTheType() {
        assertThatThrownBy(() -> Tensor.ofFloats(Shape.of(3), 1, 2)).hasMessageContaining("takes 12 bytes, not 8");
        assertThatThrownBy(() -> Tensor.ofFloats(Shape.of(-1), 1)).hasMessageContaining("cannot have the type");
        assertThatThrownBy(() -> Tensor.ints(1, 2).reshape(3)).hasMessageContaining("cannot be reshaped");
        assertThatThrownBy(() -> Tensor.ints().first()).hasMessageContaining("is empty");
    }
}
