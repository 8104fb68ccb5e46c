package dev.tenon.cli;

import dev.tenon.ConvertOptions;
import dev.tenon.Model;
import dev.tenon.NdArray;
import dev.tenon.NumpyFiles;
import dev.tenon.Tenon;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Function;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;

/** The kinds of option that commands have, and the options that they share. */
final class Options {
    static final int HELP_WIDTH = 100;

    private Options() {}

    static Path path(String text) {
        if (text.isEmpty()) throw new TypeConversionException("the path is empty");
        try {
            return Path.of(text);
        } catch (InvalidPathException e) {
            throw new TypeConversionException("'" + text + "' is not a path: " + e.getReason());
        }
    }

    /** Refuses two spellings that would otherwise make a file of a surprising name. */
    static Path outputFile(String text) {
        if (text.endsWith("/")) throw new TypeConversionException("'" + text + "' is a folder; name a file in it");
        return output(text);
    }

    private static Path input(String text) {
        if (text.equals("-")) throw new TypeConversionException("for MLIR on standard input, write /dev/stdin");
        if (text.matches("(?i)(https?|gs|s3)://.*"))
            throw new TypeConversionException("Tenon downloads nothing; fetch '" + text + "', and give its path");
        return path(text);
    }

    /** A file or a folder. */
    static Path output(String text) {
        if (text.equals("-")) throw new TypeConversionException("for standard output, write /dev/stdout");
        return path(text);
    }

    static ParameterException invalid(ParseResult arguments, String what) {
        return new ParameterException(arguments.commandSpec().commandLine(), what);
    }

    static CommandSpec command(Command command, String name, String synopsis, String description) {
        CommandSpec spec = CommandSpec.wrapWithoutInspection(command).name(name);
        spec.usageMessage()
                .customSynopsis("tenon " + name + " " + synopsis)
                .description(description)
                .parameterListHeading("%n")
                .sortOptions(false)
                .longOptionsMaxWidth(28)
                .width(HELP_WIDTH);
        return spec;
    }

    static OptionSpec.Builder flag(String name, String description) {
        return OptionSpec.builder(name).type(boolean.class).description(description);
    }

    static OptionSpec.Builder repeated(String name, String label, String description) {
        return OptionSpec.builder(name)
                .type(List.class)
                .auxiliaryTypes(String.class)
                .paramLabel(label)
                .description(description);
    }

    /** An option whose value is one of some constants, in lower case with hyphens. */
    static <E extends Enum<E>> OptionSpec.Builder choice(String name, String label, Set<E> choices) {
        return OptionSpec.builder(name)
                .type(choices.iterator().next().getDeclaringClass())
                .converters(text -> chosen(choices, text))
                .completionCandidates(choices.stream().map(Options::spell).toList())
                .paramLabel(label);
    }

    private static <E extends Enum<E>> E chosen(Set<E> choices, String text) {
        for (E choice : choices) if (spell(choice).equalsIgnoreCase(text.replace('_', '-'))) return choice;
        List<String> names = choices.stream().map(Options::spell).toList();
        throw new TypeConversionException("'" + text + "' is not one of " + String.join(", ", names));
    }

    static Number number(String text, Function<String, Number> parser, String kind) {
        try {
            return parser.apply(text);
        } catch (NumberFormatException _) {
            throw new TypeConversionException("'" + text + "' is not " + kind);
        }
    }

