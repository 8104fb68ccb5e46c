package dev.tenon.lowering;

import static dev.tenon.ir.DType.F32;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded chains of layers, arithmetic and layouts, so that the fusions meet in orders that nobody thought of. */
class RandomNetworksTest {
    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("tenon.seeds", 150));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void agreesWithTensorFlow(int seed) {
        Network network = new Network(seed);
        for (int i = 0; i < 10; i++) network.grow();
        Conversions.assertConverts(
                network.graph, network.last().node, network.pick(network.values.subList(1, 10)).node);
    }

    /** A value of rank 4. Its batch is 1, or unknown. */
    private record Node(GraphValue node, int height, int width, int depth) {
        int size(int axis) {
            return new int[] {1, height, width, depth}[axis];
        }
    }

    private static final class Network {
        final TestGraph graph = new TestGraph();
        final List<Node> values = new ArrayList<>();
        private final Random random;

        Network(int seed) {
            random = new Random(seed * 7919L);
            values.add(new Node(graph.input("x", F32, seed % 2 == 0 ? 1 : -1, 4, 6, 3), 4, 6, 3));
        }

        Node last() {
            return values.getLast();
        }

        <T> T pick(List<T> choices) {
            return choices.get(random.nextInt(choices.size()));
        }

        void grow() {
            Node x = random.nextInt(5) == 0 ? pick(values) : last();
            values.add(
                    switch (random.nextInt(12)) {
                        case 0 -> convolve(x);
                        case 1 -> dense(x);
                        case 2 -> transpose(x);
                        case 3 -> reshape(x);
                        case 4 -> pad(x);
                        case 5 -> join(x);
                        case 6 -> reduce(x);
                        case 7 -> like(x, graph.op(pick(List.of("Relu", "Relu6", "Neg", "Tanh")), x.node));
                        case 8 ->
                            like(
                                    x,
                                    graph.op(
                                            pick(List.of("Minimum", "Maximum")),
                                            x.node,
                                            pick(List.of(0f, 1f, -1f, 6f))));
                        default -> arithmetic(x);
                    });
        }

        private static Node like(Node x, GraphValue node) {
            return new Node(node, x.height, x.width, x.depth);
        }

        private Node convolve(Node x) {
            int taps = 1 + random.nextInt(Math.min(3, Math.min(x.height, x.width)));
            int stride = 1 + random.nextInt(2);
            boolean same = random.nextBoolean();
            boolean depthwise = random.nextBoolean();
            int filters = 1 + random.nextInt(3);
            GraphNode y = graph.op(
                            depthwise ? "DepthwiseConv2dNative" : "Conv2D",
                            x.node,
                            graph.random(taps, taps, x.depth, filters))
                    .attr("strides", List.of(1, stride, stride, 1))
                    .attr("padding", same ? "SAME" : "VALID");
            int lost = same ? 0 : taps - 1;
            return new Node(
                    y,
                    Math.ceilDiv(x.height - lost, stride),
                    Math.ceilDiv(x.width - lost, stride),
                    depthwise ? x.depth * filters : filters);
        }

        private Node dense(Node x) {
            int units = 1 + random.nextInt(4);
            GraphNode rows = graph.op("Reshape", x.node, graph.ints(-1, x.depth));
            return reshaped(graph.op("MatMul", rows, graph.random(x.depth, units)), x.height, x.width, units);
        }

        private Node reshaped(GraphValue node, int height, int width, int depth) {
            return new Node(graph.op("Reshape", node, graph.ints(-1, height, width, depth)), height, width, depth);
        }

        private List<Integer> shuffledAxes() {
            List<Integer> axes = new ArrayList<>(List.of(1, 2, 3));
            Collections.shuffle(axes, random);
            return axes;
        }

        private Node transpose(Node x) {
            List<Integer> axes = shuffledAxes();
            GraphNode y = graph.op("Transpose", x.node, graph.ints(0, axes.get(0), axes.get(1), axes.get(2)));
            return new Node(y, x.size(axes.get(0)), x.size(axes.get(1)), x.size(axes.get(2)));
        }

        private Node reshape(Node x) {
            List<Integer> axes = shuffledAxes();
            if (random.nextBoolean())
                return reshaped(x.node, x.size(axes.get(0)), x.size(axes.get(1)), x.size(axes.get(2)));
            return reshaped(x.node, x.height, 1, x.width * x.depth);
        }

        private Node pad(Node x) {
            int before = random.nextInt(2);
            Tensor amounts = Tensors.of(DType.I32, new double[] {0, 0, before, 1, before, 1, 0, 0}, 4, 2);
            return new Node(graph.op("Pad", x.node, amounts), x.height + before + 1, x.width + before + 1, x.depth);
        }

        private Node join(Node x) {
            Node other = pick(
                    values.stream().filter(each -> like(each, x.node).equals(x)).toList());
            if (random.nextInt(3) > 0)
                return like(x, graph.op(pick(List.of("AddV2", "Sub", "Maximum")), x.node, other.node));
            return new Node(graph.op("ConcatV2", List.of(x.node, other.node), 2), x.height, 2 * x.width, x.depth);
        }

        private Node reduce(Node x) {
            GraphNode y = graph.op(pick(List.of("Mean", "Max")), x.node, graph.ints(2))
                    .attr("keep_dims", random.nextBoolean());
            return reshaped(y, x.height, 1, x.depth);
        }

        private Node arithmetic(Node x) {
            long[] dims = IntStream.range(random.nextInt(5), 4)
                    .mapToLong(axis -> random.nextInt(axis + 1) == 0 ? 1 : x.size(axis))
                    .toArray();
            Tensor constant = Tensors.uniform(random.nextLong(), F32, 0.5, 1.5, dims);
            String op = pick(List.of("AddV2", "Sub", "Mul", "RealDiv"));
            boolean first = !op.equals("RealDiv") && random.nextBoolean();
            return like(x, first ? graph.op(op, constant, x.node) : graph.op(op, x.node, constant));
        }
    }
}
