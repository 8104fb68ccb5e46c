package dev.tenon.testkit;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;
import org.tensorflow.proto.OpDef.ArgDef;

/** A node of a {@link TestGraph}. Attributes that have their default are left out, as in a SavedModel. */
public final class GraphNode implements GraphValue {
    private record Output(GraphNode node, int index) implements GraphValue {}

    /** An output's type, and its name within a function, as in {@code values:0}. */
    private record Result(DataType type, String name) {}

    private final OpDef def;
    private final List<List<GraphValue>> operands;
    private final List<GraphNode> controls = new ArrayList<>();
    private final Map<String, AttrValue> attrs = new TreeMap<>();
    private final List<TestFunction> callees = new ArrayList<>();
    private List<Result> results = List.of();
    private String name;

    GraphNode(String name, OpDef def, List<List<GraphValue>> operands) {
        if (operands.size() != def.getInputArgCount()) {
            List<String> wanted =
                    def.getInputArgList().stream().map(ArgDef::getName).toList();
            throw new IllegalArgumentException(def.getName() + " takes " + wanted + ", but got " + operands.size());
        }
        this.name = name;
        this.def = def;
        this.operands = operands;
    }

    @Override
    public GraphNode node() {
        return this;
    }

    @Override
    public int index() {
        return 0;
    }

    @Override
    public String name() {
        return name;
    }

    public GraphNode named(String name) {
        this.name = name;
        return this;
    }

    public GraphValue output(int index) {
        return new Output(this, index);
    }

    /** Adds control inputs. */
    public GraphNode after(GraphNode... nodes) {
        controls.addAll(List.of(nodes));
        return this;
    }

    /**
     * Sets an attribute to a number, boolean, string, element type, {@link DataType}, tensor, {@link TestFunction} or
     * {@link AttrValue}, or to a list of these. A shape is a list of numbers.
     */
    public GraphNode attr(String key, Object value) {
        attrs.put(
                key,
                value instanceof AttrValue raw
                        ? raw
                        : AttrValues.of(declared(key).getType(), value));
        for (Object element : value instanceof List<?> list ? list : List.of(value)) {
            if (element instanceof TestFunction function) {
                callees.add(function);
            }
        }
        return this;
    }

    boolean isStateful() {
        return def.getIsStateful();
    }

    DataType type(int output) {
        return result(output).type();
    }

    String nameInFunction(int output) {
        return name + ":" + result(output).name();
    }

    /** Derives the remaining attributes and the output types. The operands' nodes must have been resolved. */
    void resolve() {
        for (int i = 0; i < operands.size(); i++) {
            ArgDef arg = def.getInputArg(i);
            List<DataType> types = operands.get(i).stream()
                    .map(value -> value.node().type(value.index()))
                    .toList();
            derive(arg.getNumberAttr(), types.size());
            derive(arg.getTypeListAttr(), types);
            if (!types.isEmpty()) {
                derive(arg.getTypeAttr(), types.getFirst());
            }
        }
        results = new ArrayList<>();
        for (ArgDef arg : def.getOutputArgList()) {
            if (!callees.isEmpty()) {
                derive(arg.getTypeListAttr(), callees.getLast().resultTypes());
            }
            List<DataType> types = types(arg);
            for (int i = 0; i < types.size(); i++) {
                results.add(new Result(types.get(i), arg.getName() + ":" + i));
            }
        }
    }

    NodeDef toNodeDef(Function<GraphValue, String> naming) {
        NodeDef.Builder node =
                NodeDef.newBuilder().setName(name).setOp(def.getName()).putAllAttr(attrs);
        operands.forEach(values -> values.forEach(value -> node.addInput(naming.apply(value))));
        controls.forEach(control -> node.addInput("^" + control.name));
        return node.build();
    }

    private void derive(String key, Object value) {
        if (!key.isEmpty() && !attrs.containsKey(key)) {
            attr(key, value);
        }
    }

    private List<DataType> types(ArgDef arg) {
        if (!arg.getTypeListAttr().isEmpty()) {
            return valueOf(arg.getTypeListAttr()).getList().getTypeList();
        }
        DataType type = arg.getTypeAttr().isEmpty()
                ? arg.getType()
                : valueOf(arg.getTypeAttr()).getType();
        long count =
                arg.getNumberAttr().isEmpty() ? 1 : valueOf(arg.getNumberAttr()).getI();
        return Collections.nCopies((int) count, type);
    }

    private AttrValue valueOf(String key) {
        if (!attrs.containsKey(key) && !declared(key).hasDefaultValue()) {
            throw new IllegalStateException(name + " needs the attribute " + key);
        }
        return attrs.getOrDefault(key, declared(key).getDefaultValue());
    }

    private OpDef.AttrDef declared(String key) {
        return def.getAttrList().stream()
                .filter(attr -> attr.getName().equals(key))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(def.getName() + " has no attribute " + key));
    }

    private Result result(int output) {
        if (output >= results.size()) {
            throw new IllegalArgumentException(name + " has no output " + output + " in this graph");
        }
        return results.get(output);
    }
}
