package dev.tenon;

import static java.util.Objects.requireNonNull;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Trait;
import dev.tenon.ir.pass.Inliner;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.pass.RemoveDeadSymbols;
import dev.tenon.ir.support.Texts;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.lite.text.LiteRtModules;
import dev.tenon.lowering.ModelText;
import dev.tenon.lowering.TflToTflite;
import dev.tenon.stablehlo.HloFiles;
import dev.tenon.stablehlo.bytecode.Artifacts;
import dev.tenon.stablehlo.types.QuantTypes;
import dev.tenon.tensorflow.io.ImportOptions;
import dev.tenon.tensorflow.io.InputTensor;
import dev.tenon.tensorflow.io.TextOps;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfSavedModel;
import dev.tenon.tensorflow.pass.AdoptText;
import dev.tenon.tensorflow.tfr.Decompositions;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** MLIR text of {@code tf} ops as TensorFlow prints it, of {@code tfl} ops as LiteRT does, or of both. */
record MlirSource(IrModule module, boolean hasTf) implements Source {
    /** Any module of other dialects is taken for StableHLO. */
    static Source open(Path file, MemorySegment bytes) {
        if (Artifacts.isBytecode(bytes)) return HloSource.open(file);
        IrModule module = ModelText.readModel(bytes, file.toString());
        List<Operation> ops = module.walk();
        boolean hasTf = ops.stream().anyMatch(MlirSource::isTf);
        if (!hasTf && ops.stream().noneMatch(op -> Tfl.DIALECT.owns(op.def())))
            return new HloSource(HloFiles.checked(module, file.toString()));
        try {
            adopt(module, file, hasTf);
        } catch (InvalidOpException e) {
            throw new Diagnostic("invalid-model", file + " is not a valid model", e.why(), "correct the text");
        }
        return new MlirSource(module, hasTf);
    }

    private static void adopt(IrModule module, Path file, boolean hasTf) {
        if (hasTf) {
            TextOps.loadAssets(module, requireNonNull(file.toAbsolutePath().getParent()));
            new AdoptText(true).run(module, new PassContext(Set.of(), false));
        } else {
            for (Func function : module.functions())
                if (function.op().has(TfSavedModel.INITIALIZER_TYPE))
                    function.op().set(Tfl.INITIALIZER, true);
        }
        LiteRtModules.adopt(module);
    }

    private static boolean isTf(Operation op) {
        return op.name().startsWith("tf.") || op.name().startsWith("tf_");
    }

    @Override
    public ModelInfo inspect(Set<String> tags) {
        TextSignatures.requireNoTags(tags);
        SortedMap<String, Integer> counts = new TreeMap<>();
        for (Operation op : module.walk()) {
            boolean isOwn = Tf.DIALECT.owns(op.def()) || Tfl.DIALECT.owns(op.def());
            if (isOwn && !op.has(Trait.TERMINATOR) && !op.has(Trait.CONSTANT) && !op.is(Tfl.NO_VALUE))
                counts.merge(op.def().shortName(), 1, Integer::sum);
        }
        return TextSignatures.inspect("mlir", module, counts);
    }

    @Override
    public IrModule imported(ConvertOptions options, PassContext context) {
        ImportOptions chosen = options.importOptions();
        if (!hasTf && !chosen.inputs().isEmpty()) {
            throw new Diagnostic(
                    "invalid-option",
                    "the inputs of a module of tfl ops cannot be changed",
                    "",
                    "leave out --input-tensor, or convert the model that the text was made from");
        }
        if (!hasTf) options.refuseDecompositions("a module of tfl ops");
        IrModule copy = module.copy();
        Map<String, Func> entries = TextSignatures.keep(copy, chosen, context);
        for (Func function : entries.values()) requireTensors(function);
        entries.forEach((key, function) -> TextSignatures.attach(TextSignatures.describe(key, function), function));
        if (!options.decompositions().isEmpty())
            Decompositions.read(options.decompositions()).apply(copy, context);
        if (hasTf) new AdoptText(chosen.keepsInternals()).run(copy, context);
        dev.tenon.ir.pass.Verifier.verify(copy, LiteRtModules::checkOptions);
        for (InputTensor input : chosen.inputs()) TextSignatures.narrow(entries.values(), input);
        if (!hasTf)
            Pipeline.of(new Inliner(Map.of(Builtin.CALL, Builtin.CALLEE)), new RemoveDeadSymbols())
                    .run(copy, context);
        return copy;
    }

    private static void requireTensors(Func function) {
        if (function.results().isEmpty() && function.arguments().isEmpty()) {
            throw new Diagnostic(
                    "invalid-model",
                    "function " + Texts.quote(function.name()) + " has no inputs and no outputs",
                    "a graph that is printed whole does not say which of its tensors those are",
                    "give the GraphDef or the SavedModel itself");
        }
        if (!TextSignatures.passesTensors(function))
            throw Diagnostic.invalid(function.op(), "a signature takes and gives only tensors");
        if (function.op().regions().getFirst().blocks().size() > 1)
            throw Diagnostic.invalid(function.op(), "a function to be converted must have one block");
    }

    @Override
    public Lowered lower(ConvertOptions options, PassContext context) {
        IrModule imported = imported(options, context);
        if (hasTf) requireFloatOperators(imported);
        (hasTf ? options.lowering() : Pipeline.of(new TflToTflite())).run(imported, context);
        return new Lowered(imported, null);
    }

    /** The rules that follow the lowering of {@code tf} ops know only plain numbers. */
    private static void requireFloatOperators(IrModule module) {
        for (Operation op : module.walk()) {
            if (!Tfl.DIALECT.owns(op.def()) || op.has(Trait.CONSTANT) || !QuantTypes.areOn(op)) continue;
            if (op.is(TflQuantization.QUANTIZE) || op.is(TflQuantization.DEQUANTIZE)) continue;
            throw new Diagnostic(
                    "unsupported-op",
                    "the module has both tf ops and quantized tfl operators",
                    List.of(new Diagnostic.Detail(op.describe(), "", "lower the tf ops first, with tenon opt")));
        }
    }

    @Override
    public boolean isLowered() {
        return !hasTf;
    }
}
