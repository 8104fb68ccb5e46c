package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.List;
import org.junit.jupiter.api.Test;

class NdArrayTest {
    @Test
    void sharesNoArrayWithItsCaller() {
        float[] values = {1, 2};
        NdArray numbers = NdArray.ofFloats(values, 2);
        values[0] = 9;
        numbers.floats()[1] = 9;
        assertThat(numbers.floats()).containsExactly(1, 2);

        byte[] text = {'a'};
        NdArray strings = NdArray.ofByteStrings(List.of(text));
        text[0] = 'b';
        strings.byteStrings().getFirst()[0] = 'c';
        assertThat(strings.strings()).containsExactly("a");
    }

    @Test
    void refusesAShapeThatDoesNotFit() {
        for (long[] shape : new long[][] {{}, {3}, {-1, -2}, {1L << 32, 1L << 32}}) {
            assertThatIllegalArgumentException().isThrownBy(() -> NdArray.ofInts(new int[2], shape));
        }
        assertThatIllegalArgumentException().isThrownBy(() -> NdArray.ofBytes("int16", new byte[3], 1));
        assertThatIllegalArgumentException().isThrownBy(() -> NdArray.ofBytes("string", new byte[1]));
    }

    @Test
    void givesElementsOnlyAsWhatTheyAre() {
        NdArray flags = NdArray.ofBooleans(new boolean[] {true, false}, 2, 1);
        assertThat(flags).hasToString("bool 2x1");
        assertThat(flags.bytes()).containsExactly(1, 0);
        assertThatIllegalStateException().isThrownBy(flags::strings);
        assertThatIllegalStateException().isThrownBy(NdArray.ofFloats(new float[1])::longs);
        assertThatIllegalStateException().isThrownBy(NdArray.ofStrings(List.of("a"))::floats);
    }
}
