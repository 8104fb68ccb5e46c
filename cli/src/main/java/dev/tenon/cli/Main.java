package dev.tenon.cli;

import dev.tenon.Tenon;
import dev.tenon.console.ActivityWatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code tenon} command. */
public final class Main {
    static final int SUCCESS = 0;
    static final int REFUSED = 1;
    static final int WRONG_USAGE = 2;
    /** What a shell reports of a command that SIGPIPE ended. */
    static final int READER_LEFT = 141;

    private Main() {}

    public static void main(String[] args) {
        configure();
        int status = runOnStandardStreams(args);
        if (status != SUCCESS) System.exit(status); // which starts the JDK's logging, so success just returns
    }

    static int runOnStandardStreams(String... args) {
        boolean traces =
                !System.getenv().getOrDefault(Failures.TRACE_VARIABLE, "").isEmpty();
        try (ActivityWatch watch = new ActivityWatch()) {
            ProgressLine line = new ProgressLine(watch);
            if (!ProgressTicker.isInTheWay(args)) new ProgressTicker(line).start();
            int status = run(new Terminal(line.around(System.out), line.around(System.err), traces), true, args);
            line.end();
            return status;
        }
    }

    static void configure() {
        // Picocli would load java.sql and java.time by reflection, for converters that no option here has.
        System.setProperty("picocli.converters.excludes", ".*");
        // The HDF5 reader logs through SLF4J, which would warn that this program has no logger.
        System.setProperty("slf4j.internal.verbosity", "ERROR");
    }

    /** Returns the exit status. */
    static int run(Terminal terminal, String... args) {
        return run(terminal, false, args);
    }

    private static int run(Terminal terminal, boolean isStandardOutput, String[] args) {
        try {
            String first = args.length == 0 ? "" : args[0];
            CommandLine tenon = commandLine(first);
            String[] spelled = first.equals(OptCommand.NAME)
                    ? OptCommand.inPicocliForm(
                            args,
                            Objects.requireNonNull(tenon.getSubcommands().get(first))
                                    .getCommandSpec())
                    : withHelpAsOption(args);
            if (first.equals(TfliteConvertCommand.NAME))
                spelled = TfliteConvertFlag.inPicocliForm(
                        args, Objects.requireNonNull(tenon.getSubcommands().get(first)));
            int status = dispatch(tenon.parseArgs(spelled), terminal);
            if (!terminal.out().checkError()) return status;
            return isStandardOutput && printsToPipe() ? READER_LEFT : Failures.reportLostOutput(terminal);
        } catch (RuntimeException | Error failure) {
            return Failures.report(failure, terminal);
        }
    }

    /** A pipe fails only when its reader has had enough, as {@code head} does, and that needs no message. */
    private static boolean printsToPipe() {
        try {
            int typeBits = 0170000, fifo = 0010000;
            return ((int) Files.getAttribute(Path.of("/dev/stdout"), "unix:mode") & typeBits) == fifo;
        } catch (IOException | UnsupportedOperationException _) {
            return false;
        }
    }

    /** Declaring a command takes time, so those after the one that is named {@code first} are left out. */
    static CommandLine commandLine(String first) {
        CommandSpec tenon = CommandSpec.create().name("tenon");
        tenon.usageMessage()
                .description(
                        "Converts TensorFlow, Keras and StableHLO models to .tflite files, and runs and serves them.")
                .synopsisSubcommandLabel("COMMAND")
                .width(Options.HELP_WIDTH)
                .footer(
                        "",
                        "Start with 'tenon inspect MODEL', and 'tenon convert MODEL -o model.tflite'.",
                        "Run 'tenon COMMAND --help' for a command's options.");
        tenon.addOption(OptionSpec.builder("-V", "--version")
                .versionHelp(true)
                .description("Print the version.")
                .build());
        Options.addHelp(tenon);
        for (Command command : List.of(
                new ConvertCommand(),
                new InspectCommand(),
                new RunCommand(),
                new BenchCommand(),
                new VerifyCommand(),
                new OptCommand(),
                new ServeCommand(),
                new TfliteConvertCommand())) {
            CommandSpec spec = command.spec();
            Options.addHelp(spec);
            tenon.addSubcommand(spec.name(), spec);
            if (spec.name().equals(first)) break;
        }
        return new CommandLine(tenon).setExpandAtFiles(false); // a model's path may begin with @
    }

    /** {@code tenon help convert} means {@code tenon convert --help}. */
    private static String[] withHelpAsOption(String[] args) {
        String[] spelled = args.clone();
        if (args.length > 0 && args[0].equals("help")) {
            spelled[0] = args[args.length - 1];
            spelled[args.length - 1] = "--help";
        }
        return spelled;
    }

    private static int dispatch(ParseResult parsed, Terminal terminal) {
        ParseResult last = parsed.hasSubcommand() ? parsed.subcommand() : parsed;
        CommandLine command = last.commandSpec().commandLine();
        // Picocli forgives anything beside --help, even a command that there is not.
        if (!parsed.unmatched().isEmpty()) throw new UnmatchedArgumentException(command, parsed.unmatched());
        if (parsed.isUsageHelpRequested() || last.isUsageHelpRequested()) {
            terminal.out().print(command.getUsageMessage(CommandLine.Help.Ansi.OFF));
        } else if (parsed.isVersionHelpRequested()) {
            terminal.out().println("tenon " + Tenon.version());
        } else if (command.getCommand() instanceof Command chosen) {
            chosen.run(last, terminal);
        } else {
            terminal.err().print(command.getUsageMessage(CommandLine.Help.Ansi.OFF));
            return WRONG_USAGE;
        }
        return SUCCESS;
    }
}
