package dev.tenon.cli;

import dev.tenon.ir.DType;
import dev.tenon.testkit.TestGraph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.tensorflow.proto.GraphDef;

/** The models that the tests of the command line read. */
final class Models {
    static final Path EXAMPLES = Path.of("../examples");
    static final Path CLASSIFIER = EXAMPLES.resolve("classifier");

    private Models() {}

    /** A copy of the classifier that a test may damage. */
    static Path copyOfClassifier(Path folder) throws IOException {
        Path copy = folder.resolve("copy");
        try (Stream<Path> files = Files.walk(CLASSIFIER)) {
            for (Path file : files.toList()) Files.copy(file, copy.resolve(CLASSIFIER.relativize(file)));
        }
        return copy;
    }

    /** scope/y = sigmoid(hidden), where hidden = tanh(input), and the input is ?x4. */
    static GraphDef frozen(String input) {
        TestGraph graph = new TestGraph();
        graph.op("Sigmoid", graph.op("Tanh", graph.input("x", DType.F32, -1, 4)));
        GraphDef.Builder named = graph.toGraphDef().toBuilder();
        named.getNodeBuilder(0).setName(input);
        named.getNodeBuilder(1).setName("hidden").setInput(0, input);
        named.getNodeBuilder(2).setName("scope/y").setInput(0, "hidden");
        return named.build();
    }

    static Path save(GraphDef graph, Path folder) throws IOException {
        return Files.write(folder.resolve("graph.pb"), graph.toByteArray());
    }
}
