package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Calibration;
import dev.tenon.ConvertOptions;
import dev.tenon.NdArray;
import dev.tenon.Precision;
import dev.tenon.QuantizeOptions;
import dev.tenon.Tenon;
import dev.tenon.console.ActivityWatch;
import dev.tenon.ir.support.Progress;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ProgressLineTest {
    private final ByteArrayOutputStream screen = new ByteArrayOutputStream();
    private final ActivityWatch watch = new ActivityWatch();
    private final ProgressLine line = new ProgressLine(watch);
    private final PrintStream messages = line.around(new PrintStream(screen, true, UTF_8));

    @AfterEach
    void stopWatching() {
        watch.close();
    }

    private String news() {
        String text = screen.toString(UTF_8);
        screen.reset();
        return text;
    }

    private String drawnAt(long millis) {
        line.draw(new PrintWriter(screen, false, UTF_8), Duration.ofMillis(millis));
        return news();
    }

    @Test
    void shortWorkShowsNothing() {
        try (var _ = Progress.of("converting")) {
            assertThat(drawnAt(900)).isEmpty();
        }
        assertThat(drawnAt(2000)).isEmpty();
        line.end();
        assertThat(news()).isEmpty();
    }

    @Test
    void theLineSaysHowFarTheWorkIsAndLeavesNoTrace() {
        try (var _ = Progress.of("converting")) {
            try (var _ = Progress.of("fitting", "layer", 53)) {
                Progress.add("layer", 4);
                Progress.add("op", 100);
                assertThat(drawnAt(61_000)).isEqualTo("[1:01] converting: fitting, layer 4 of 53\r");
                assertThat(drawnAt(61_200)).as("unchanged").isEmpty();
            }
            assertThat(drawnAt(62_000)).isEqualTo("%-41s\r", "[1:02] converting");
            line.end();
            assertThat(news()).isEqualTo(" ".repeat(17) + "\r");
            assertThat(drawnAt(63_000)).isEmpty();
        }
    }

    @Test
    void bytesHaveUnitsAndATotalMayBeUnknown() {
        try (var _ = Progress.of("writing", Progress.BYTES, 3_000_000_000L)) {
            Progress.add(Progress.BYTES, 1_500_000);
            assertThat(drawnAt(1000)).isEqualTo("[0:01] writing, 1.5 MB of 3.0 GB\r");
            Progress.at("sample", 7, 0);
            assertThat(drawnAt(1000).strip()).isEqualTo("[0:01] writing, sample 7");
        }
    }

    @Test
    void theOuterWorkGivesWaySoThatTheLineCannotWrap() {
        try (var _ = Progress.of("a".repeat(60));
                var _ = Progress.of("b".repeat(60))) {
            assertThat(drawnAt(1000)).isEqualTo("[0:01] " + "b".repeat(60) + "\r");
        }
    }

    @Test
    void aMessageWipesTheLineWhichThenWaitsForSilence() {
        try (var _ = Progress.of("loading")) {
            assertThat(drawnAt(1000)).isEqualTo("[0:01] loading\r");
            messages.print("warning");
            assertThat(news()).isEqualTo(" ".repeat(14) + "\rwarning");
            assertThat(drawnAt(5000)).as("in the middle of a line").isEmpty();
            messages.print('\n');
            assertThat(drawnAt(5500)).isEqualTo("\n");
            assertThat(drawnAt(6000)).isEqualTo("[0:06] loading\r");
        }
    }

    @Test
    void aFailureOfTheStreamIsStillSeen() {
        PrintStream closed = new PrintStream(screen, true, UTF_8);
        closed.close();
        PrintStream wrapped = line.around(closed);
        wrapped.print("lost");
        assertThat(wrapped.checkError()).isTrue();
    }

    @Test
    void aConversionSaysWhatItIsDoing() {
        List<String> seen = new ArrayList<>();
        Iterable<Map<String, NdArray>> samples = () -> {
            seen.add(drawnAt(1000).strip());
            return List.of(Map.of("image", NdArray.ofFloats(new float[32 * 32 * 3], 1, 32, 32, 3)))
                    .iterator();
        };
        Tenon.load(Models.CLASSIFIER)
                .convert(ConvertOptions.defaults()
                        .withQuantization(QuantizeOptions.of(Precision.INT8).withCalibration(Calibration.of(samples))));
        assertThat(seen).contains("[0:01] converting: calibrating", "[0:01] converting: fit-weights");
        assertThat(watch.now(Units::bytes)).isEmpty();
    }

    @Test
    void theLineKeepsOutOfAFileThatIsTheTerminal() {
        assertThat(ProgressTicker.isInTheWay("convert", "m", "--output=/dev/stdout"))
                .isTrue();
        assertThat(ProgressTicker.isInTheWay("convert", "m", "-o", "/dev/null")).isFalse();
    }
}
