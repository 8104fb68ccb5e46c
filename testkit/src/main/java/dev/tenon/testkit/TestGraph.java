package dev.tenon.testkit;

import static java.util.stream.Collectors.toMap;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.tensorflow.TensorFlow;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.FunctionDef;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.OpDef;

/**
 * Builds a GraphDef of raw ops. Type and count attributes follow from the operands, by real TensorFlow's definitions.
 *
 * {@snippet :
 * var g = new TestGraph();
 * var x = g.input("x", F32, -1, 6, 8, 4);
 * var y = g.op("Conv2D", x, g.random(3, 3, 4, 6)).attr("strides", List.of(1, 2, 1, 1)).attr("padding", "SAME");
 * List<Tensor> expected = g.run(g.randomFeeds(1), g.op("Relu", y));
 * }
 */
public final class TestGraph {
    /** A declared input. An unknown dimension is -1. */
    public record Input(String name, DType dtype, List<Long> dims) {}

    private static final Map<String, OpDef> OPS =
            TensorFlow.registeredOpList().getOpList().stream().collect(toMap(OpDef::getName, op -> op));

    /** The GraphDef version of TensorFlow 2.18. Old versions read a scalar placeholder as one of unknown rank. */
    private static final int PRODUCER = 1994;

    private final List<GraphNode> nodes = new ArrayList<>();
    private final List<GraphNode> placeholders = new ArrayList<>();
    private final List<Input> inputs = new ArrayList<>();
    private final List<FunctionDef> library;

    public TestGraph() {
        this(new ArrayList<>());
    }

    private TestGraph(List<FunctionDef> library) {
        this.library = library;
    }

    /** Adds a placeholder or, in a function, the next argument. An unknown dimension is -1. */
    public GraphNode input(String name, DType dtype, long... dims) {
        List<Long> shape = Arrays.stream(dims).boxed().toList();
        inputs.add(new Input(name, dtype, shape));
        return input(name, TypeCodes.tensorFlow(dtype)).attr("shape", shape);
    }

    /** Adds an input of unknown rank and any type, such as a function's resource. It is not among {@link #inputs}. */
    public GraphNode input(String name, DataType type) {
        GraphNode node = op("Placeholder").named(name).attr("dtype", type);
        placeholders.add(node);
        return node;
    }

    /**
     * Adds an op. An operand is a {@link GraphValue}; a tensor, Integer, Long, Float or Boolean, which becomes a
     * constant; or a list of these where the op takes a list.
     */
    public GraphNode op(String type, Object... operands) {
        OpDef def = OPS.get(type);
        if (def == null) {
            throw new IllegalArgumentException("TensorFlow has no op " + type);
        }
        List<List<GraphValue>> values =
                Arrays.stream(operands).map(this::values).toList();
        GraphNode node = new GraphNode(type + "_" + nodes.size(), def, values);
        nodes.add(node);
        return node;
    }

    public GraphNode constant(Tensor value) {
        return op("Const").attr("dtype", value.dtype()).attr("value", value);
    }

    /** A float32 constant with values in [-1, 1), different for each node and the same in each run. */
    public GraphNode random(long... dims) {
        return constant(Tensors.random(-1L - nodes.size(), DType.F32, dims));
    }

    public GraphNode ints(int... values) {
        return constant(
                Tensors.of(DType.I32, Arrays.stream(values).asDoubleStream().toArray(), values.length));
    }

    public GraphNode scalar(float value) {
        return constant(Tensors.of(DType.F32, new double[] {value}));
    }

    public GraphNode scalar(int value) {
        return constant(Tensors.of(DType.I32, new double[] {value}));
    }

    /**
     * Adds a function to the library. The body declares its arguments with {@code input} and returns its results. Its
     * stateful ops always run, in the order that their control inputs give.
     */
    public TestFunction function(String name, Function<TestGraph, List<? extends GraphValue>> body) {
        TestGraph graph = new TestGraph(library);
        FunctionDef function = graph.toFunctionDef(name, body.apply(graph));
        library.add(function);
        return new TestFunction(function);
    }

    public List<Input> inputs() {
        return List.copyOf(inputs);
    }

    /** Random values for the inputs, in their order. Every unknown dimension is 2. */
    public Map<String, Tensor> randomFeeds(long seed) {
        Map<String, Tensor> feeds = new LinkedHashMap<>();
        for (Input input : inputs) {
            long[] dims =
                    input.dims().stream().mapToLong(size -> size < 0 ? 2 : size).toArray();
            feeds.put(input.name(), Tensors.random(seed * 1000 + feeds.size(), input.dtype(), dims));
        }
        return feeds;
    }

    /** Runs the graph in real TensorFlow. */
    public List<Tensor> run(Map<String, Tensor> feeds, GraphValue... fetches) {
        return RealTensorFlow.run(
                toGraphDef(),
                feeds,
                Arrays.stream(fetches).map(GraphValue::name).toList());
    }

    public GraphDef toGraphDef() {
        nodes.forEach(GraphNode::resolve);
        GraphDef.Builder graph = GraphDef.newBuilder();
        graph.getVersionsBuilder().setProducer(PRODUCER);
        graph.getLibraryBuilder().addAllFunction(library);
        nodes.forEach(node -> graph.addNode(node.toNodeDef(GraphValue::name)));
        return graph.build();
    }

    private FunctionDef toFunctionDef(String name, List<? extends GraphValue> results) {
        nodes.forEach(GraphNode::resolve);
        FunctionDef.Builder function = FunctionDef.newBuilder();
        OpDef.Builder signature = OpDef.newBuilder().setName(name);
        for (GraphNode node : nodes) {
            if (placeholders.contains(node)) {
                signature.addInputArg(argument(node.name(), node));
                continue;
            }
            function.addNodeDef(node.toNodeDef(this::nameInFunction));
            if (node.isStateful()) {
                signature.setIsStateful(true).addControlOutput(node.name());
                function.putControlRet(node.name(), node.name());
            }
        }
        for (GraphValue result : results) {
            String output = "output_" + signature.getOutputArgCount();
            signature.addOutputArg(argument(output, result));
            function.putRet(output, nameInFunction(result));
        }
        return function.setSignature(signature).build();
    }

    private static OpDef.ArgDef argument(String name, GraphValue value) {
        return OpDef.ArgDef.newBuilder()
                .setName(name)
                .setType(value.node().type(value.index()))
                .build();
    }

    private String nameInFunction(GraphValue value) {
        return placeholders.contains(value.node()) ? value.name() : value.node().nameInFunction(value.index());
    }

    private List<GraphValue> values(Object operand) {
        return operand instanceof List<?> list ? list.stream().map(this::value).toList() : List.of(value(operand));
    }

    private GraphValue value(Object operand) {
        return switch (operand) {
            case GraphValue value -> value;
            case Tensor tensor -> constant(tensor);
            case Integer value -> scalar(value.intValue());
            case Float value -> scalar(value.floatValue());
            case Long value -> constant(Tensors.of(DType.I64, new double[] {value.doubleValue()}));
            case Boolean value -> constant(Tensors.of(DType.BOOL, new double[] {value ? 1 : 0}));
            default -> throw new IllegalArgumentException("not an operand: " + operand);
        };
    }
}
