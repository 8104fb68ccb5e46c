package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.convention.Signature;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.quantize.calibrate.Sample;
import dev.tenon.quantize.calibrate.Statistics;
import dev.tenon.quantize.plan.Range;
import dev.tenon.testkit.Rules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CalibrationTest {
    private static final Rules RULES = new Rules(List.of(Tfl.DIALECT), Tfl.CONST);

    @TempDir
    Path folder;

    /** Each signature is written as {@code key name:2x3 name:?}, and gives its float inputs back. */
    static IrModule model(String... signatures) {
        IrModule module = IrModule.create();
        for (String signature : signatures) {
            List<String> words = List.of(signature.split(" ")),
                    names = new ArrayList<>(),
                    arguments = new ArrayList<>();
            for (String input : words.subList(1, words.size())) {
                names.add(input.substring(0, input.indexOf(':')));
                arguments.add("%" + input.replace(":", ": tensor<") + (input.endsWith(":") ? "f32>" : "xf32>"));
            }
            String text = "func.func @%s(%s) {\nreturn %%%s\n}"
                    .formatted(words.getFirst(), String.join(", ", arguments), names.getFirst());
            Operation function = module.body()
                    .append(RULES.parse(text).entryPoints().getFirst().op().copy(new HashMap<>()));
            new Signature(words.getFirst(), names, List.of("y")).attachTo(new Func(function));
        }
        return module;
    }

    static List<Sample> samples(Calibration calibration, String... signatures) {
        try (CalibrationData data = calibration.dataFor(model(signatures))) {
            List<Sample> samples = new ArrayList<>();
            for (Sample sample : data.samples()) {
                sample.inputs().forEach(Tensor::floats);
                samples.add(sample);
            }
            return samples;
        }
    }

    static void assertRefused(Calibration calibration, String signature, String code, String... words) {
        assertThatExceptionOfType(TenonException.class)
                .isThrownBy(() -> samples(calibration, signature.split("; ")))
                .withMessageContainingAll(words)
                .extracting(TenonException::code)
                .isEqualTo(code);
    }

    /** Such as {@code f 1x2 [0, 1]}. */
    private static List<String> calls(Calibration calibration, String... signatures) {
        return samples(calibration, signatures).stream()
                .map(sample -> sample.signature()
                        + sample.inputs().stream()
                                .map(x -> " "
                                        + (x.rank() == 0 ? "scalar" : x.shape().spelling()) + " "
                                        + Arrays.toString(x.floats()).replace(".0", ""))
                                .collect(Collectors.joining()))
                .toList();
    }

    private static NdArray counting(int from, long... shape) {
        float[] values = new float[(int) Shape.of(shape).size()];
        for (int i = 0; i < values.length; i++) values[i] = (float) (from + i);
        return NdArray.ofFloats(values, shape);
    }

    private Calibration saved(String name, Map<String, NdArray> arrays) {
        NumpyFiles.write(folder.resolve(name), arrays);
        return Calibration.of(folder.resolve(name));
    }

    private Calibration saved(NdArray x) {
        return saved("data.npz", Map.of("x", x));
    }

    @Test
    void samplesMayComeWithOrWithoutTheBatchAxis() {
        for (String signature : List.of("f x:1x2", "f x:?x2", "f x:?x?")) {
            assertThat(calls(saved(counting(0, 2, 2)), signature)).containsExactly("f 1x2 [0, 1]", "f 1x2 [2, 3]");
            assertThat(calls(saved(counting(0, 2, 1, 2)), signature)).containsExactly("f 1x2 [0, 1]", "f 1x2 [2, 3]");
            assertThat(calls(saved(counting(0, 2)), signature)).containsExactly("f 1x2 [0, 1]");
        }
    }

    @Test
    void aFixedBatchIsFilledAcrossFilesAndThenByRepeating() {
        saved("part9.npy", Map.of("", counting(0, 2, 1)));
        saved("part10.npz", Map.of("arr_0", counting(2, 3, 1)));
        assertThat(calls(Calibration.of(folder), "f x:3x1")).containsExactly("f 3x1 [0, 1, 2]", "f 3x1 [3, 4, 3]");
    }

    @Test
    void inputsMayDifferInTheirFirstAxis() {
        Calibration data = saved("data.npz", Map.of("t", counting(7, 2), "x", counting(0, 4, 1)));
        assertThat(calls(data, "f x:2x1 t:")).containsExactly("f 2x1 [0, 1] scalar [7]", "f 2x1 [2, 3] scalar [8]");
    }

    @Test
    void eachInputMayHaveAFileOfItsOwn() {
        Calibration data = saved("b.npy", Map.of("", counting(5, 2))).and(saved("a.npy", Map.of("", counting(0, 2))));
        assertThat(calls(data, "f a:1 b:1")).containsExactly("f 1 [0] 1 [5]", "f 1 [1] 1 [6]");
        assertThat(calls(Calibration.of(folder), "f a:1 b:1")).isEqualTo(calls(data, "f a:1 b:1"));
    }

    @Test
    void dataGoesToTheSignatureThatItNamesOrFits() {
        Calibration byName = saved("1.npz", Map.of("b", counting(0, 1))),
                byShape = saved("2.npy", Map.of("", counting(1, 1, 2)));
        assertThat(calls(byName.withSignature("f").and(byName).and(byShape), "f a:1", "g b:1", "h c:1x2"))
                .containsExactly("f 1 [0]", "g 1 [0]", "h 1x2 [1, 2]");
        assertRefused(
                byName, "f a:1; g b:1", "invalid-input", "no calibration data for signature \"f\"", "a: float32 1");
        assertRefused(
                byName, "f a:1x2; g b:1x3", "invalid-input", "1.npz\" fits no signature", "\"g\" takes b: float32 1x3");
        assertRefused(byName.withSignature("h"), "f a:1", "unknown-signature", "\"h\"", "choose from \"f\"");
    }

    @Test
    void anIterableGivesWholeCallsOfAnySize() {
        Calibration data = Calibration.of(List.of(Map.of("x", counting(0, 3)), Map.of("x", counting(0, 2, 1))));
        assertThat(calls(data, "f x:?")).containsExactly("f 3 [0, 1, 2]", "f 1 [0]", "f 1 [1]");
    }

    @Test
    void samplesAreDrawnOnlyAsTheyAreNeeded() {
        Iterable<Map<String, NdArray>> endless = () -> Stream.iterate(0, i -> i + 1)
                .map(i -> Map.of("x", counting(i, 1)))
                .iterator();
        try (CalibrationData data = Calibration.of(endless).dataFor(model("f x:1"))) {
            Iterator<Sample> samples = data.samples().iterator();
            samples.next();
            assertThat(samples.next().inputs().getFirst().floats()).containsExactly(1);
        }
    }

    @Test
    void anIterableThatCannotStartAgainIsRefused() {
        Iterator<Map<String, NdArray>> once =
                List.of(Map.of("x", counting(0, 1))).iterator();
        try (CalibrationData data = Calibration.of(() -> once).dataFor(model("f x:1"))) {
            assertThat(data.samples().iterator().hasNext()).isTrue();
            assertThatExceptionOfType(TenonException.class)
                    .isThrownBy(() -> data.samples().iterator().hasNext())
                    .withMessageContaining("only once");
        }
    }

    @Test
    void missingAndEmptyDataAreRefused() throws IOException {
        assertRefused(Calibration.of(folder.resolve("none")), "f x:1", "missing-file", "no calibration data at");
        assertRefused(Calibration.of(folder), "f x:1", "invalid-input", "has no samples", "it is empty");
        Path notes = Files.writeString(folder.resolve("notes.txt"), "text");
        assertRefused(Calibration.of(folder), "f x:1", "invalid-input", "it has only \"notes.txt\"");
        assertRefused(Calibration.of(notes), "f x:1", "unknown-format", "notes.txt");
        assertRefused(saved(counting(0, 0, 2)), "f x:1x2", "invalid-input", "data.npz\" has no samples");
        assertRefused(Calibration.of(List.of()), "f x:1", "invalid-input", "has no samples");
    }

    @Test
    void wrongDataIsToldWhatWasExpected() {
        assertRefused(
                saved(counting(0, 5, 3)),
                "f x:1x2",
                "invalid-input",
                "data.npz",
                "expected Nx2 for N samples, got float32 5x3");
        assertRefused(saved(NdArray.ofInts(new int[2], 2)), "f x:1", "invalid-input", "expected float32, got int32");
        assertRefused(
                saved(NdArray.ofFloats(new float[] {0, 1, Float.NaN}, 3)),
                "f x:1",
                "invalid-input",
                "sample 2 of",
                "is given NaN");
        assertRefused(saved(counting(0, 5, 2)), "f x:8x2", "invalid-input", "expected x: float32 8x2", "only 5");
        Calibration two = saved("two.npz", Map.of("x", counting(0, 2), "labels", counting(0, 3)));
        assertRefused(two, "f x:1", "invalid-input", "expected x: float32 1; got", "\"labels\"");
        assertRefused(two, "f x:1 labels:1", "invalid-input", "2 for \"x\", 3 for \"labels\"");
        assertRefused(two.withNormalization(List.of(1.0), List.of(2.0)), "f x:1", "invalid-option", "no images");
    }

    @Test
    void aTruncatedFileIsRefused() throws IOException {
        Calibration data = saved("data.npy", Map.of("", counting(0, 4)));
        byte[] bytes = Files.readAllBytes(folder.resolve("data.npy"));
        Files.write(folder.resolve("data.npy"), Arrays.copyOf(bytes, bytes.length - 1));
        assertRefused(data, "f x:1", "corrupt-file", "1 byte early");
    }

    @Test
    void savedStatisticsMergeWithEachOtherAndWithSamples() throws IOException {
        IrModule module = model("f x:1");
        Path first = folder.resolve("1.stats"), second = folder.resolve("2.stats");
        statistics(saved(counting(-3, 2)).withStatisticsSavedTo(first), module);
        statistics(saved(counting(0, 2)).and(Calibration.of(first)).withStatisticsSavedTo(second), module);
        Value x = module.entryPoints().getFirst().arguments().getFirst();
        assertThat(statistics(Calibration.of(second), module).extremes(x)).isEqualTo(new Range(-3, 1));

        byte[] bytes = Files.readAllBytes(first);
        bytes[bytes.length - 6] ^= 1;
        Files.write(first, bytes);
        assertThatExceptionOfType(TenonException.class)
                .isThrownBy(() -> statistics(Calibration.of(first), module))
                .withMessageContaining("is corrupt");
    }

    private static Statistics statistics(Calibration calibration, IrModule module) {
        try (CalibrationData data = calibration.dataFor(module)) {
            return data.statistics(module);
        }
    }
}