    static String spell(Enum<?> choice) {
        return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static <T> List<T> all(ParseResult arguments, String name) {
        return arguments.matchedOptionValue(name, List.of());
    }

    static void addJson(CommandSpec spec) {
        spec.addOption(flag("--json", "Print JSON, for programs to read.").build());
    }

    static boolean wantsJson(ParseResult arguments) {
        return arguments.matchedOptionValue("--json", false);
    }

    static void addHelp(CommandSpec spec) {
        spec.addOption(OptionSpec.builder("-h", "--help")
                .usageHelp(true)
                .description("Print this help.")
                .build());
    }

    static void addModel(CommandSpec spec) {
        spec.addPositional(PositionalParamSpec.builder()
                .index("0")
                .required(true)
                .type(Path.class)
                .converters(Options::input)
                .paramLabel("MODEL")
                .description(
                        "A .tflite file, a SavedModel's folder, a frozen GraphDef, a Keras file or StableHLO; or an archive of one.")
                .build());
        addWeights(spec);
    }

    static void addWeights(CommandSpec spec) {
        spec.addOption(OptionSpec.builder("--weights")
                .type(Path.class)
                .converters(Options::path)
                .paramLabel("FILE")
                .description("The weights, if the model is the JSON of a Keras architecture.")
                .build());
    }

    static Model load(ParseResult arguments) {
        Path weights = arguments.matchedOptionValue("--weights", null);
        return weights == null ? Tenon.load(model(arguments)) : Tenon.load(model(arguments), weights);
    }

    static Path model(ParseResult arguments) {
        return arguments.matchedPositional(0).getValue();
    }

    /** The options that choose a part of a model. */
    static void addSelection(CommandSpec spec, String signatureDescription) {
        spec.addOption(repeated("--signature", "KEY", signatureDescription).build());
        addTags(spec);
        spec.addOption(repeated(
                        "--input-tensor",
                        "NAME[=SHAPE]",
                        "An input: cuts the graph at a tensor, or fixes unknown sizes, as in image=1x224x224x3."
                                + " A size of ? stays unknown. Repeatable.")
                .auxiliaryTypes(InputArgument.class)
                .converters(InputArgument::parse)
                .build());
        spec.addOption(repeated("--output-tensor", "NAME", "An output. What no output needs is left out. Repeatable.")
                .build());
        spec.addOption(repeated(
                        "--decompositions", "FILE", "MLIR text that defines custom ops in terms of others. Repeatable.")
                .auxiliaryTypes(Path.class)
                .converters(Options::path)
                .build());
    }

    static ConvertOptions selection(ParseResult arguments) {
        ConvertOptions options = selectionOfAnySignature(arguments);
        for (String key : Options.<String>all(arguments, "--signature")) options = options.withSignature(key);
        return options;
    }

    static ConvertOptions selectionOfAnySignature(ParseResult arguments) {
        ConvertOptions options = ConvertOptions.defaults().withTags(tags(arguments));
        for (InputArgument input : Options.<InputArgument>all(arguments, "--input-tensor")) {
            options = input.addTo(options);
        }
        for (String name : Options.<String>all(arguments, "--output-tensor")) options = options.withOutput(name);
        for (Path file : Options.<Path>all(arguments, "--decompositions")) options = options.withDecompositions(file);
        return options;
    }

    /** The remark ends the description, and says what happens without the option. */
    static void addInputs(CommandSpec spec, String remark) {
        String description =
                "A .npz or .npy file. Arrays go to the inputs by name, or by position if no name matches. Repeatable.";
        spec.addOption(repeated("--inputs", "FILE", description + remark)
                .auxiliaryTypes(Path.class)
                .converters(Options::path)
                .build());
    }

    /** The arrays of all the files, in order. */
    static SequencedMap<String, NdArray> inputs(ParseResult arguments) {
        SequencedMap<String, NdArray> arrays = new LinkedHashMap<>();
        for (Path file : Options.<Path>all(arguments, "--inputs")) {
            NumpyFiles.read(file).forEach((name, array) -> {
                if (arrays.put(name, array) != null)
                    throw invalid(arguments, "two files have an array named '" + name + "'");
            });
        }
        return arrays;
    }

    /** Refuses an output that would take the place of a file of {@code --inputs}, {@code --decompositions} or {@code --weights}. */
    static void protectInputs(ParseResult arguments, Path output) {
        for (Path file : Options.<Path>all(arguments, "--inputs")) protect(arguments, "inputs", file, output);
        for (Path file : Options.<Path>all(arguments, "--decompositions"))
            protect(arguments, "decompositions", file, output);
        Path weights = arguments.matchedOptionValue("--weights", null);
        if (weights != null) protect(arguments, "weights", weights, output);
    }

    static void protect(ParseResult arguments, String role, Path file, Path output) {
        try {
            if (!Files.isRegularFile(output) || !Files.isSameFile(file, output)) return;
        } catch (IOException _) {
            return; // Reading or writing will fail too, and say why.
        }
        throw invalid(arguments, "the output would replace the " + role + " '" + file + "'");
    }

    static void addTags(CommandSpec spec) {
        spec.addOption(repeated(
                        "--tags",
                        "T,T",
                        "Which of a SavedModel's graphs to read. The default is serve, or the only one.")
                .splitRegex("\\s*,\\s*")
                .hideParamSyntax(true)
                .build());
    }

    static String[] tags(ParseResult arguments) {
        return Options.<String>all(arguments, "--tags").toArray(new String[0]);
    }
}
