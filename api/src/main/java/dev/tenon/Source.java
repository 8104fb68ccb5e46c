package dev.tenon;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.keras.KerasModel;
import dev.tenon.keras.file.KerasFile;
import dev.tenon.lite.file.TfliteFile;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.tensorflow.io.TfModel;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A model in one of the formats that Tenon reads. Each call gives a module of its own. */
interface Source {
    /** A module of {@code tfl} ops, and the .tflite file that it was read from, if any. */
    record Lowered(IrModule module, @Nullable TfliteReader origin) {}

    static Source open(Path path) {
        if (KerasFile.isAt(path)) return new KerasSource(KerasModel.open(path, null));
        return TfliteFile.isAt(path)
                ? new TfliteSource(TfliteFile.open(path))
                : new TensorFlowSource(TfModel.open(path));
    }

    static Source open(Path architecture, Path weights) {
        if (KerasFile.isAt(architecture)) return new KerasSource(KerasModel.open(architecture, weights));
        open(architecture); // if it is no model at all, this says why
        throw new TenonException(
                "invalid-option",
                architecture + " is not a Keras model",
                "only those take their weights from another file",
                "leave out --weights");
    }

    ModelInfo inspect(Set<String> tags);

    /** The module before any rewrite. */
    IrModule imported(ConvertOptions options, PassContext context);

    Lowered lower(ConvertOptions options, PassContext context);
}
