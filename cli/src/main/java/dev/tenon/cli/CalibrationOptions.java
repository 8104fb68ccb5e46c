package dev.tenon.cli;

import dev.tenon.Calibration;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;

/** The options of {@code convert} that give the data for an integer model. */
final class CalibrationOptions {
    private static final List<String> DEPENDENT = List.of("--mean", "--std", "--ranges", "--save-statistics");

    private CalibrationOptions() {}

    static void addTo(CommandSpec spec) {
        spec.addOption(Options.repeated(
                        "--calibration",
                        "[KEY=]PATH",
                        "Typical inputs: a .npz or .npy, a folder of those or of images, or saved statistics. KEY"
                                + " names their signature. Repeatable.")
                .build());
        spec.addOption(numbers("--mean", "What to subtract from pixels of 0 to 255: one number, or one per channel."));
        spec.addOption(numbers("--std", "What to divide them by after that."));
        spec.addOption(OptionSpec.builder("--ranges")
                .type(String.class)
                .paramLabel("HOW")
                .description("error (the default), min-max, or a percentile such as 99.99: where each range ends.")
                .build());
        spec.addOption(OptionSpec.builder("--save-statistics")
                .type(Path.class)
                .converters(Options::outputFile)
                .paramLabel("FILE")
                .description("Save what was measured, to be merged with other shards' by --calibration.")
                .build());
    }

    private static OptionSpec numbers(String name, String description) {
        return Options.repeated(name, "N,N,N", description)
                .auxiliaryTypes(Double.class)
                .converters(text -> Options.number(text, Double::valueOf, "a number"))
                .splitRegex("\\s*,\\s*")
                .hideParamSyntax(true)
                .build();
    }

    /** The data that the arguments give, if any. */
    static Optional<Calibration> read(ParseResult arguments, Path output) {
        Calibration data = Options.<String>all(arguments, "--calibration").stream()
                .map(text -> data(arguments, text, output))
                .reduce(Calibration::and)
                .orElse(null);
        if (data == null) {
            for (String name : DEPENDENT)
                if (arguments.hasMatchedOption(name)) throw Options.invalid(arguments, name + " needs --calibration");
            return Optional.empty();
        }
        data = data.withNormalization(
                arguments.matchedOptionValue("--mean", List.of(0.0)),
                arguments.matchedOptionValue("--std", List.of(1.0)));
        Path saved = arguments.matchedOptionValue("--save-statistics", null);
        if (saved != null) {
            if (saved.toAbsolutePath()
                    .normalize()
                    .equals(output.toAbsolutePath().normalize()))
                throw Options.invalid(arguments, "--save-statistics and --output name the same file");
            Options.protect(arguments, "model", Options.model(arguments), saved);
            Options.protectInputs(arguments, saved);
            data = data.withStatisticsSavedTo(saved);
        }
        return Optional.of(withRanges(arguments, data));
    }

    /** A path that exists is taken as it is, even with an equals sign. */
    private static Calibration data(ParseResult arguments, String text, Path output) {
        int equals = text.indexOf('=');
        Path path;
        try {
            if (Files.exists(Options.path(text))) equals = -1;
            path = Options.path(text.substring(equals + 1));
        } catch (TypeConversionException e) {
            throw Options.invalid(arguments, "--calibration: " + e.getMessage());
        }
        for (Path written : List.of(
                output,
                arguments.matchedOptionValue("--save-statistics", output),
                arguments.matchedOptionValue("--save-recipe", output)))
            Options.protect(arguments, "calibration data", path, written);
        return equals < 0 ? Calibration.of(path) : Calibration.of(path).withSignature(text.substring(0, equals));
    }

    private static Calibration withRanges(ParseResult arguments, Calibration data) {
        String how = arguments.matchedOptionValue("--ranges", "error");
        try {
            return switch (how.toLowerCase(Locale.ROOT)) {
                case "error" -> data;
                case "min-max", "minmax" -> data.withMinMaxRanges();
                default -> data.withPercentileRanges(Double.parseDouble(how));
            };
        } catch (NumberFormatException _) {
            throw Options.invalid(
                    arguments, "--ranges takes error, min-max or a percentile such as 99.99, not '" + how + "'");
        }
    }
}
