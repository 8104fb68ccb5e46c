package dev.tenon;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.keras.KerasModel;
import dev.tenon.lowering.TfToTflite;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/** A Keras file. */
record KerasSource(KerasModel model) implements Source {
    @Override
    public ModelInfo inspect(Set<String> tags) {
        return new ModelInfo(
                "keras",
                List.of(),
                List.of(),
                List.of(),
                new SignatureInfo("", List.of(), List.of()),
                new TreeMap<>(),
                0);
    }

    @Override
    public IrModule imported(ConvertOptions options, PassContext context) {
        return model.importModule();
    }

    @Override
    public Lowered lower(ConvertOptions options, PassContext context) {
        IrModule module = imported(options, context);
        TfToTflite.pipeline(options.device(), options.escapes()).run(module, context);
        return new Lowered(module, null);
    }
}
