package dev.tenon;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.tensorflow.io.ImportOptions;
import dev.tenon.tensorflow.io.ModelDescription;
import dev.tenon.tensorflow.io.ServingNotes;
import dev.tenon.tensorflow.io.TfModel;
import dev.tenon.tensorflow.tfr.Decompositions;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** A SavedModel or a GraphDef. */
record TensorFlowSource(TfModel model) implements Source {
    @Override
    public ModelInfo inspect(Set<String> tags) {
        ModelDescription found = model.describe(tags);
        String format = switch (found.format()) {
            case SAVED_MODEL -> "saved-model";
            case GRAPH_DEF -> "graph-def";
        };
        List<SignatureInfo> signatures =
                found.signatures().stream().map(TensorFlowSource::signature).toList();
        SignatureInfo likely = new SignatureInfo("", tensors(found.likelyInputs()), tensors(found.likelyOutputs()));
        return new ModelInfo(
                format, found.tagSets(), found.tags(), signatures, likely, found.opCounts(), found.weightBytes());
    }

    static SignatureInfo signature(ModelDescription.SignatureInfo found) {
        return new SignatureInfo(found.key(), tensors(found.inputs()), tensors(found.outputs()));
    }

    private static List<TensorInfo> tensors(List<ModelDescription.TensorInfo> tensors) {
        return tensors.stream()
                .map(each -> new TensorInfo(each.name(), each.type()))
                .toList();
    }

    @Override
    public IrModule imported(ConvertOptions options, PassContext context) {
        if (options.decompositions().isEmpty()) return model.importModule(options.importOptions(), context);
        Decompositions defined = Decompositions.read(options.decompositions());
        IrModule module = model.importModule(options.importOptions(), defined, context);
        defined.apply(module, context);
        return module;
    }

    @Override
    public IrModule importedWhole(ConvertOptions options, PassContext context) {
        return model.importModule(options.importOptions().withInternals(), context);
    }

    @Override
    public ServingNotes servingNotes(ConvertOptions options) {
        return model.servingNotes(options.importOptions().tags());
    }

    /** Imports a model that was converted to TensorFlow. */
    static IrModule everySignature(Path path) {
        TfModel model = TfModel.open(path);
        List<String> keys = List.copyOf(model.servingNotes(Set.of()).methods().keySet());
        return model.importModule(
                new ImportOptions(keys, Set.of(), List.of(), List.of()), new PassContext(Set.of(), false));
    }
}
