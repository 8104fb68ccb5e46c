package dev.tenon.lowering;

import static dev.tenon.ir.DType.F32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.flatbuffers.ArrayReadWriteBuf;
import com.google.flatbuffers.FlexBuffers;
import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.target.Device;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.RealTensorFlow;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;

class EscapeTest {
    private final TestGraph graph = new TestGraph();
    private final GraphNode x = graph.input("x", F32, 4, 3);
    private final GraphNode factors =
            graph.op("Svd", x).attr("compute_uv", false).named("factors");

    private Conversions.Converted convert(Escape escape, GraphValue output) {
        return Conversions.convert(Conversions.load(graph, output), TfToTflite.pipeline(Device.CPU, Set.of(escape)));
    }

    private static Operation customOp(Conversions.Converted converted) {
        return converted.module().walk().stream()
                .filter(op -> op.is(Tfl.CUSTOM))
                .findFirst()
                .orElseThrow();
    }

    private static FlexBuffers.Reference options(Operation op) {
        byte[] bytes = op.get(Tfl.CUSTOM_OPTION).toArray();
        return FlexBuffers.getRoot(new ArrayReadWriteBuf(bytes, bytes.length));
    }

    @Test
    void aRefusalNamesTheWayOut() {
        Conversions.assertRefuses(graph, "convert with --select-tf-ops", factors);
    }

    @Test
    void aKernelThatTheInterpreterHasNeedsNoFlex() {
        GraphNode spectrum =
                graph.op("AudioSpectrogram", x).attr("window_size", 2).attr("stride", 1);
        Conversions.assertRefuses(graph, "--allow-custom-ops; the standard interpreter has a kernel", spectrum);
        try (LiteRt interpreter = LiteRt.load(convert(Escape.CUSTOM, spectrum).file(), LiteRt.Kernels.BUILTIN)) {
            Map<String, Tensor> feeds = graph.randomFeeds(1);
            Tensors.assertClose(graph.run(feeds, spectrum), interpreter.run(List.copyOf(feeds.values())));
        }
    }

    @Test
    void aFlexOpHoldsANodeThatTensorFlowRunsAlike() throws IOException {
        Conversions.Converted converted = convert(Escape.FLEX, graph.op("Abs", factors));
        assertThat(converted.ops()).containsExactly("custom", "abs");
        assertThat(converted.context().warnings()).singleElement().asString().contains("FlexSvd", "Flex delegate");
        FlexBuffers.Vector options = options(customOp(converted)).asVector();
        assertThat(options.get(0).asString()).isEqualTo("Svd");
        NodeDef node = NodeDef.parseFrom(options.get(1).asBlob().getBytes()).toBuilder()
                .setInput(0, "x")
                .build();
        GraphDef both = graph.toGraphDef().toBuilder().addNode(node).build();
        List<Tensor> results = RealTensorFlow.run(both, graph.randomFeeds(1), List.of("factors", "Svd"));
        Tensors.assertClose(results.get(0), results.get(1));
    }

    @Test
    void listsOfOperandsGetTheirCount() throws IOException {
        GraphNode text = graph.input("text", DType.STRING, 2);
        GraphNode joined = graph.op("StringJoin", List.of(text, text, text)).attr("separator", ", ");
        byte[] bytes = options(customOp(convert(Escape.FLEX, joined)))
                .asVector()
                .get(1)
                .asBlob()
                .getBytes();
        NodeDef node = NodeDef.parseFrom(bytes);
        assertThat(node.getAttrOrThrow("N").getI()).isEqualTo(3);
        assertThat(node.getAttrOrThrow("separator").getS().toStringUtf8()).isEqualTo(", ");
    }

    @Test
    void theInterpreterAsksForACustomOpByItsName() {
        Conversions.Converted converted = convert(Escape.CUSTOM, factors);
        assertThat(options(customOp(converted)).asMap().get("compute_uv").isBoolean())
                .isTrue();
        assertThatThrownBy(() -> {
                    try (LiteRt interpreter = LiteRt.load(converted.file(), LiteRt.Kernels.BUILTIN)) {
                        interpreter.run(List.of(Tensors.random(1, F32, 4, 3)));
                    }
                })
                .hasMessageContaining("unresolved custom op: Svd");
    }

    @Test
    void whatHasABuiltinStaysBuiltin() {
        assertThat(convert(Escape.FLEX, graph.op("Tanh", x)).ops()).containsExactly("tanh");
    }

    @Test
    void aListOfStringsNeedsOnlyOpsThatHoldNoList() {
        GraphNode empty = graph.op("TensorListReserve", -1, 2).attr("element_dtype", DType.STRING);
        GraphNode list =
                graph.op("TensorListSetItem", empty, graph.input("i", DType.I32), graph.input("s", DType.STRING));
        GraphNode words = graph.op("TensorListStack", list, -1).attr("element_dtype", DType.STRING);

        assertThat(customOp(convert(Escape.FLEX, words)).get(Tfl.CUSTOM_CODE)).isEqualTo("FlexConcatV2");
    }

    @ParameterizedTest
    @EnumSource(Escape.class)
    void aMutableTableWouldLoseItsEntries(Escape escape) {
        GraphNode table =
                graph.op("MutableHashTableV2").attr("key_dtype", DType.I32).attr("value_dtype", F32);
        GraphNode found = graph.op("LookupTableFindV2", table, graph.input("keys", DType.I32, 2), 0f);

        assertThatThrownBy(() -> convert(escape, found))
                .isInstanceOf(Diagnostic.class)
                .hasMessageContaining("lose its saved entries");
    }
}
