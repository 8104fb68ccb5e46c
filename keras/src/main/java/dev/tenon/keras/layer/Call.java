package dev.tenon.keras.layer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Location;
import dev.tenon.ir.Shape;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.support.Texts;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Options;
import dev.tenon.keras.config.Policy;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.config.Variables;
import dev.tenon.keras.config.Version;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One call of one layer: its options, arguments and weights, and the graph that it adds to. */
public final class Call {
    private final Graph graph;
    private final Version version;
    private final LayerSpec spec;
    private final Options options;
    private final Policy policy;
    private final Variables variables;
    private final Arguments arguments;
    private final Shape recorded;
    private final boolean casts;
    private final Set<String> readArguments = new HashSet<>(Set.of("training", "mask", "name"));

    private Call(
            Graph graph,
            Version version,
            LayerSpec spec,
            Variables variables,
            Arguments arguments,
            Shape recorded,
            boolean casts) {
        this.graph = graph;
        this.version = version;
        this.spec = spec;
        this.options = new Options(spec.config());
        this.policy = casts ? Policy.of(options.get("dtype")) : Policy.FLOAT32;
        this.variables = variables;
        this.arguments = arguments;
        this.recorded = recorded;
        this.casts = casts;
    }

    /** Adds a layer's ops to the graph, under its name. */
    static Nest run(
            Graph graph, Version version, LayerSpec spec, Variables variables, Arguments arguments, Shape recorded) {
        Location outer = graph.location();
        try {
            Layer layer = graph.catalog().find(spec);
            if (layer == null) throw graph.catalog().whyNot(spec);
            if (Training.isOn(arguments, version)) Training.requireNoEffect(spec, version);
            graph.setLocation(Location.named(spec.name()));
            variables.markBuilt();
            Call call = new Call(graph, version, spec, variables, arguments, recorded, layer.casts());
            Nest result = layer.body().apply(call);
            call.requireAllRead();
            return result;
        } catch (Refusal e) {
            throw Failures.of(spec, e);
        } catch (InvalidOpException e) {
            throw Failures.of(spec, Refusal.invalid(String.valueOf(e.getMessage())));
        } catch (Diagnostic e) {
            throw Failures.within(spec, e);
        } finally {
            graph.setLocation(outer);
        }
    }

    private void requireAllRead() {
        options.requireAllRead();
        arguments.named().forEach((name, value) -> {
            if (!readArguments.contains(name) && !value.isNone())
                throw Refusal.unsupported("Tenon does not know its argument " + Texts.quote(name));
        });
    }

    /** Calls a layer inside this one, whose weights are a part of {@link #variables}. */
    public Nest invoke(LayerSpec part, Variables weights, Arguments given) {
        return run(graph, version, part, weights, isTraining() ? Training.passOn(given) : given, Shape.UNRANKED);
    }

    boolean isTraining() {
        return Training.isOn(arguments, version);
    }

    public Graph graph() {
        return graph;
    }

    public Version version() {
        return version;
    }

    public LayerSpec spec() {
        return spec;
    }

    public Policy policy() {
        return policy;
    }

    public Variables variables() {
        return variables;
    }

    /** The shape of the result as the file records it; it has no rank if the file does not. */
    Shape recordedShape() {
        return recorded;
    }

    public Json option(String name) {
        return options.get(name);
    }

    public Options options() {
        return options;
    }

    /** An argument, whether it was given by position or by name; None if it was not. Position -1 is for neither. */
    public Nest argument(int position, String name) {
        readArguments.add(name);
        Nest given = arguments.get(position, name).map(graph::withCurrentMask);
        return casts ? given.map(this::autocast) : given;
    }

    private Nest.Masked autocast(Nest.Masked x) {
        if (!x.value().dtype().isFloat() || !policy.compute().isFloat()) return x;
        return new Nest.Masked(graph.cast(x.value(), policy.compute()), x.mask());
    }

    /** The tensors of the first argument. */
    public List<Nest.Masked> inputs() {
        return argument(0, "inputs").tensors();
    }

    /** The first argument, which is one tensor. */
    public Value input() {
        return argument(0, "inputs").tensor().value();
    }

    /** The mask that the call names, or else the one that came with the first input. */
    public @Nullable Value mask() {
        List<Nest.Masked> named = argument(-1, "mask").tensors();
        if (!named.isEmpty()) return named.getFirst().value();
        List<Nest.Masked> inputs = inputs();
        return inputs.isEmpty() ? null : inputs.getFirst().mask();
    }

    /** A trainable weight, in the type that the layer computes in. */
    public Value weight(String name, long... dims) {
        return weight(variables, name, dims);
    }

    /** The same, of a part that the file does not describe. */
    public Value weight(Variables owner, String name, long... dims) {
        return graph.cast(variable(owner, name, true, policy.variables(), dims), policy.compute());
    }

    /** Any weight, as it is stored. */
    public Value variable(Variables owner, String name, boolean trainable, DType dtype, long... dims) {
        for (long size : dims) if (size < 0) throw Refusal.invalid("the size of its " + name + " is not known");
        return graph.constant(
                owner.slot(name, TensorType.of(dtype, dims), trainable).value());
    }
}
