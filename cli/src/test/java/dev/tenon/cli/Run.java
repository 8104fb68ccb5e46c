package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;

/** What one command line did, run in this JVM. */
record Run(int status, String out, String err) {
    static Run tenon(Object... arguments) {
        String[] args = Arrays.stream(arguments).map(Object::toString).toArray(String[]::new);
        return capture(false, terminal -> Main.run(terminal, args));
    }

    /** The command in a JVM of its own. */
    static ProcessBuilder process(List<String> jvmFlags, Object... arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmFlags);
        command.addAll(
                List.of("-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"), Main.class.getName()));
        for (Object argument : arguments) command.add(argument.toString());
        return new ProcessBuilder(command);
    }

    static Run capture(boolean traces, ToIntFunction<Terminal> action) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(), err = new ByteArrayOutputStream();
        int status = action.applyAsInt(new Terminal(printing(out), printing(err), traces));
        return new Run(status, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
    }

    /** Returns the output. */
    String succeeded() {
        assertThat(err).isEmpty();
        assertThat(status).isZero();
        return out;
    }

    /** Exactly one error, with this code and these words, and nothing else. */
    void failed(int expectedStatus, String code, String... words) {
        assertThat(err)
                .startsWith("error[" + code + "]: ")
                .containsOnlyOnce("error[")
                .contains("fix: ");
        assertThat(err).doesNotContain("\tat ").contains(words);
        assertThat(out).isEmpty();
        assertThat(status).isEqualTo(expectedStatus);
    }

    /** What every command owes to any file, however damaged. */
    void succeededOrRefused(int seed) {
        if (status == 0) return;
        assertThat(err)
                .as("seed %d", seed)
                .startsWith("error[")
                .containsOnlyOnce("error[")
                .contains("fix: ")
                .doesNotContain("internal-error", "out-of-", "Exception", "\tat ");
        assertThat(status).isOne();
    }

    private static PrintStream printing(OutputStream bytes) {
        return new PrintStream(bytes, true, StandardCharsets.UTF_8);
    }
}
