package dev.tenon.keras;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Shape;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.convention.Signature;
import dev.tenon.ir.support.Texts;
import dev.tenon.keras.Selection.Feed;
import dev.tenon.keras.Selection.Fetch;
import dev.tenon.keras.config.Policy;
import dev.tenon.keras.config.Variables;
import dev.tenon.keras.layer.Graph;
import dev.tenon.keras.layer.Models;
import dev.tenon.keras.layer.Nest;
import dev.tenon.keras.layer.Network;
import dev.tenon.keras.layer.Topology;
import dev.tenon.keras.layer.Topology.Link;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Builds the function that computes the selected part of a model. */
final class Tracer {
    private final Topology model;
    private final Selection selection;
    private final Map<Link, TensorType> inputs = new LinkedHashMap<>();

    Tracer(Topology model, Selection selection) {
        this.model = model;
        this.selection = selection;
        for (Feed feed : selection.inputs()) {
            TensorType own = feed.isCut()
                    ? typeAtCut(feed)
                    : Models.inputType(model, feed.link().node());
            inputs.put(feed.link(), narrowed(feed, own));
        }
    }

    private static TensorType narrowed(Feed feed, TensorType own) {
        String input = "input " + Texts.quote(feed.name());
        if (!feed.shape().isCompatibleWith(own.shape())) {
            throw new Diagnostic(
                    "invalid-shape",
                    input + " cannot have the shape " + feed.shape(),
                    "the model declares it as " + own.shape() + ", and may rely on that",
                    "change only the unknown dimensions");
        }
        Shape shape = feed.shape().merge(own.shape());
        if (shape.isRanked()) return own.with(shape);
        throw new Diagnostic(
                "invalid-shape",
                "the shape of " + input + " is not known",
                feed.isCut() ? "the layers before it cannot be converted" : "the file does not record it",
                "give it with the batch first, as in --input-tensor " + feed.name() + "=1x28x28");
    }

    /** Runs the layers before a cut to learn its type. They may be the very ones that cannot be converted. */
    private TensorType typeAtCut(Feed cut) {
        Func scratch = IrModule.create().addFunction(KerasModel.SIGNATURE);
        Graph graph = new Graph(scratch.body(), Layers.ALL, _ -> {});
        Network network = new Network(graph, model, Variables.of(model.model()), false);
        TensorType unknown = TensorType.unranked(
                Policy.of(model.layer(cut.link().node()).config().get("dtype")).compute());
        for (Topology.Port port : model.inputs()) {
            TensorType type = inputs.getOrDefault(
                    port.link(), Models.inputType(model, port.link().node()));
            if (!type.shape().isRanked()) return unknown;
            network.feed(port.link(), new Nest.Masked(scratch.body().addArgument(type)));
        }
        try {
            network.compute(List.of(cut.link()));
        } catch (Diagnostic _) {
            return unknown;
        }
        Nest.Masked found = network.get(cut.link()).tensor();
        if (found.mask() == null)
            return new TensorType(found.value().dtype(), found.value().shape());
        throw new Diagnostic(
                "invalid-option",
                "the model cannot be cut at " + Texts.quote(cut.name()),
                "that tensor carries a mask, which an input cannot",
                "cut before the layer that makes the mask, or after the last one that uses it");
    }

    /** Adds the weights that the layers ask for to {@code variables}. */
    void learn(Variables variables) {
        trace(variables, _ -> {});
    }

    IrModule trace(Variables variables, Consumer<String> warnings) {
        IrModule module = IrModule.create();
        Func function = module.addFunction(KerasModel.SIGNATURE);
        Graph graph = new Graph(function.body(), Layers.ALL, warnings);
        Network network = new Network(graph, model, variables, false);
        inputs.forEach((link, type) ->
                network.feed(link, new Nest.Masked(function.body().addArgument(type))));
        network.compute(selection.outputs().stream()
                .filter(output -> output.through().isEmpty())
                .map(Fetch::link)
                .toList());
        List<Value> results = new ArrayList<>();
        List<String> names = new ArrayList<>();
        for (Fetch output : selection.outputs()) {
            Network owner = network;
            for (int node : output.through()) owner = owner.enter(node);
            if (owner != network) owner.compute(List.of(output.link()));
            for (Nest.Masked tensor : owner.get(output.link()).tensors()) {
                results.add(tensor.value());
                names.add(output.name());
            }
        }
        graph.op(Builtin.RETURN, results).build();
        List<String> inputNames = selection.inputs().stream().map(Feed::name).toList();
        new Signature(KerasModel.SIGNATURE, inputNames, Selection.distinct(names)).attachTo(function);
        return module;
    }
}
