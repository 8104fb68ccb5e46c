package dev.tenon.cli;

import dev.tenon.ConvertOptions;
import dev.tenon.ConvertedModel;
import dev.tenon.OutputFormat;
import dev.tenon.SignatureInfo;
import dev.tenon.Target;
import dev.tenon.console.Activity;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** {@code tenon convert}. */
final class ConvertCommand implements Command {
    /** Whoever names such a file does not expect a .tflite file's bytes in it. */
    private static final List<String> FOREIGN_ENDINGS =
            List.of("onnx", "keras", "h5", "hdf5", "pt", "pth", "pbtxt", "json", "mlmodel", "mlpackage", "zip");

    @Override
    public CommandSpec spec() {
        CommandSpec spec = Options.command(
                this,
                "convert",
                "MODEL -o FILE [OPTION]...",
                "Convert a model to .tflite, StableHLO or a frozen TensorFlow model.");
        spec.usageMessage()
                .footer(
                        "",
                        "Examples:",
                        "  tenon convert saved_model -o model.tflite --verify",
                        "  tenon convert model.keras -o small.tflite --quantize dynamic",
                        "  tenon convert model.h5 -o int8.tflite --quantize int8 --calibration samples.npz");
        Options.addModel(spec);
        spec.addOption(OptionSpec.builder("-o", "--output")
                .required(true)
                .type(Path.class)
                .converters(Options::output)
                .paramLabel("FILE")
                .description(
                        "The file, or a SavedModel's folder, to write. An existing one is replaced only on success.")
                .build());
        Options.addSelection(
                spec,
                "A signature to convert. The default is serving_default, or the only one; from one SavedModel to another, all. Repeatable.");
        spec.addOption(Options.choice("--to", "FORMAT", EnumSet.allOf(OutputFormat.class))
                .description("tflite, mlir for the same operators as text, c-array for C source, stablehlo,"
                        + " stablehlo-bytecode, saved-model, or graph-def. The default follows FILE's ending (.mlir; .c,"
                        + " .cc, .cpp or .h; .mlirbc; .pb),"
                        + " and is otherwise tflite. With stablehlo, a .mlirbc file gets bytecode.")
                .build());
        spec.addOption(OptionSpec.builder("--stablehlo-version")
                .type(String.class)
                .paramLabel("X.Y.Z")
                .description("The version of StableHLO bytecode. The default is 1.4.0.")
                .build());
        spec.addOption(Options.choice("--target", "TARGET", EnumSet.allOf(Target.class))
                .description("cpu, gpu or micro. Steers the conversion, and names each op that does not fit.")
                .build());
        QuantizeFlags.addTo(spec);
        spec.addOption(Options.flag("--select-tf-ops", "Keep TensorFlow ops that have no builtin as Flex ops.")
                .build());
        spec.addOption(Options.flag("--allow-custom-ops", "Keep ops that have no builtin as custom operators.")
                .build());
        spec.addOption(Options.repeated(
                        "--disable-rule", "NAME", "Switch a rewrite rule or a quantization technique off. Repeatable.")
                .build());
        spec.addOption(Options.flag("--verify", "Check the result against the source, and write it only if it matches.")
                .build());
        VerifyCommand.addOptions(spec);
        ReportFlag.addTo(spec);
        spec.addOption(
                Options.flag("--timing", "Print how long each step took.").build());
        Options.addJson(spec);
        return spec;
    }

