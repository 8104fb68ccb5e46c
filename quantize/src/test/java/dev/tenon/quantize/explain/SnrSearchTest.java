package dev.tenon.quantize.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.DType;
import dev.tenon.ir.Location;
import dev.tenon.ir.Operation;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.Selector;
import dev.tenon.quantize.plan.Settings;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnrSearchTest {
    private static final double[] NOISES = {1e-6, 1e-2, 1e-7, 1e-4, 1e-1, 1e-3, 1e-5};
    private static final List<Operation> OPS = IntStream.range(0, NOISES.length)
            .mapToObj(
                    i -> new Operation(TflNn.CONV_2D, Location.named("n" + i), List.of(), List.of(), Attributes.EMPTY))
            .toList();
    private static final Settings STRICT = new Settings(Recipe.of(Mode.INT8), false, DType.F32, DType.F32, true);

    /** A model whose layers' noises add up, and are 20 dB lower in any other mode but float. */
    private static ToDoubleFunction<Recipe> model(double... noises) {
        return recipe -> -10
                * Math.log10(IntStream.range(0, noises.length)
                        .mapToDouble(i -> switch (recipe.modeOf(OPS.get(i))) {
                            case FLOAT -> 0;
                            case INT8, INT4 -> noises[i];
                            default -> noises[i] / 100;
                        })
                        .sum());
    }

    private static List<String> search(Settings settings, double goal, ToDoubleFunction<Recipe> rough) {
        return new SnrSearch(settings, goal, model(NOISES), rough)
                .among(OPS.stream().map(Selector::of).toList()).entries().stream()
                        .map(entry -> entry.pattern() + "=" + entry.mode())
                        .toList();
    }

    @ParameterizedTest
    @CsvSource({"9, 0", "19, 1", "29, 2", "39, 3", "49, 4", "59, 5", "69, 6", "79, 7"})
    void justTheNoisiestLayersAreKept(double goal, int count) {
        List<String> byNoise = IntStream.of(4, 1, 5, 3, 6, 0, 2)
                .mapToObj(i -> "/n" + i + "=float")
                .toList();

        assertThat(search(Settings.of(Mode.INT8), goal, model(NOISES))).isEqualTo(byNoise.subList(0, count));
    }

    @Test
    void aLayerThatWasBlamedWronglyIsQuantizedAfterAll() {
        assertThat(search(Settings.of(Mode.INT8), 19, model(1, 1e-2, 0.5, 1e-4, 1e-1, 1e-3, 1e-5)))
                .containsExactly("/n4=float");
    }

    @Test
    void theCheapestPrecisionThatIsEnoughIsTaken() {
        assertThat(search(STRICT, 19, model(NOISES))).containsExactly("/n4=int16x8");
        assertThat(search(Settings.of(Mode.INT4), 19, model(NOISES))).containsExactly("/n4=dynamic");
        assertThat(search(Settings.of(Mode.INT4), 35, model(NOISES)))
                .containsExactly("/n4=float", "/n1=float", "/n5=float");
    }

    @Test
    void aGoalOutOfReachIsAnErrorWithTheBestThatCanBeHad() {
        assertThatThrownBy(() -> search(STRICT, 40, model(NOISES)))
                .hasMessageContainingAll("error[low-snr]", "40.0 dB", "29.5 dB");
    }
}
