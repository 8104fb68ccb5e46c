package dev.tenon.cli;

import static dev.tenon.cli.Run.tenon;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.tenon.ir.DType;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.TestGraph;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.MetaGraphDef;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.SavedModel;
import org.tensorflow.proto.SignatureDef;
import org.tensorflow.proto.TensorInfo;

/**
 * Damage to bytes mostly stops at the parser. Here a SavedModel still parses, but has one field changed, which reaches
 * the passes and the reference loops.
 */
class FieldMutationTest {
    private static final int TRIES = 100;
    private static final int[] NUMBERS = {0, 1, -1, 2, -2, 3, 5, -7, 100};

    @TempDir
    Path folder;

    private final GraphDef graph = network().toGraphDef();

    private static TestGraph network() {
        TestGraph g = new TestGraph();
        GraphNode conv = g.op("Conv2D", g.input("x", DType.F32, -1, 4, 4, 2), g.random(3, 3, 2, 4))
                .attr("strides", List.of(1, 1, 1, 1))
                .attr("padding", "SAME");
        GraphNode pool = g.op("MaxPool", g.op("BiasAdd", conv, g.random(4)))
                .attr("ksize", List.of(1, 2, 2, 1))
                .attr("strides", List.of(1, 2, 2, 1))
                .attr("padding", "VALID");
        GraphNode rows = g.op("Reshape", g.op("Transpose", pool, g.ints(0, 3, 1, 2)), g.ints(-1, 16));
        GraphNode part = g.op("StridedSlice", rows, g.ints(0, 2), g.ints(0, 8), g.ints(1, 2))
                .attr("end_mask", 1);
        GraphNode joined = g.op("ConcatV2", List.of(part, g.op("GatherV2", rows, g.ints(1, 9), 1)), 1);
        GraphNode loop = g.op("While", List.of(0, g.op("MatMul", joined, g.random(5, 3))))
                .attr(
                        "cond",
                        g.function("cond", f -> List.of(f.op("Less", carried(f).getFirst(), 3))))
                .attr("body", g.function("body", f -> {
                    List<GraphNode> carried = carried(f);
                    return List.of(f.op("AddV2", carried.getFirst(), 1), f.op("Sin", carried.getLast()));
                }));
        g.op("Mean", g.op("Softmax", loop.output(1)), 0).named("y");
        return g;
    }

    private static List<GraphNode> carried(TestGraph function) {
        return List.of(function.input("turn", DType.I32), function.input("value", DType.F32, -1, 3));
    }

    private SavedModel savedModel() {
        SignatureDef.Builder signature = SignatureDef.newBuilder()
                .putInputs("x", TensorInfo.newBuilder().setName("x:0").build())
                .putOutputs("y", TensorInfo.newBuilder().setName("y:0").build());
        MetaGraphDef.Builder meta =
                MetaGraphDef.newBuilder().setGraphDef(graph).putSignatureDef("serving_default", signature.build());
        meta.getMetaInfoDefBuilder().addTags("serve");
        return SavedModel.newBuilder().addMetaGraphs(meta).build();
    }

    @Test
    void convertAndVerifySucceedOrGiveOneError() throws IOException {
        SavedModel original = savedModel();
        Path model = Files.createDirectory(folder.resolve("model"));
        Path file = Files.write(model.resolve("saved_model.pb"), original.toByteArray());
        Path good = folder.resolve("good.tflite");
        tenon("convert", model, "-o", good, "--verify").succeeded();
        int refused = 0;
        for (int seed = 0; seed < TRIES; seed++) {
            Files.delete(file); // An earlier run may still have it mapped.
            Files.write(file, mutate(original, new Random(seed * 1_000_003L)).toByteArray());
            Run converted = tenon("convert", model, "-o", folder.resolve("out.tflite"), "--verify");
            converted.succeededOrRefused(seed);
            assertThat(converted.err()).as("seed %d", seed).doesNotContain("error[mismatch]");
            tenon("verify", model, good).succeededOrRefused(seed);
            if (converted.status() != 0) refused++;
        }
        assertThat(refused).isBetween(1, TRIES - 1);
    }

    @Test
    void aNegativePoolIsRefused() throws IOException {
        TestGraph g = new TestGraph();
        g.op("MaxPool", g.input("x", DType.F32, 1, 4, 4, 2))
                .attr("ksize", List.of(1, -1, 2, 1))
                .attr("strides", List.of(1, 2, 2, 1))
                .attr("padding", "VALID");
        tenon("convert", Models.save(g.toGraphDef(), folder), "-o", folder.resolve("out.tflite"))
                .failed(1, "invalid-model", "must be positive");
    }

    /** Drops or changes one value. A larger part of the message is the likelier to hold it. */
    private Message mutate(Message message, Random random) {
        List<Map.Entry<FieldDescriptor, Integer>> places = new ArrayList<>();
        message.getAllFields().forEach((field, value) -> {
            List<?> items = value instanceof List<?> list ? list : List.of(value);
            for (int i = 0; i < items.size(); i++) {
                int weight = items.get(i) instanceof Message part ? 1 + part.getSerializedSize() / 16 : 1;
                places.addAll(Collections.nCopies(weight, Map.entry(field, i)));
            }
        });
        if (places.isEmpty()) return message;
        Map.Entry<FieldDescriptor, Integer> place = pick(places, random);
        FieldDescriptor field = place.getKey();
        Object value = message.getField(field);
        List<Object> items = new ArrayList<>(value instanceof List<?> list ? list : List.of(value));
        int index = place.getValue();
        if (random.nextInt(30) == 0) items.remove(index);
        else items.set(index, changed(items.get(index), random));
        Message.Builder builder = message.toBuilder().clearField(field);
        if (field.isRepeated()) items.forEach(item -> builder.addRepeatedField(field, item));
        else if (!items.isEmpty()) builder.setField(field, items.getFirst());
        return builder.buildPartial();
    }

    private Object changed(Object value, Random random) {
        int number = NUMBERS[random.nextInt(NUMBERS.length)];
        NodeDef other = pick(graph.getNodeList(), random);
        return switch (value) {
            case Message part -> mutate(part, random);
            case Integer _ -> number;
            case Long _ -> (long) number;
            case Boolean flag -> !flag;
            case String _ -> random.nextBoolean() ? other.getName() : other.getOp();
            case EnumValueDescriptor choice -> pick(choice.getType().getValues().subList(0, 20), random);
            case ByteString bytes
            when bytes.size() >= Integer.BYTES -> {
                ByteBuffer words = ByteBuffer.wrap(bytes.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
                words.putInt(random.nextInt(bytes.size() / Integer.BYTES) * Integer.BYTES, number);
                yield ByteString.copyFrom(words);
            }
            default -> value;
        };
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
