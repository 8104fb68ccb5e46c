package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.LiteRt;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the recurrent fixtures cannot show by their results: older versions, refusals and the fused LSTM. */
class KerasRecurrentTest {
    private static final float INITIAL = 0.5f;
    private static final String TIME_MAJOR = "\"time_major\": false,";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"keras2.h5", "keras3.keras"})
    void microcontrollersGetFusedLstms(String format) throws IOException {
        ConvertedModel model = Tenon.load(KerasFixtures.unpack("recurrent/lstm." + format, folder))
                .convert(ConvertOptions.defaults().withTarget(Target.MICRO));
        assertThat(model.operatorCounts())
                .containsEntry("unidirectional_sequence_lstm", 2)
                .doesNotContainKey("while");
    }

    @Test
    void oneStepFromGivenStatesNeedsNoLoop() throws IOException {
        ConvertedModel model = Tenon.load(KerasFixtures.unpack("recurrent/streaming.keras2.h5", folder))
                .convert();
        assertThat(model.operatorCounts()).containsKey("assign_variable").doesNotContainKey("while");
    }

    @Test
    void mixedPrecisionRoundsTheSameOutputs() throws IOException {
        float[] exact = aroundOneStep("2.19.0", TIME_MAJOR, TIME_MAJOR);
        float[] rounded = aroundOneStep(
                "2.19.0", "\"dtype\": \"float32\", \"return_s", "\"dtype\": \"mixed_float16\", \"return_s");
        assertThat(rounded).isNotEqualTo(exact).containsExactly(exact, within(0.002f));
    }

    @Test
    void tfKerasZeroesTheMaskedStepsOfBidirectional() throws IOException {
        float[] outputs = aroundOneStep("2.2.4-tf", TIME_MAJOR, TIME_MAJOR);
        assertThat(outputs[1]).isNotZero();
        assertThat(outputs).containsExactly(0, outputs[1], 0);
    }

    @Test
    void standaloneKerasRepeatsTheLastOutput() throws IOException {
        float[] outputs = aroundOneStep("2.2.5", TIME_MAJOR, "");
        assertThat(outputs[1]).isNotZero();
        assertThat(outputs).containsExactly(0, outputs[1], outputs[1]);
    }

    @Test
    void olderKerasShowsTheInitialState() throws IOException {
        float[] outputs = aroundOneStep("2.2.4", TIME_MAJOR, "");
        assertThat(outputs[1]).isNotEqualTo(INITIAL);
        assertThat(outputs).containsExactly(INITIAL, outputs[1], outputs[1]);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "cells | 2.19.0 | \"GRUCell\" | \"MyCell\" | does not know its cell \"MyCell\"",
                "cells | 2.1.6 | \"time_major\": false, | '' | the order of stacked cells' states",
                "distributed | 2.19.0 | \"stateful\": false | \"stateful\": true | the layer that it wraps is stateful",
                "cells | 2.19.0 | \"stateful\": false | \"stateful\": true | its batch size is not known",
                "bidirectional | 2.19.0 | \"ave\" | \"max\" | merge_mode=\"max\""
            })
    void refuses(String name, String version, String from, String to, String why) throws IOException {
        Path file = edited(name, version, from, to);
        assertThatThrownBy(() -> Tenon.load(file).convert())
                .isInstanceOf(TenonException.class)
                .hasMessageContaining(why);
    }

    /** The forward outputs for three steps, of which the first and the last are masked. */
    private float[] aroundOneStep(String version, String from, String to) throws IOException {
        Path file = folder.resolve("model.tflite");
        Tenon.load(edited("gaps", version, from, to)).convert().write(file);
        Tensor state = Tensor.ofFloats(Shape.of(1, 1), INITIAL);
        try (LiteRt interpreter = LiteRt.load(file, LiteRt.Kernels.BUILTIN)) {
            return interpreter
                    .run(List.of(Tensor.ofFloats(Shape.of(1, 3, 1), 0, 1, 0), state, state))
                    .getFirst()
                    .floats();
        }
    }

    private Path edited(String name, String version, String from, String to) throws IOException {
        Path file =
                KerasFixtures.unpack("recurrent/" + name + ".keras2.keras", Files.createTempDirectory(folder, name));
        try (FileSystem zip = FileSystems.newFileSystem(file)) {
            String config = Files.readString(zip.getPath("config.json"));
            assertThat(config).contains(from);
            Files.writeString(zip.getPath("config.json"), config.replace(from, to));
            Files.writeString(zip.getPath("metadata.json"), "{\"keras_version\": \"" + version + "\"}");
        }
        return file;
    }
}
