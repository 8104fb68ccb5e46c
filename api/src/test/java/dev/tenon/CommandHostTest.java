package dev.tenon;

import static dev.tenon.ir.DType.F32;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.convention.Lineage;
import dev.tenon.report.Structure;
import dev.tenon.report.Structure.Node;
import dev.tenon.report.Structure.Part;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.TestGraph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandHostTest {
    private final CommandHost host = new CommandHost();
    private final TestGraph graph = new TestGraph();

    @TempDir
    Path folder;

    /** From the node x to the node y. */
    private ConvertedModel convert(ConvertOptions options) throws IOException {
        Model model = Tenon.load(
                Files.write(folder.resolve("graph.pb"), graph.toGraphDef().toByteArray()));
        return host.watch(() -> model.convert(options.withInput("x").withOutput("y")));
    }

    private static List<Node> ops(Structure structure) {
        return structure.graphs().getFirst().nodes().stream()
                .filter(node -> node.role() == Structure.Role.OP)
                .toList();
    }

    @Test
    void anOpNamesTheNodesThatWentIntoIt() throws IOException {
        GraphNode product = graph.op("MatMul", graph.input("x", F32, 3, 5), graph.random(5, 7))
                .named("product");
        GraphNode scaled = graph.op("Mul", product, graph.random(7)).named("scale");
        GraphNode kept = graph.op("Identity", graph.op("Relu", scaled).named("relu"));
        graph.op("Tanh", kept).named("y");

        List<Node> ops = ops(host.asConverted(convert(ConvertOptions.defaults())));

        assertThat(ops).extracting(Node::kind).containsExactly("fully_connected", "tanh");
        assertThat(ops.getFirst().parts())
                .containsExactly(new Part("MatMul", "product"), new Part("Mul", "scale"), new Part("Relu", "relu"));
        assertThat(ops.getFirst().activation()).isEqualTo("relu");
        assertThat(ops.getFirst().multiplyAdds()).isEqualTo(3 * 5 * 7);
        assertThat(ops.getLast().parts()).containsExactly(new Part("Tanh", "y"));
    }

    @Test
    void anOpThatAnotherMovesPastIsNotFusedWithIt() throws IOException {
        GraphNode product = graph.op("MatMul", graph.input("x", F32, 3, 5), graph.random(5, 8))
                .named("product");
        graph.op("Relu", graph.op("Reshape", product, graph.ints(3, 2, 4)).named("split"))
                .named("y");

        assertThat(ops(host.asConverted(convert(ConvertOptions.defaults()))))
                .extracting(Node::parts)
                .containsExactly(
                        List.of(new Part("MatMul", "product"), new Part("Relu", "y")),
                        List.of(new Part("Reshape", "split")));
    }

    @Test
    void aLongChainListsOnlyItsFirstParts() throws IOException {
        GraphNode last = graph.op("MatMul", graph.input("x", F32, 3, 5), graph.random(5, 7));
        for (int i = 0; i < Lineage.MOST_PARTS + 20; i++) last = graph.op("AddV2", last, graph.random(7));
        last.named("y");

        assertThat(ops(host.asConverted(convert(ConvertOptions.defaults()))))
                .singleElement()
                .satisfies(op -> assertThat(op.parts()).hasSize(Lineage.MOST_PARTS));
    }

    @ParameterizedTest
    @CsvSource({"FLOAT16, 16", "WEIGHTS, 8", "DYNAMIC, 8", "INT4, 4"})
    void weightsCountAsStoredOnceAndForTheirLayer(Precision precision, int bits) throws IOException {
        GraphNode weights = graph.random(64, 64);
        GraphNode hidden = graph.op("Tanh", graph.op("MatMul", graph.input("x", F32, 1, 64), weights));
        graph.op("MatMul", hidden, weights).named("y");
        ConvertedModel converted = convert(ConvertOptions.defaults().withQuantization(QuantizeOptions.of(precision)));
        Path file = folder.resolve("model.tflite");
        converted.write(file);

        for (Structure structure : List.of(host.asConverted(converted), host.asRead(Tenon.load(file)))) {
            assertThat(ops(structure)).extracting(Node::bytes).containsExactly(64L * 64 * bits / 8, 0L, 0L);
        }
    }
}
