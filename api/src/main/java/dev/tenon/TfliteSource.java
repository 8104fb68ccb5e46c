package dev.tenon;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.convention.Signature;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.support.Texts;
import dev.tenon.lite.file.EntryPoint;
import dev.tenon.lite.file.TfliteFile;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lowering.TfliteToTflite;
import dev.tenon.tensorflow.io.ImportOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A .tflite file. All of its signatures are kept, whichever the options name. */
record TfliteSource(TfliteFile file) implements Source {
    @Override
    public ModelInfo inspect(Set<String> tags) {
        requireNoTags(tags);
        List<SignatureInfo> signatures = new ArrayList<>();
        SignatureInfo plain = new SignatureInfo("", List.of(), List.of());
        for (EntryPoint entry : file.entryPoints()) {
            Signature names = entry.signature();
            SignatureInfo info = new SignatureInfo(
                    names.key(),
                    tensors(names.inputs(), entry.inputTypes()),
                    tensors(names.outputs(), entry.outputTypes()));
            if (entry.isDeclared()) signatures.add(info);
            else plain = info;
        }
        return new ModelInfo(
                "tflite", List.of(), List.of(), signatures, plain, file.operatorCounts(), file.weightBytes());
    }

    private static List<TensorInfo> tensors(List<String> names, List<TensorType> types) {
        List<TensorInfo> tensors = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) tensors.add(new TensorInfo(names.get(i), types.get(i)));
        return tensors;
    }

    private static void requireNoTags(Set<String> tags) {
        if (!tags.isEmpty())
            throw new Diagnostic("unknown-tags", "the model has no tags", "it is a .tflite file", "leave out --tags");
    }

    @Override
    public IrModule imported(ConvertOptions options, PassContext context) {
        return read(options, context).module();
    }

    @Override
    public Lowered lower(ConvertOptions options, PassContext context) {
        TfliteReader reader = read(options, context);
        return new Lowered(TfliteToTflite.run(reader, options.device(), context), reader);
    }

    @Override
    public boolean isLowered() {
        return true;
    }

    /** For running, where an operator in a signature that nobody wants must be no obstacle. */
    @Override
    public void keepChosen(IrModule lowered, ConvertOptions options) {
        List<String> keys = options.importOptions().signatures();
        if (keys.isEmpty()) return;
        for (Func function : lowered.entryPoints())
            if (!function.op().get(Tfl.INITIALIZER)
                    && !keys.contains(Signature.of(function).key()))
                function.op().erase();
    }

    private TfliteReader read(ConvertOptions options, PassContext context) {
        options.refuseDecompositions("a .tflite file");
        ImportOptions chosen = options.importOptions();
        requireNoTags(chosen.tags());
        if (!chosen.inputs().isEmpty() || !chosen.outputs().isEmpty()) {
            throw new Diagnostic(
                    "invalid-option",
                    "the inputs and outputs of a .tflite file cannot be changed",
                    "",
                    "leave out --input-tensor and --output-tensor, or convert the model that the file was made from");
        }
        List<String> keys = file.entryPoints().stream()
                .map(entry -> entry.signature().key())
                .toList();
        for (String key : chosen.signatures()) {
            if (keys.contains(key)) continue;
            throw new Diagnostic(
                    "unknown-signature",
                    "the model has no signature " + Texts.quote(key),
                    "it has " + Texts.quoteSome(keys),
                    "choose one with --signature");
        }
        long start = System.nanoTime();
        TfliteReader reader = TfliteReader.of(file);
        context.timed("import", start);
        return reader;
    }
}
