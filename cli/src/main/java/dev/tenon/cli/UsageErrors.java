package dev.tenon.cli;

import dev.tenon.console.Typos;
import java.util.List;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Says in a user's words what was wrong with a command line. */
final class UsageErrors {
    private UsageErrors() {}

    static String what(ParameterException failure) {
        if (failure instanceof UnmatchedArgumentException unmatched) {
            String typed = typed(unmatched);
            if (isOption(typed)) return "there is no option '" + typed + "'";
            return isTop(failure) ? "there is no command '" + typed + "'" : "'" + typed + "' is one argument too many";
        }
        String sentence = String.valueOf(failure.getMessage());
        return Character.toLowerCase(sentence.charAt(0)) + sentence.substring(1);
    }

    static String fix(ParameterException failure) {
        CommandSpec command = failure.getCommandLine().getCommandSpec();
        String help = "see '" + command.qualifiedName() + " --help'";
        if (failure instanceof UnmatchedArgumentException unmatched) {
            String typed = typed(unmatched);
            List<String> meant = isOption(typed) ? List.of() : Typos.meant(typed, commandsOf(command));
            if (meant.isEmpty() && (isOption(typed) || isTop(failure))) meant = Typos.meant(typed, optionsOf(command));
            if (!meant.isEmpty()) return "did you mean " + String.join(" or ", meant) + "?";
            if (isOption(typed)) return help + elsewhere(typed, command);
            if (isTop(failure)) return "start with one of " + String.join(", ", commandsOf(command));
        } else if (!(failure instanceof MissingParameterException)) {
            return help;
        }
        String[] synopsis = command.usageMessage().customSynopsis();
        return synopsis.length == 0 ? help : "write '" + synopsis[0] + "', or " + help;
    }

    /** Which other commands have an option. */
    private static String elsewhere(String option, CommandSpec command) {
        List<String> owners = Main.commandLine("").getSubcommands().values().stream()
                .filter(other -> optionsOf(other.getCommandSpec()).contains(option))
                .map(other -> other.getCommandName())
                .filter(name -> !name.equals(command.name()))
                .toList();
        return owners.isEmpty() ? "" : "; " + option + " is for " + String.join(", ", owners);
    }

    /** The first that did not fit; the others are mostly its values. */
    private static String typed(UnmatchedArgumentException failure) {
        String first =
                failure.getUnmatched().isEmpty() ? "" : failure.getUnmatched().getFirst();
        return isOption(first) ? first.split("=", 2)[0] : first;
    }

    private static boolean isOption(String argument) {
        return argument.length() > 1 && argument.startsWith("-");
    }

    private static boolean isTop(ParameterException failure) {
        return failure.getCommandLine().getParent() == null;
    }

    private static List<String> optionsOf(CommandSpec command) {
        return command.options().stream()
                .filter(option -> !option.hidden())
                .map(OptionSpec::longestName)
                .toList();
    }

    private static List<String> commandsOf(CommandSpec command) {
        return List.copyOf(command.subcommands().keySet());
    }
}
