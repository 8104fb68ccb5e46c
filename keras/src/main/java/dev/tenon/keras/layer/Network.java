package dev.tenon.keras.layer;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Shape;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.support.Texts;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.config.Variables;
import dev.tenon.keras.layer.Topology.Link;
import dev.tenon.keras.layer.Topology.Port;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One run through a model's layers. */
public final class Network {
    private final Graph graph;
    private final Topology topology;
    private final boolean training;
    private final List<Variables> variables = new ArrayList<>();
    private final Map<Link, Nest> given = new HashMap<>();
    private final Map<Integer, Nest> results = new HashMap<>();

    public Network(Graph graph, Topology topology, Variables weights, boolean training) {
        this.graph = graph;
        this.topology = topology;
        this.training = training;
        // Files count layers in this order, whatever the order of their calls.
        for (LayerSpec layer : topology.layers()) variables.add(weights.item("layers", variables.size(), layer));
    }

    /** A model that is a layer of another. */
    static Nest call(Call call) {
        call.options().ignore("layers", "dtype", "build_input_shape", "input_layers", "output_layers");
        Topology topology = new Topology(call.spec(), call.version());
        Network network = new Network(call.graph(), topology, call.variables(), call.isTraining());
        network.feedAll(call.argument(0, "inputs"), call.argument(2, "mask"));
        network.compute(topology.outputs().stream().map(Port::link).toList());
        return topology.result(network::get);
    }

    public void feed(Link link, Nest value) {
        given.put(link, value);
    }

    private void feedAll(Nest inputs, Nest masks) {
        List<Port> ports = topology.inputs();
        if (topology.isSequential() && inputs.leaves().size() > 1) {
            feed(ports.getFirst().link(), inputs);
            return;
        }
        List<Nest> values = inOrder(inputs);
        List<Nest> maskValues = inOrder(masks);
        if (values.size() != ports.size())
            throw Refusal.invalid("it has " + Texts.count(ports.size(), "input") + ", and is given " + values.size());
        for (int i = 0; i < ports.size(); i++) {
            Nest value = values.get(i);
            if (value instanceof Nest.Masked x) {
                Value mask = i < maskValues.size() && maskValues.get(i) instanceof Nest.Masked m ? m.value() : x.mask();
                Value conformed =
                        conform(x.value(), topology.layer(ports.get(i).link().node()));
                if (mask != x.mask()) graph.setMask(conformed, mask);
                value = new Nest.Masked(conformed, mask);
            } else if (!value.isNone()) {
                throw Refusal.unsupported("it is given a constant for an input");
            }
            feed(ports.get(i).link(), value); // None is for an optional input
        }
    }

    /** A dictionary may name the inputs of a model that lists them. */
    private List<Nest> inOrder(Nest values) {
        if (!(values instanceof Nest.Fields named)) return values.leaves();
        List<Nest> ordered = new ArrayList<>();
        for (Port port : topology.inputs()) {
            Nest value = named.fields().get(port.name());
            if (value == null || value.leaves().size() != 1) return values.leaves();
            ordered.add(value);
        }
        return ordered;
    }

    /** From 2.4 on, Keras casts an input to its declared type, and adds or drops a last axis of size 1. */
    private Value conform(Value x, LayerSpec input) {
        if (!Models.isInput(input) || !topology.version().isAtLeast(2, 4)) return x;
        TensorType declared = Models.inputType(input);
        Shape shape = declared.shape();
        if (x.rank() > 0 && x.rank() == shape.rank() + 1 && x.shape().dim(x.rank() - 1) == 1) x = graph.squeeze(x, -1);
        else if (x.rank() == shape.rank() - 1 && shape.dim(x.rank()) == 1) x = graph.expand(x, -1);
        return graph.cast(x, declared.dtype());
    }

    /** Calls the layers that these results need. It goes on past a layer that fails, to report the others too. */
    public void compute(List<Link> wanted) {
        Failures failures = new Failures();
        for (int node : topology.schedule(wanted, given.keySet())) {
            if (results.containsKey(node)) continue;
            LayerSpec layer = topology.layer(node);
            if (Models.isInput(layer)) throw Refusal.invalid(layer.describe() + " is not one of its inputs");
            if (!isReady(node)) {
                failures.scan(layer, graph.catalog());
                continue;
            }
            try {
                Shape recorded = RecordedShapes.ofResult(topology, node);
                Nest result = Call.run(graph, topology.version(), layer, weights(node), arguments(node), recorded);
                RecordedShapes.require(topology, node, result);
                results.put(node, result);
            } catch (Diagnostic e) {
                failures.add(e);
            }
        }
        failures.raise();
    }

    private boolean isReady(int node) {
        for (Link link : topology.needs(node))
            if (!given.containsKey(link) && !results.containsKey(link.node())) return false;
        return true;
    }

    private Variables weights(int node) {
        Variables weights = variables.get(topology.layerIndex(node));
        weights.markBuilt();
        return weights;
    }

    private Arguments arguments(int node) {
        Arguments arguments = topology.arguments(node, this::get);
        return training ? Training.passOn(arguments) : arguments;
    }

    /** A result that was fed or computed. */
    public Nest get(Link link) {
        Nest fed = given.get(link);
        if (fed != null) return fed;
        Nest result = Objects.requireNonNull(results.get(link.node()));
        if (link.tensor() == Link.ALL) return result;
        List<Nest.Masked> tensors = result.tensors();
        if (link.tensor() < tensors.size()) return tensors.get(link.tensor());
        throw Refusal.invalid(topology.layer(link.node()).describe() + " has no result " + link.tensor());
    }

    /** A run through the model that a node calls, fed with that call's arguments. */
    public Network enter(int node) {
        compute(topology.needs(node));
        Arguments arguments = arguments(node);
        Topology nested = new Topology(topology.layer(node), topology.version());
        Network inner = new Network(graph, nested, weights(node), Training.isOn(arguments, topology.version()));
        inner.feedAll(arguments.get(0, "inputs"), arguments.get(2, "mask"));
        return inner;
    }
}
