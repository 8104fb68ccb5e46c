package dev.tenon;

import static java.util.Objects.requireNonNull;

import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.keras.KerasModel;
import dev.tenon.keras.file.KerasFile;
import dev.tenon.kernels.RandomDraw;
import dev.tenon.lite.file.TfliteFile;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.lowering.TfToHlo;
import dev.tenon.lowering.quant.QuantPasses;
import dev.tenon.lowering.xla.XlaCallModules;
import dev.tenon.runtime.Program;
import dev.tenon.stablehlo.pass.RestoreBroadcasts;
import dev.tenon.tensorflow.io.MappedFiles;
import dev.tenon.tensorflow.io.ServingNotes;
import dev.tenon.tensorflow.io.TfModel;
import dev.tenon.tensorflow.reference.TfInterpreter;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A model in one of the formats that Tenon reads. Each call gives a module of its own. */
interface Source {
    /** A converted module, and the .tflite file that it was read from, if any. */
    record Lowered(IrModule module, @Nullable TfliteReader origin) {}

    static Source open(Path path) {
        return unpacking(path, Source::openUnpacked);
    }

    static Source open(Path architecture, Path weights) {
        return unpacking(architecture, found -> openUnpacked(found, weights));
    }

    private static Source unpacking(Path path, Function<Path, Source> opener) {
        ArchiveKind kind = ArchiveKind.of(path).orElse(null);
        return kind == null || KerasFile.isAt(path) ? opener.apply(path) : ModelArchive.open(path, kind, opener);
    }

    private static Source openUnpacked(Path path) {
        if (MlirFiles.isPipe(path)) return MlirSource.open(path, MlirFiles.drain(path));
        if (KerasFile.isAt(path)) return new KerasSource(KerasModel.open(path, null));
        if (TfliteFile.isAt(path)) return new TfliteSource(TfliteFile.open(path));
        return MlirFiles.isAt(path)
                ? MlirSource.open(path, MappedFiles.map(path))
                : new TensorFlowSource(TfModel.open(path));
    }

    private static Source openUnpacked(Path architecture, Path weights) {
        if (KerasFile.isAt(architecture)) return new KerasSource(KerasModel.open(architecture, weights));
        openUnpacked(architecture); // if it is no model at all, this says why
        throw new TenonException(
                "invalid-option",
                architecture + " is not a Keras model",
                "only those take their weights from another file",
                "leave out --weights");
    }

    ModelInfo inspect(Set<String> tags);

    /** The module before any rewrite. */
    IrModule imported(ConvertOptions options, PassContext context);

    /** With the devices and internal attributes that a conversion has no use for. */
    default IrModule importedWhole(ConvertOptions options, PassContext context) {
        return imported(options, context);
    }

    /** Whether it is imported as {@code tfl} ops, from which there is no way back to another dialect. */
    default boolean isLowered() {
        return false;
    }

    default boolean checksItself() {
        return false;
    }

    /** Drops from a {@link #lower lowered} module the signatures that the options do not name, if it has any. */
    default void keepChosen(IrModule lowered, ConvertOptions options) {}

    /** The defaults are for a source that is imported as {@code tf} ops. */
    default Lowered lower(ConvertOptions options, PassContext context) {
        IrModule module = imported(options, context);
        options.lowering().run(module, context);
        return new Lowered(module, null);
    }

    default IrModule toStableHlo(ConvertOptions options, PassContext context) {
        IrModule module = imported(options, context);
        Pipeline.of(TfToHlo.pipeline(), new RestoreBroadcasts()).run(module, context);
        return module;
    }

    /** The module in {@code tf} ops of any form. */
    default IrModule toTensorFlow(ConvertOptions options, PassContext context) {
        return imported(options, context);
    }

    default ServingNotes servingNotes(ConvertOptions options) {
        return ServingNotes.NONE;
    }

    /** Makes evaluations of an {@link #imported} module by plain loops, each with fresh state. */
    default Supplier<Evaluation> reference(IrModule imported, long mostIterations) {
        if (!isLowered()) return referenceOfTf(imported, mostIterations);
        Program program = Program.reference(imported);
        return () -> Evaluation.of(program, mostIterations);
    }

    static Supplier<Evaluation> referenceOfTf(IrModule imported, long mostIterations) {
        IrModule plain = QuantPasses.withoutUniformOps(imported);
        return () -> {
            Evaluation evaluation = Evaluation.of(new TfInterpreter(plain, mostIterations, XlaCallModules::evaluate));
            if (plain.equals(imported)) return evaluation;
            return (function, inputs, _) -> evaluation.run(
                    new Func(requireNonNull(plain.symbols().get(function.name()))), inputs, Evaluation.UNOBSERVED);
        };
    }

    /** Whether the {@link #reference} would draw random numbers at this op. That of {@code tf} ops refuses to instead. */
    default boolean isRandom(Operation op) {
        return isLowered() && op.def().semantics() instanceof RandomDraw;
    }
}
