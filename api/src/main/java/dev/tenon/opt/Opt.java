package dev.tenon.opt;

import dev.tenon.ConvertOptions;
import dev.tenon.Model;
import dev.tenon.console.Host;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Diagnostic.Detail;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.registry.PassSettings;
import dev.tenon.ir.support.Progress;
import dev.tenon.ir.support.Texts;
import dev.tenon.ir.text.Fragments;
import dev.tenon.ir.text.SourceText;
import dev.tenon.lowering.ModelText;
import dev.tenon.opt.OptOptions.Switch;
import dev.tenon.stablehlo.bytecode.Artifacts;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One run of {@code tenon opt}: reads each section, runs the passes on it, and prints it. */
public final class Opt {
    private final OptOptions options;
    private final OptInput input;
    private final PrintStream log;
    private final Stopwatch stopwatch = new Stopwatch();
    private final List<Step> steps;
    private final List<OptInput.Section> sections;
    private final List<Detail> faults = new ArrayList<>();
    private final List<Diagnostic> failures = new ArrayList<>();

    private Opt(OptOptions options, OptInput input, Host<Model, ConvertOptions, ?> host, PrintStream log) {
        this.options = options;
        this.input = input;
        this.log = log;
        steps = options.steps();
        sections = input.sections(
                host, options.splitMarker(), Dialects.constraints(options.has(Switch.ALLOW_UNREGISTERED_DIALECT)));
    }

    /**
     * Writes to {@code output}, or to {@code out} if that is null. Remarks, dumps and times go to {@code log}.
     *
     * @throws TenonException once all sections have been tried, if any failed
     */
    public static void run(
            OptOptions options, OptInput input, @Nullable Path output, PrintStream out, PrintStream log) {
        Host<Model, ConvertOptions, ?> host = Host.get();
        try {
            Opt opt = new Opt(options, input, host, log);
            if (output == null) opt.writeTo(out);
            else host.write(output, input.paths(), opt::writeTo);
        } catch (IOException e) {
            throw host.wrap(new UncheckedIOException(e));
        } catch (RuntimeException e) {
            throw host.wrap(e);
        }
    }

    public static String listPasses() {
        return Catalog.listing();
    }

    public static List<String> dialects() {
        return List.copyOf(Dialects.NAMES);
    }

    private void writeTo(OutputStream stream) throws IOException {
        Writer text = new BufferedWriter(new OutputStreamWriter(stream, StandardCharsets.UTF_8));
        String separator = "";
        for (OptInput.Section section : sections) {
            text.append(separator).flush();
            separator = "\n" + options.splitMarker() + "\n";
            IrModule module = process(section);
            if (module == null) continue;
            long start = System.nanoTime();
            try (var _ = Progress.of("writing", Progress.BYTES, 0)) {
                if (options.has(Switch.EMIT_BYTECODE)) writeBytecode(module, stream);
                else options.print(module, text);
                text.flush();
            }
            stopwatch.add("Output", start);
        }
        if (options.has(Switch.MLIR_TIMING)) log.print(stopwatch);
        finish();
    }

    private static void writeBytecode(IrModule module, OutputStream stream) throws IOException {
        for (Operation op : module.walk()) Fragments.toWritten(op, ModelText.SYNTAX);
        Artifacts.ordinary(module).writeTo(Channels.newChannel(stream));
    }

    /** Null if the section failed, even as expected. */
    private @Nullable IrModule process(OptInput.Section section) throws IOException {
        SourceText text = section.text();
        Expectations expected =
                options.has(Switch.VERIFY_DIAGNOSTICS) && text != null ? new Expectations(text, input.name()) : null;
        Consumer<Message> hear = expected == null ? log::println : expected::require;
        PassContext context = new PassContext(Set.of(), false);
        try {
            long start = System.nanoTime();
            IrModule module;
            try (var _ = Progress.of("reading the module")) {
                module = section.reader().apply(context);
            }
            stopwatch.add("Parser", start);
            PassRunner runner = new PassRunner(
                    options,
                    log,
                    stopwatch,
                    (severity, op, words) -> hear.accept(Message.at(op, severity, words, text)));
            for (Step step : steps) runner.run(step, module, context);
            return module;
        } catch (Diagnostic failure) {
            List<Message> errors = Message.of(failure, text);
            if (expected != null) errors.forEach(expected::require);
            else failures.add(new Diagnostic(failure.code(), Texts.headline(failure), shown(errors)));
            return null;
        } finally {
            // These are about the whole module, so nobody has to expect them.
            for (String words : context.warnings()) {
                Message warning = new Message(PassSettings.Severity.WARNING, Message.NOWHERE, words, List.of());
                if (expected == null || !expected.meets(warning)) log.println(warning);
            }
            if (expected != null) faults.addAll(expected.faults());
        }
    }

    private static List<Detail> shown(List<Message> messages) {
        return messages.stream().flatMap(message -> message.shown().stream()).toList();
    }

    private void finish() {
        if (!faults.isEmpty())
            throw new Diagnostic(
                    "unexpected-diagnostic", "the diagnostics are not those that the comments expect", faults);
        if (failures.isEmpty()) return;
        for (Diagnostic failure : failures.subList(0, failures.size() - 1)) log.println(failure.getMessage());
        throw failures.getLast();
    }
}
