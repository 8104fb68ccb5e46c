package dev.tenon.ir;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class FoldingTest {
    private final Builder builder = new Builder(Toy.CONST, new Block(), Location.UNKNOWN);

    private static Tensor counting(long... dims) {
        Shape shape = Shape.of(dims);
        return Tensor.ofLongs(
                DType.F32, shape, LongStream.range(0, shape.size()).toArray());
    }

    @Test
    void aPureOpOnConstantsBecomesAConstant() {
        assertThat(builder.call(Toy.NEG, counting(3)).constant().floats()).containsExactly(-0f, -1, -2);
    }

    @Test
    void anOpThatReadsStateDoesNot() {
        assertThat(builder.call(Toy.NOISE, counting(3)).producer().def()).isSameAs(Toy.NOISE);
    }

    @Test
    void aResultMayOutgrowItsOperandsOnlyByTheLimit() {
        // Two rows of n floats from a row and two floats: that grows by 4n - 8 bytes.
        long n = (Folding.MAX_GROWTH + 8) / 4;
        assertThat(builder.call(Toy.ADD, counting(2, 1), counting(n)).constant())
                .isNotNull();
        assertThat(builder.call(Toy.ADD, counting(2, 1), counting(n + 1)).constant())
                .isNull();
    }

    @Test
    void aLongChainOverWeightsFoldsToTheRightValues() {
        Value value = builder.constant(counting(5000));
        for (int i = 0; i < 2000; i++) value = builder.call(Toy.ADD, value, Tensor.scalar(DType.F32, 1));
        assertThat(value.constant().floats()).startsWith(2000, 2001).endsWith(6999);
    }

    @Test
    void aWeightUsedTwiceAtEachStepIsNotComputedExponentiallyOften() {
        Value value = builder.constant(counting(5000));
        for (int i = 0; i < 60; i++) value = builder.call(Toy.ADD, value, value);
        assertThat(value.constant().floats()).startsWith(0, 0x1p60f);
    }
}
