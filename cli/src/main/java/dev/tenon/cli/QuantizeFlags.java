package dev.tenon.cli;

import dev.tenon.Calibration;
import dev.tenon.ConvertOptions;
import dev.tenon.InterfaceType;
import dev.tenon.Precision;
import dev.tenon.QuantizeOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** The options of {@code convert} that say how to quantize. */
final class QuantizeFlags {
    private QuantizeFlags() {}

    static void addTo(CommandSpec spec) {
        spec.addOption(Options.choice("--quantize", "MODE", EnumSet.complementOf(EnumSet.of(Precision.FLOAT)))
                .description("float16, weights, dynamic or int4; or int8 or int16x8, which need --calibration.")
                .build());
        spec.addOption(OptionSpec.builder("--recipe")
                .type(Path.class)
                .converters(Options::path)
                .paramLabel("FILE")
                .description("In place of --quantize, a JSON file with a mode for each pattern.")
                .build());
        addRefinements(spec);
    }

    /** The options that mean nothing without a mode. */
    private static void addRefinements(CommandSpec spec) {
        CalibrationOptions.addTo(spec);
        spec.addOption(Options.choice("--input-type", "TYPE", EnumSet.allOf(InterfaceType.class))
                .description("float32, int8, uint8 or int16: how an integer model takes its float inputs.")
                .build());
        spec.addOption(Options.choice("--output-type", "TYPE", EnumSet.allOf(InterfaceType.class))
                .description("The same for its float outputs. The default of both is float32.")
                .build());
        spec.addOption(Options.flag("--per-tensor", "Give weights one scale, not one per channel, for older runtimes.")
                .build());
        spec.addOption(Options.flag("--strict-integer", "Fail rather than leave in float an op that was to be integer.")
                .build());
        spec.addOption(Options.repeated(
                        "--keep-float",
                        "PATTERN,...",
                        "Leave in float the ops of a kind, such as softmax, or of a name, such as 'block_1*'. Repeatable.")
                .splitRegex("\\s*,\\s*")
                .hideParamSyntax(true)
                .build());
        spec.addOption(OptionSpec.builder("--min-snr")
                .type(Double.class)
                .converters(text -> Options.number(text, Double::valueOf, "a number"))
                .paramLabel("DB")
                .description(
                        "Keep as few layers at a higher precision as give every output this signal-to-noise ratio.")
                .build());
        spec.addOption(OptionSpec.builder("--save-recipe")
                .type(Path.class)
                .converters(Options::outputFile)
                .paramLabel("FILE")
                .description("Write the choices, and the layers that --min-snr found, for --recipe.")
                .build());
    }

    /** Adds the quantization that the arguments ask for, if any. */
    static ConvertOptions ifAsked(ParseResult arguments, Path output, ConvertOptions conversion) {
        Precision precision = arguments.matchedOptionValue("--quantize", null);
        Path recipe = arguments.matchedOptionValue("--recipe", null);
        if (precision != null && recipe != null)
            throw Options.invalid(arguments, "--quantize does not go with --recipe, which has a mode of its own");
        if (precision == null && recipe == null) {
            refuseRefinements(arguments);
            return conversion;
        }
        if (recipe != null) Options.protect(arguments, "recipe", recipe, output);
        recipeToSave(arguments).ifPresent(file -> checkRecipeToSave(arguments, file, output));
        QuantizeOptions options =
                refined(arguments, recipe != null ? QuantizeOptions.ofRecipe(recipe) : QuantizeOptions.of(precision));
        Optional<Calibration> calibration = CalibrationOptions.read(arguments, output);
        return conversion.withQuantization(
                calibration.map(options::withCalibration).orElse(options));
    }

    static Optional<Path> recipeToSave(ParseResult arguments) {
        return Optional.ofNullable(arguments.matchedOptionValue("--save-recipe", null));
    }

    private static void refuseRefinements(ParseResult arguments) {
        CommandSpec refinements = CommandSpec.create();
        addRefinements(refinements);
        for (OptionSpec option : refinements.options()) {
            if (arguments.hasMatchedOption(option.longestName()))
                throw Options.invalid(arguments, option.longestName() + " needs --quantize or --recipe");
        }
    }

    /** A search may take minutes, so a plain mistake is caught before it. */
    private static void checkRecipeToSave(ParseResult arguments, Path file, Path output) {
        Path place = file.toAbsolutePath().normalize();
        if (place.equals(output.toAbsolutePath().normalize()))
            throw Options.invalid(arguments, "--save-recipe and --output name the same file");
        if (Files.isDirectory(place) || !Files.isDirectory(place.resolveSibling("")))
            throw Options.invalid(
                    arguments, "--save-recipe must name a file in a folder that exists, not '" + file + "'");
        Options.protectInputs(arguments, file);
    }

    private static QuantizeOptions refined(ParseResult arguments, QuantizeOptions options) {
        if (arguments.hasMatchedOption("--input-type"))
            options = options.withInputType(
                    arguments.matchedOption("--input-type").getValue());
        if (arguments.hasMatchedOption("--output-type"))
            options = options.withOutputType(
                    arguments.matchedOption("--output-type").getValue());
        if (arguments.matchedOptionValue("--per-tensor", false)) options = options.withPerTensorScales();
        if (arguments.matchedOptionValue("--strict-integer", false)) options = options.withStrictInteger();
        for (String pattern : Options.<String>all(arguments, "--keep-float"))
            options = options.withPrecision(pattern, Precision.FLOAT);
        if (arguments.hasMatchedOption("--min-snr"))
            options = options.withMinSnr(arguments.matchedOptionValue("--min-snr", 0.0));
        return options;
    }
}
