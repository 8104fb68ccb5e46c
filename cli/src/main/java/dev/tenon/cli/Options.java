package dev.tenon.cli;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;

/** The kinds of option that commands have, and the options that they share. */
final class Options {
    private Options() {}

    static Path path(String text) {
        if (text.isEmpty()) throw new TypeConversionException("the path is empty");
        try {
            return Path.of(text);
        } catch (InvalidPathException e) {
            throw new TypeConversionException("'" + text + "' is not a path: " + e.getReason());
        }
    }

    static CommandSpec command(Command command, String name, String synopsis, String description) {
        CommandSpec spec = CommandSpec.wrapWithoutInspection(command).name(name);
        spec.usageMessage()
                .customSynopsis("tenon " + name + " " + synopsis)
                .description(description)
                .parameterListHeading("%n")
                .sortOptions(false)
                .longOptionsMaxWidth(28)
                .width(100);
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

    static <T> List<T> all(ParseResult arguments, String name) {
        return arguments.matchedOptionValue(name, List.of());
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
                .converters(Options::path)
                .paramLabel("MODEL")
                .description("A SavedModel's folder, or a frozen GraphDef in binary or text form.")
                .build());
    }

    static Path model(ParseResult arguments) {
        return arguments.matchedPositional(0).getValue();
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
