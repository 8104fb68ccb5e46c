package dev.tenon.opt;

import dev.tenon.ConvertOptions;
import dev.tenon.Model;
import dev.tenon.Tenon;
import dev.tenon.TenonException;
import dev.tenon.console.Host;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Verifier;
import dev.tenon.ir.text.Fragments;
import dev.tenon.ir.text.SourceText;
import dev.tenon.lowering.ModelText;
import dev.tenon.stablehlo.bytecode.Artifacts;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code tenon opt} reads: MLIR as text or bytecode, or a model in any other format.
 *
 * @param file null for {@code standardInput}
 * @param weights those of a Keras architecture
 * @param selection a part of a model; null if none was chosen
 */
public record OptInput(
        @Nullable Path file,
        InputStream standardInput,
        @Nullable Path weights,
        @Nullable ConvertOptions selection) {

    /** One module to be read. Only text has a {@code text}. */
    record Section(@Nullable SourceText text, Function<PassContext, IrModule> reader) {}

    String name() {
        return file == null ? "<stdin>" : file.toString();
    }

    List<Path> paths() {
        return Stream.of(file, weights).filter(Objects::nonNull).toList();
    }

    List<Section> sections(
            Host<Model, ConvertOptions, ?> host, @Nullable String marker, Consumer<Operation> constraints) {
        Model model = model(host);
        if (model != null) {
            ConvertOptions chosen = selection == null ? ConvertOptions.defaults() : selection;
            return List.of(new Section(null, context -> host.importedWhole(model, chosen, context)));
        }
        if (selection != null || weights != null) {
            throw new Diagnostic(
                    "invalid-option",
                    name() + " is MLIR, which is read whole",
                    "",
                    "leave out --signature, --tags, --input-tensor, --output-tensor and --weights");
        }
        MemorySegment bytes = bytes();
        if (Artifacts.isBytecode(bytes)) return List.of(new Section(null, _ -> fromBytecode(bytes, constraints)));
        SourceText whole = new SourceText(bytes, name());
        return (marker == null ? List.of(whole) : whole.split(marker))
                .stream()
                        .map(text ->
                                new Section(text, _ -> text.read(ModelText.DIALECTS, ModelText.SYNTAX, constraints)))
                        .toList();
    }

    private IrModule fromBytecode(MemorySegment bytes, Consumer<Operation> constraints) {
        IrModule module = Artifacts.parse(bytes, name(), ModelText.DIALECTS, ModelText.SYNTAX);
        for (Operation op : module.walk()) Fragments.replace(op, ModelText.SYNTAX.replacement(op));
        Verifier.verify(module, constraints);
        return module;
    }

    /** Null for what is to be read as MLIR: that includes a pipe, and a file that is in no other format. */
    private @Nullable Model model(Host<Model, ConvertOptions, ?> host) {
        if (file == null || host.isMlir(file)) return null;
        if (Files.exists(file) && !Files.isRegularFile(file) && !Files.isDirectory(file)) return null;
        try {
            return weights == null ? Tenon.load(file) : Tenon.load(file, weights);
        } catch (TenonException e) {
            if (e.code().equals("unknown-format") && Files.isRegularFile(file)) return null;
            throw e;
        }
    }

    private MemorySegment bytes() {
        try {
            if (file == null) return MemorySegment.ofArray(standardInput.readAllBytes());
            if (!Files.isRegularFile(file)) {
                try (InputStream pipe = Files.newInputStream(file)) {
                    return MemorySegment.ofArray(pipe.readAllBytes());
                }
            }
            try (FileChannel channel = FileChannel.open(file)) {
                return channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), Arena.ofAuto());
            }
        } catch (IOException e) {
            throw new Diagnostic(
                    "unreadable-file", "cannot read " + name(), e.toString(), "check the path and its permissions");
        }
    }
}
