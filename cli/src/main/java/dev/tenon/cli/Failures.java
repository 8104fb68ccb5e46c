package dev.tenon.cli;

import dev.tenon.TenonException;
import dev.tenon.serve.ListenException;
import dev.tenon.serve.models.ModelException;
import picocli.CommandLine.ParameterException;

/** Turns whatever was thrown into one message and an exit status. */
final class Failures {
    static final String TRACE_VARIABLE = "TENON_TRACE";

    private Failures() {}

    static int report(Throwable failure, Terminal terminal) {
        terminal.err().println(message(failure));
        if (terminal.traces()) failure.printStackTrace(terminal.err());
        boolean usage = failure instanceof ParameterException
                || (failure instanceof TenonException known && known.code().equals("invalid-option"));
        return usage ? Main.WRONG_USAGE : Main.REFUSED;
    }

    static int reportLostOutput(Terminal terminal) {
        terminal.err().println(error("cannot-write", "cannot write to standard output", "", "check where it leads"));
        return Main.REFUSED;
    }

    private static String message(Throwable failure) {
        return switch (failure) {
            case TenonException known -> String.valueOf(known.getMessage());
            case ModelException _, ListenException _ -> String.valueOf(failure.getMessage());
            case ParameterException usage ->
                error("invalid-option", UsageErrors.what(usage), "", UsageErrors.fix(usage));
            case OutOfMemoryError _ ->
                error(
                        "out-of-memory",
                        "Tenon ran out of memory",
                        "the heap is limited to "
                                + Units.bytes(Runtime.getRuntime().maxMemory()),
                        "allow more, as with TENON_JAVA_OPTS=-Xmx8g");
            case StackOverflowError _ ->
                error(
                        "out-of-stack",
                        "Tenon ran out of stack",
                        "the model is nested too deeply",
                        "allow more, as with TENON_JAVA_OPTS=-Xss64m");
            default ->
                error(
                        "internal-error",
                        "Tenon has a bug",
                        failure.toString(),
                        "report it, with what the command prints when " + TRACE_VARIABLE + "=1 is set");
        };
    }

    private static String error(String code, String what, String why, String fix) {
        return "error[" + code + "]: " + Terminal.printable(what)
                + (why.isEmpty() ? "" : "\n  why: " + Terminal.printable(why))
                + "\n  fix: " + Terminal.printable(fix);
    }
}
