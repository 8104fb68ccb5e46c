package dev.tenon.cli;

import static dev.tenon.cli.Run.tenon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tenon.ModelSession;
import dev.tenon.NdArray;
import dev.tenon.SignatureInfo;
import dev.tenon.Tenon;
import dev.tenon.TensorInfo;
import dev.tenon.ir.DType;
import dev.tenon.testkit.Generated;
import dev.tenon.testkit.TestGraph;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.MetaGraphDef;
import org.tensorflow.proto.SavedModel;
import org.tensorflow.proto.SignatureDef;

class TfliteConvertCommandTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --keras_model nowhere --keras_model {}/classifier.keras                               | classifier.keras
            --keras {}/classifier.keras --experimental_new_converter --experimental_new_q True    | classifier.keras
            --keras={}/encoder.h5 --enable_v1 --post_training_quantize --allow_custom_ops=false   | encoder.h5 --quantize dynamic
            --keras={}/encoder.h5 --enable_v1 --quantize_weights --quantize_to_float16            | encoder.h5 --quantize float16
            """)
    void writesWhatConvertDoes(String flags, String equivalent) {
        assertThat(convert(flags).succeeded()).isEmpty();
        Path expected = folder.resolve("expected.tflite");
        tenon((Object[]) ("convert -o " + expected + " " + Models.EXAMPLES + "/" + equivalent).split(" "))
                .succeeded();
        assertThat(output()).hasSameBinaryContentAs(expected);
    }

    @Test
    void aGraphKeepsTheOrderAndShapesOfTheFlags() throws IOException {
        String flags = "--graph_def_file=" + Models.save(graph(), folder) + " --output_arrays=z,y --input_array=b";
        convert(flags + ",a --input_shapes 2,4:1,4").succeeded();
        assertThat(names(written().inputs())).containsExactly("b", "a");
        assertThat(names(written().outputs())).containsExactly("z", "y");
        assertThat(written().inputs().getFirst().shape()).contains(List.of(2L, 4L));
        Files.delete(output());
        convert(flags).failed(2, "invalid-option", "which are b,a");
        assertThat(output()).doesNotExist();
    }

    @Test
    void version1SortsASavedModelsTensorsByTheirGraphNames() throws IOException {
        String model = "--saved_model_dir=" + savedModel();
        for (String more : List.of("", " --input_arrays=b,a --output_arrays=z,y")) {
            convert(model + " --enable_v1_converter" + more).succeeded();
            assertThat(names(written().inputs())).containsExactly("a", "b");
            assertThat(names(written().outputs())).containsExactly("y", "z");
        }
    }

    @Test
    void version2ConvertsEverySignatureInTensorFlowsOrder() throws IOException {
        String model = "--saved_model_d=" + savedModel();
        for (String more : List.of(" --saved_model_t serve", " --saved_model_s=serving_default,other")) {
            convert(model + more).succeeded();
            // As TensorFlow 2.19 orders these keys.
            assertThat(names(written().inputs())).containsExactly("zeta", "alpha");
            assertThat(names(written().outputs())).containsExactly("scores", "count");
            assertThat(Tenon.load(output()).inspect().signatures())
                    .extracting(SignatureInfo::key)
                    .containsExactly("other", "serving_default");
        }
    }

    /** The names are those in the file of TensorFlow 2.19, which ignores the flags of 1. */
    @ParameterizedTest
    @ValueSource(strings = {"", " --post_training_quantize"})
    void version2NamesTensorsAsTheGraphDoesAndKeepsTheSignature(String more) throws IOException {
        assertThat(convert("--saved_model_dir={}/classifier" + more).status()).isZero();
        assertThat(Files.readString(output(), StandardCharsets.ISO_8859_1))
                .contains("serving_default_image:0\0", "StatefulPartitionedCall:0\0");
        assertThat(names(written().inputs())).containsExactly("image");
        assertThat(names(written().outputs())).containsExactly("scores");
    }

    @ParameterizedTest // The zero points are those that TensorFlow 2.19 writes.
    @CsvSource({"uint8, 127.5, 128", "uint8, 126.5, 127", "uint8, 123.68, 124", "int8, -0.5, -1", "int8, 0.5, 1"})
    void aMeanBetweenTwoLevelsIsRounded(String type, double mean, int zeroPoint) throws IOException {
        Run run = convert(
                trainedGraph() + " --inference_type=%s --mean_values=%s --std_dev_values=127.5".formatted(type, mean));
        assertThat(run.err()).contains("rounded to the zero point " + zeroPoint);
        TensorInfo input = written().inputs().getFirst();
        assertThat(input.zeroPoint()).isEqualTo(zeroPoint);
        assertThat(input.scale().orElseThrow() * 127.5).isCloseTo(1, within(1e-6));
    }

    @ParameterizedTest
    @CsvSource({"QUANTIZED_UINT8, uint8, 128, 127", "uint8, uint8, 0, 255.0", "INT8, int8, -3, 20.5"})
    void meansAndDeviationsAreAnIntegerInputsZeroPointAndScale(String flag, String type, int mean, double deviation)
            throws IOException {
        convert(trainedGraph()
                        + " --inference_type=%s --mean_values %d --std_dev_values %s".formatted(flag, mean, deviation))
                .succeeded();
        TensorInfo input = written().inputs().getFirst(),
                result = written().outputs().getFirst();
        assertThat(List.of(input.elementType(), result.elementType())).containsOnly(type);
        assertThat(input.zeroPoint()).isEqualTo(mean);
        assertThat(input.scale().orElseThrow() * deviation).isCloseTo(1, within(1e-6));
        assertThat(result.scale()).hasValue(1 / 128.0);

        byte[] levels = {0, 1, 100, 127};
        NdArray given = NdArray.ofBytes(type, levels, 1, 4);
        ModelSession session = Tenon.load(output()).compile().newSession();
        byte[] found =
                session.run("serving_default", Map.of("a", given)).get("z").bytes();
        for (int i = 0; i < levels.length; i++) {
            int level = type.equals("int8") ? found[i] : Byte.toUnsignedInt(found[i]);
            assertThat((level - result.zeroPoint()) / 128.0)
                    .isCloseTo(Math.tanh((levels[i] - mean) / deviation), within(0.03));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --mean_values=256 --std_dev_values=1   | must be from 0 to 255
            --mean_values=1 --std_dev_values=0     | above 0
            --mean_values=1 --std_dev_values=NaN   | not a list of numbers
            --mean_values=1,2 --std_dev_values=1,2 | one number for each of a
            --mean_values=1 --std_dev_values=1 --default_ranges_min=0 --default_ranges_max=6 | neither makes up
            """)
    void integerInputsNeedAGrid(String flags, String words) throws IOException {
        convert(trainedGraph() + " --inference_type=UINT8 " + flags).failed(2, "invalid-option", words);
    }

    @Test
    void postTrainingQuantizationGuessesNoRange() throws IOException {
        assertThat(convert(trainedGraph() + " --post_training_quantize").status())
                .isZero();
        assertThat(Tenon.load(output()).inspect().operatorCounts()).doesNotContainKey("quantize");
    }

    @Test
    void flagsWithoutEffectAreNamed() {
        Run run = convert("--saved_model_dir={}/classifier --mean_values=128 --std_dev_values=127"
                + " --default_ranges_min -6 --default_ranges_max 6 --quantize_to_float16");
        assertThat(run.status()).isZero();
        assertThat(run.err()).contains("--mean_values has no effect", "--default_ranges_min has", "float16 has");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --inference_type=quantized_uint8     | needs --mean_values
            --inference_type=uint8 --mean 1 --std 1 | --calibration DATA --input-type uint8 --output-type uint8
            --inference_input_type=INT8          | --quantize int8 --calibration DATA --input-type int8
            --inference_type=HALF                | not one of FLOAT
            --target_ops=SELECT_TF_OPS           | --select-tf-ops
            --target_ops=TFLITE_BUILTINS_INT8    | --strict-integer
            --output_format=graphviz_dot         | no Graphviz
            --custom_opdefs=x                    | --allow-custom-ops
            --experimental_new_converter false   | leave it out
            --allow_custom_ops=maybe             | not one of FALSE, TRUE
            --post_training_quantize=false       | takes no value
            --input_arrays                       | needs a value
            --input_arrays=a --input_shapes=1:2  | same number
            --input_arrays=a --input_shapes=1,b  | should be like
            --mean_values=1                      | needs --std_dev_values
            --saved_model_tag_set=               | no tags
            --keras_model_file=m                 | give one of
            --input=x                            | could be --input_arrays or --input_shapes
            --batch_size=1                       | use --input_shapes
            stray                                | not a flag
            """)
    void whatCannotBeHonouredIsRefused(String flags, String words) {
        convert("--saved_model_dir={}/classifier " + flags).failed(2, "invalid-option", words);
        assertThat(output()).doesNotExist();
    }

    @Test
    void theReferenceIsCurrent() throws IOException {
        StringBuilder rows = new StringBuilder();
        for (TfliteConvertFlag flag : TfliteConvertFlag.values()) {
            String equivalent = flag.equivalent.isEmpty() ? "" : "`" + flag.equivalent + "`";
            rows.append("| `%s` | %s | %s |\n".formatted(flag.spelling(), flag.effect, equivalent));
        }
        String template = Files.readString(Path.of("src/test/resources/migrating.template.md"));
        Generated.assertCurrent(Path.of("../docs/migrating.md"), template.replace("{flags}\n", rows));
    }

    private Run convert(String flags) {
        return tenon(Stream.concat(
                        Stream.of("tflite_convert", "--output_file", output()),
                        Stream.of(
                                flags.replace("{}", Models.EXAMPLES.toString()).split(" ")))
                .toArray());
    }

    private Path output() {
        return folder.resolve("out.pb"); // The ending does not choose the format.
    }

    private SignatureInfo written() {
        return Tenon.load(output()).inspect().signatures().getFirst();
    }

    private static List<String> names(List<TensorInfo> tensors) {
        return tensors.stream().map(TensorInfo::name).toList();
    }

    /** y = a - b, and z = tanh(y). */
    private static GraphDef graph() {
        TestGraph graph = new TestGraph();
        graph.op("Tanh", graph.op("Sub", graph.input("a", DType.F32, -1, 4), graph.input("b", DType.F32, -1, 4)));
        GraphDef.Builder named = graph.toGraphDef().toBuilder();
        named.getNodeBuilder(2).setName("y");
        named.getNodeBuilder(3).setName("z").setInput(0, "y");
        return named.build();
    }

    /** z = tanh(a), where training rounded a. */
    private String trainedGraph() throws IOException {
        GraphDef.Builder graph = graph().toBuilder();
        graph.getNodeBuilder(2)
                .setOp("FakeQuantWithMinMaxArgs")
                .clearAttr()
                .clearInput()
                .addInput("a");
        return "--graph_def_file=" + Models.save(graph.build(), folder) + " --input_arrays=a:0 --output_arrays=z";
    }

    private Path savedModel() throws IOException {
        SignatureDef signature = SignatureDef.newBuilder()
                .putInputs("alpha", tensor("b:0"))
                .putInputs("zeta", tensor("a:0"))
                .putOutputs("count", tensor("z:0"))
                .putOutputs("scores", tensor("y:0"))
                .build();
        MetaGraphDef.Builder model = MetaGraphDef.newBuilder()
                .setGraphDef(graph())
                .putSignatureDef("other", signature)
                .putSignatureDef("serving_default", signature);
        model.getMetaInfoDefBuilder().addTags("serve");
        Path saved = Files.createDirectory(folder.resolve("saved"));
        Files.write(
                saved.resolve("saved_model.pb"),
                SavedModel.newBuilder().addMetaGraphs(model).build().toByteArray());
        return saved;
    }

    private static org.tensorflow.proto.TensorInfo tensor(String name) {
        var info = org.tensorflow.proto.TensorInfo.newBuilder().setName(name).setDtype(DataType.DT_FLOAT);
        info.getTensorShapeBuilder().setUnknownRank(true);
        return info.build();
    }
}
