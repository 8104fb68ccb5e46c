package dev.tenon;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.convention.Signature;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.support.Texts;
import dev.tenon.lite.file.TfliteFile;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.tensorflow.io.ImportOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** A file that is to be checked against the model that it was made from. */
record ConvertedFile(IrModule module, OutputFormat format) {
    static ConvertedFile read(Path path, Source source) {
        String name = Texts.quote(path.toString());
        if (!Files.exists(path))
            throw new TenonException("missing-file", name + " does not exist", "", "check the path");
        if (Files.isDirectory(path) && !source.isLowered())
            return new ConvertedFile(TensorFlowSource.everySignature(path), OutputFormat.SAVED_MODEL);
        if (TfliteFile.isAt(path)) return new ConvertedFile(TfliteReader.read(path), OutputFormat.TFLITE);
        if (MlirFiles.isAt(path)) {
            IrModule module =
                    HloSource.open(path).imported(ConvertOptions.defaults(), new PassContext(Set.of(), false));
            return new ConvertedFile(module, OutputFormat.STABLEHLO);
        }
        throw new TenonException(
                "unknown-format",
                name + " is not a .tflite file or StableHLO",
                "",
                "name the source first, and then the converted file");
    }

    /** The options that would give this file. Unless signatures are named, they are all of the file's. */
    ConvertOptions matching(Source source, ConvertOptions selection) {
        ConvertOptions options = selection.withFormat(format);
        ImportOptions chosen = options.importOptions();
        if (!chosen.signatures().isEmpty()) return options;
        List<String> known = source.inspect(chosen.tags()).signatures().stream()
                .map(SignatureInfo::key)
                .toList();
        List<String> keys = module.entryPoints().stream()
                .filter(Signature::isOn)
                .map(function -> Signature.of(function).key())
                .toList();
        if (known.containsAll(keys)) for (String key : keys) options = options.withSignature(key);
        return options;
    }
}
