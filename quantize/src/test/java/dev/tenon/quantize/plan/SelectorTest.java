package dev.tenon.quantize.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.Location;
import dev.tenon.ir.Operation;
import dev.tenon.lite.ops.TflNn;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SelectorTest {
    private static Operation conv(String name) {
        return new Operation(TflNn.CONV_2D, Location.named(name), List.of(), List.of(), Attributes.EMPTY);
    }

    @ParameterizedTest
    @CsvSource({
        "conv_2d, a, true",
        "CONV_2D, a, true",
        "tfl.conv_2d, a, true",
        "add, net/conv/add, false",
        "*/add, net/conv/add, true",
        "block_1, net/block_1/Relu, true",
        "block_1, net/block_10/Relu, false",
        "block_1*, net/block_10/Relu, true",
        "block_1/, net/block_1/Relu, true",
        "lock_1, net/block_1/Relu, false",
        "net/**/Relu, net/a/b/Relu, true",
        "a.c, abc, false",
        "stem, net/relu/Relu6;net/stem/Conv2D, true",
        "/net/a, net/a, true",
        "/net/a, net/a/b, false",
        "/a, net/a, false",
        "a\\*, ab, false"
    })
    void aPatternIsAKindOrWholePartsOfAName(String pattern, String name, boolean selected) {
        assertThat(new Selector(pattern).test(conv(name))).isEqualTo(selected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"softmax", "a*b", "a\\Eb", "/a", "a/", "a;b", "a\nb", "é (1)"})
    void anOpsOwnSelectorTakesItAndNoOtherName(String name) {
        Selector reread = new Selector(Selector.of(conv(name)).toString());

        assertThat(reread.test(conv(name))).isTrue();
        assertThat(reread.test(conv("x/" + name))).isFalse();
        assertThat(reread.test(conv("axb"))).isFalse();
    }

    @Test
    void theLastPatternDecides() {
        Recipe recipe = Recipe.of(Mode.INT8)
                .with(List.of(new Selector("head")), Mode.FLOAT)
                .with(List.of(new Selector("head/last")), Mode.INT16X8);

        assertThat(List.of(conv("stem"), conv("head/first"), conv("head/last")))
                .map(recipe::modeOf)
                .containsExactly(Mode.INT8, Mode.FLOAT, Mode.INT16X8);
    }
}
