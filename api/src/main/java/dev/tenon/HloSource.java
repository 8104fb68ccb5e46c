package dev.tenon;

import static java.util.Objects.requireNonNull;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Trait;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.lowering.HloToServing;
import dev.tenon.lowering.HloToTf;
import dev.tenon.lowering.TfToHlo;
import dev.tenon.stablehlo.HloFiles;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.stablehlo.pass.CustomCalls;
import dev.tenon.stablehlo.pass.HloPasses;
import dev.tenon.tensorflow.io.ImportOptions;
import dev.tenon.tensorflow.io.InputTensor;
import dev.tenon.tensorflow.io.MappedFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** A StableHLO module. Each public function is a signature, and {@code main} is the default one. */
record HloSource(IrModule module) implements Source {
    static HloSource open(Path file) {
        return new HloSource(HloFiles.read(MappedFiles.map(file), file.toString()));
    }

    @Override
    public ModelInfo inspect(Set<String> tags) {
        TextSignatures.requireNoTags(tags);
        return TextSignatures.inspect("stablehlo", module, operatorCounts(module));
    }

    /** A custom call goes by its target. Constants are left out, as they are in a .tflite file's counts. */
    static SortedMap<String, Integer> operatorCounts(IrModule module) {
        SortedMap<String, Integer> counts = new TreeMap<>();
        for (Operation op : module.walk()) {
            if (op.is(Builtin.FUNC) || op.has(Trait.TERMINATOR) || op.has(Trait.CONSTANT)) continue;
            boolean isPlain = Hlo.STABLEHLO.owns(op.def()) && !op.is(HloControl.CUSTOM_CALL);
            counts.merge(isPlain ? op.def().shortName() : CustomCalls.nameOf(op), 1, Integer::sum);
        }
        return counts;
    }

    @Override
    public boolean checksItself() {
        return module.walk().stream().anyMatch(op -> CustomCalls.nameOf(op).startsWith(CustomCalls.CHECKS));
    }

    @Override
    public IrModule imported(ConvertOptions options, PassContext context) {
        options.refuseDecompositions("StableHLO");
        ImportOptions chosen = options.importOptions();
        IrModule copy = module.copy();
        Map<String, Func> entries = TextSignatures.keep(copy, chosen, context);
        if (!HloFiles.hasMain(module)) HloFiles.verify(copy);
        List<SignatureInfo> signatures = new ArrayList<>();
        entries.forEach((key, function) -> signatures.add(TextSignatures.describe(key, function)));
        if (!entries.values().stream().allMatch(TextSignatures::passesTensors))
            Pipeline.of(HloPasses.flattenTuples()).run(copy, context);
        for (SignatureInfo each : signatures) TextSignatures.attach(each, requireNonNull(entries.get(each.key())));
        for (InputTensor input : chosen.inputs()) TextSignatures.narrow(entries.values(), input);
        return copy;
    }

    @Override
    public Lowered lower(ConvertOptions options, PassContext context) {
        IrModule imported = imported(options, context);
        Pipeline.of(HloToTf.pipeline(), options.lowering()).run(imported, context);
        return new Lowered(imported, null);
    }

    @Override
    public IrModule toTensorFlow(ConvertOptions options, PassContext context) {
        return HloToServing.convert(imported(options, context), context);
    }

    /** Unless shapes are to be refined, the ops stay as they are, so that only the file's format changes. */
    @Override
    public IrModule toStableHlo(ConvertOptions options, PassContext context) {
        IrModule imported = imported(options, context);
        (options.importOptions().inputs().isEmpty() ? TfToHlo.nameMain() : TfToHlo.pipeline()).run(imported, context);
        return imported;
    }

    @Override
    public Supplier<Evaluation> reference(IrModule imported, long mostIterations) {
        return () -> Evaluation.ofStableHlo(mostIterations);
    }

    @Override
    public boolean isRandom(Operation op) {
        return op.is(HloControl.RNG);
    }
}