    @Override
    public void run(ParseResult arguments, Terminal terminal) {
        long start = System.nanoTime();
        Path output = arguments.matchedOption("--output").getValue();
        String typed = arguments.matchedOption("--output").stringValues().getLast();
        if (typed.endsWith("/") && format(arguments, output) != OutputFormat.SAVED_MODEL)
            throw Options.invalid(arguments, "'" + typed + "' is a folder; name a file in it, or add --to saved-model");
        Options.protectInputs(arguments, output);
        if (!arguments.hasMatchedOption("--to") && FOREIGN_ENDINGS.contains(endingOf(output)))
            throw Options.invalid(arguments, "Tenon writes no ." + endingOf(output) + " files; --to lists the formats");
        if (arguments.hasMatchedOption("--json") && arguments.hasMatchedOption("--timing"))
            throw Options.invalid(arguments, "--timing does not go with --json");
        Optional<ReportFlag> page = ReportFlag.ifAsked(arguments);
        ConvertOptions options = VerifyCommand.ifAsked(arguments, options(arguments, output));
        options = QuantizeFlags.ifAsked(arguments, output, options);
        ConvertedModel converted = ReportFlag.convert(page, Options.load(arguments), output, options);
        QuantizeFlags.recipeToSave(arguments)
                .ifPresent(file -> converted.quantization().orElseThrow().writeRecipe(file));
        Duration time = Duration.ofNanos(System.nanoTime() - start);

        for (String warning : converted.warnings()) terminal.err().println("warning: " + warning);
        for (String misfit : converted.misfits()) terminal.err().println("warning: does not fit the target: " + misfit);
        // With -o /dev/stdout, the summary must not run into the model.
        PrintStream stream = output.startsWith("/dev") ? terminal.err() : terminal.out();
        if (Options.wantsJson(arguments)) stream.println(ModelJson.of(converted, output));
        else summary(arguments, converted, output, time).printTo(stream);
        // Last, so that a page that fails hides neither the warnings nor that the model is written.
        try (var _ = new Activity("making the report")) {
            Target target = arguments.matchedOptionValue("--target", Target.CPU);
            page.ifPresent(it -> it.converted(converted, output, format(arguments, output), target));
        }
    }

    private static Report summary(ParseResult arguments, ConvertedModel converted, Path output, Duration time) {
        Report report = new Report();
        for (SignatureInfo signature : converted.signatures()) report.signature(signature);
        report.operators(converted.operatorCounts());
        converted.quantization().ifPresent(done -> new QuantizationSummary(done).describe(report));
        converted.microSetup().ifPresent(setup -> setup.lines().forEach(report::line));
        if (converted.verification().isPresent())
            VerifyCommand.describe(converted.verification().get(), report);
        if (arguments.matchedOptionValue("--timing", false)) report.timings(converted.timings(), time);
        report.line("Wrote " + output + " (" + Units.bytes(converted.size()) + ") in " + Units.time(time));
        return report;
    }

    private static ConvertOptions options(ParseResult arguments, Path output) {
        ConvertOptions options = Options.selection(arguments)
                .withFormat(format(arguments, output))
                .withTarget(arguments.matchedOptionValue("--target", Target.CPU));
        if (arguments.hasMatchedOption("--stablehlo-version"))
            options = options.withStableHloVersion(arguments.matchedOptionValue("--stablehlo-version", ""));
        if (arguments.matchedOptionValue("--select-tf-ops", false)) options = options.withSelectTfOps();
        if (arguments.matchedOptionValue("--allow-custom-ops", false)) options = options.withCustomOps();
        for (String name : Options.<String>all(arguments, "--disable-rule")) options = options.withDisabledRule(name);
        return options;
    }

    private static OutputFormat format(ParseResult arguments, Path output) {
        OutputFormat implied = formatOf(output);
        OutputFormat named = arguments.matchedOptionValue("--to", implied);
        return named == OutputFormat.STABLEHLO && implied == OutputFormat.STABLEHLO_BYTECODE ? implied : named;
    }

    private static String endingOf(Path file) {
        String name = file.toString().toLowerCase(Locale.ROOT);
        return name.contains(".") ? name.substring(name.lastIndexOf('.') + 1) : "";
    }

    private static OutputFormat formatOf(Path output) {
        return switch (endingOf(output)) {
            case "mlir" -> OutputFormat.MLIR;
            case "mlirbc" -> OutputFormat.STABLEHLO_BYTECODE;
            case "pb" -> OutputFormat.GRAPH_DEF;
            case "c", "cc", "cpp", "h" -> OutputFormat.C_ARRAY;
            default -> OutputFormat.TFLITE;
        };
    }
}
