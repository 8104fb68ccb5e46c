package dev.tenon.cli;

import dev.tenon.ConvertOptions;
import dev.tenon.NdArray;
import dev.tenon.Verification;
import dev.tenon.VerifyOptions;
import dev.tenon.console.Activity;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParseResult;

/** {@code tenon verify}, and what {@code convert --verify} shares with it. */
final class VerifyCommand implements Command {
    /** The options that say how to verify. */
    private static final List<String> OPTIONS = List.of("--inputs", "--tolerance", "--seed");

    @Override
    public CommandSpec spec() {
        CommandSpec spec = Options.command(
                this,
                "verify",
                "MODEL CONVERTED [OPTION]...",
                "Check that a converted file computes what its source does.");
        Options.addModel(spec);
        spec.addPositional(PositionalParamSpec.builder()
                .index("1")
                .required(true)
                .type(Path.class)
                .converters(Options::path)
                .paramLabel("CONVERTED")
                .description("The .tflite file, StableHLO file or SavedModel that was made from it.")
                .build());
        addOptions(spec);
        Options.addSelection(spec, "A signature to check. The default is all that the file has. Repeatable.");
        ReportFlag.addTo(spec);
        Options.addJson(spec);
        return spec;
    }

    @Override
    public void run(ParseResult arguments, Terminal terminal) {
        VerifyOptions options = options(arguments);
        Optional<ReportFlag> page = ReportFlag.ifAsked(arguments);
        Path converted = arguments.matchedPositional(1).getValue();
        Verification verification = Options.load(arguments).verify(converted, Options.selection(arguments), options);
        if (Options.wantsJson(arguments)) {
            terminal.out().println(ModelJson.of(verification));
        } else {
            Report report = new Report();
            describe(verification, report);
            report.printTo(terminal.out());
        }
        try (var _ = new Activity("making the report")) {
            page.ifPresent(it -> it.verified(verification));
        }
        verification.orThrow();
    }

    static void addOptions(CommandSpec spec) {
        Options.addInputs(spec, " The default is seeded inputs.");
        spec.addOption(OptionSpec.builder("--tolerance")
                .type(Double.class)
                .converters(text -> Options.number(text, Double::valueOf, "a number"))
                .paramLabel("X")
                .description("The largest error that passes, as a fraction of an output's largest value. The default is"
                        + " 1e-4, or 1e-2 with float16, or 0.1 with quantization.")
                .build());
        spec.addOption(OptionSpec.builder("--seed")
                .type(Long.class)
                .converters(text -> Options.number(text, Long::valueOf, "an integer"))
                .paramLabel("N")
                .description("Draws other seeded inputs. The default is 0.")
                .build());
    }

    /** Adds the verification that {@code convert --verify} asks for. */
    static ConvertOptions ifAsked(ParseResult arguments, ConvertOptions conversion) {
        if (arguments.matchedOptionValue("--verify", false)) return conversion.withVerification(options(arguments));
        for (String option : OPTIONS)
            if (arguments.hasMatchedOption(option)) throw Options.invalid(arguments, option + " needs --verify");
        return conversion;
    }

    private static VerifyOptions options(ParseResult arguments) {
        Map<String, NdArray> inputs = Options.inputs(arguments);
        if (inputs.isEmpty() && arguments.hasMatchedOption("--inputs"))
            throw Options.invalid(arguments, "the files of --inputs hold no arrays");
        VerifyOptions options =
                VerifyOptions.defaults().withInputs(inputs).withSeed(arguments.matchedOptionValue("--seed", 0L));
        return arguments.hasMatchedOption("--tolerance")
                ? options.withTolerance(arguments.matchedOptionValue("--tolerance", 0.0))
                : options;
    }

    static void describe(Verification verification, Report report) {
        String signature = null;
        int width = verification.outputs().stream()
                .mapToInt(output -> output.name().length())
                .max()
                .orElse(0);
        for (Verification.Output output : verification.outputs()) {
            if (!output.signature().equals(signature))
                report.line("Errors of " + output.signature() + ", relative to each output's largest value");
            signature = output.signature();
            String name = output.name() + " ".repeat(width - output.name().length());
            report.line(String.format(
                    Locale.ROOT,
                    "  %s  %.1e  %s %.1e",
                    name,
                    output.error(),
                    output.passed() ? "within" : "OVER",
                    output.tolerance()));
        }
        if (verification.passed()) report.line("Verified: the converted model matches its source");
    }
}
