package dev.tenon.keras;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Signature;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Variables;
import dev.tenon.keras.file.KerasFile;
import dev.tenon.keras.layer.Arguments;
import dev.tenon.keras.layer.Call;
import dev.tenon.keras.layer.Graph;
import dev.tenon.keras.layer.Models;
import dev.tenon.keras.layer.Nest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A Keras model, as a function of {@code tf} ops. */
public final class KerasModel {
    public static final String SIGNATURE = "serving_default";

    private final KerasFile file;
    private final Variables variables;

    private KerasModel(KerasFile file) {
        this.file = file;
        this.variables = Variables.of(file.model());
        importModule();
        file.weights().fill(variables);
    }

    public static KerasModel open(Path path) {
        return new KerasModel(KerasFile.open(path));
    }

    public IrModule importModule() {
        IrModule module = IrModule.create();
        Func function = module.addFunction(SIGNATURE);
        List<Models.Declared> inputs = Models.inputs(file.model());
        List<Nest> given = new ArrayList<>();
        for (Models.Declared input : inputs)
            given.add(new Nest.Masked(function.body().addArgument(input.type())));
        Graph graph = new Graph(function.body());
        Nest argument = given.size() == 1 ? given.getFirst() : new Nest.Items(given);
        Nest result = Call.run(graph, file.version(), file.model(), variables, Arguments.of(argument));
        List<Value> outputs = result.tensors().stream().map(Nest.Masked::value).toList();
        graph.op(Builtin.RETURN, outputs).build();
        List<String> layers = Models.outputNames(file.model());
        List<String> names = new ArrayList<>();
        for (String layer : layers) names.add(names.contains(layer) ? layer + "_" + names.size() : layer);
        new Signature(SIGNATURE, inputs.stream().map(Models.Declared::name).toList(), names).attachTo(function);
        return module;
    }
}
