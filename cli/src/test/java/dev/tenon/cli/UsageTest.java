package dev.tenon.cli;

import static dev.tenon.cli.Run.tenon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Tenon;
import dev.tenon.testkit.Generated;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class UsageTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            convrt m                                            | did you mean convert
            convert m                                           | --output
            convert -o f                                        | MODEL
            convert m other -o f                                | other
            convert m -o                                        | --output
            convert m -o -                                      | /dev/stdout
            convert m -o out/                                   | is a folder
            convert m -o f -o g                                 | only once
            convert m -o f --timings                            | did you mean --timing
            convert m -o f --to onnx                            | not one of tflite, mlir
            convert m -o f --input-tensor x=1xx2                | image=1x224x224x3
            convert m -o f --input-tensor x=-2                  | a size of -2
            convert m -o f --input-tensor x --input-tensor x=1  | given twice
            convert m -o f --disable-rule lower-cnst            | the nearest names are "lower-const"
            convert m -o f --select_tf_ops                      | did you mean --select-tf-ops?
            convert m -o f --quantise=int8                      | there is no option '--quantise'
            convert m -o f --saved_model_dir m                  | --saved_model_dir is for tflite_convert
            convert m f                                         | write 'tenon convert MODEL -o FILE
            convert m -o f.onnx                                 | writes no .onnx files
            convert m -o f --input-tensor 1x8x8x3               | image=1x224x224x3
            convert m -o f --input-tensor x:1,8,3               | image=1x224x224x3
            convert m -o f --mean a                             | 'a' is not a number
            convert https://localhost/m -o f                    | downloads nothing
            run m in.npz                                        | 'in.npz' is one argument too many
            run m -o out.json                                   | name a .npz or .npy
            model.h5                                            | start with one of convert, inspect
            version                                             | did you mean --version?
            help covert                                         | did you mean convert?
            inspect                                             | MODEL
            """)
    void wrongUsageExitsWithTwo(String line, String words) {
        tenon((Object[]) line.split(" ")).failed(2, "invalid-option", words);
    }

    @Test
    void noCommandShowsTheCommands() {
        assertThat(tenon()).isEqualTo(new Run(2, "", tenon("--help").succeeded()));
    }

    @Test
    void helpNeedsNoOtherArgument() {
        assertThat(tenon("convert", "-h").succeeded()).startsWith("Usage: tenon convert");
        assertThat(tenon("help", "convert")).isEqualTo(tenon("convert", "-h"));
    }

    @Test
    void outputThatIsLostIsAnError() {
        Run run = Run.capture(false, terminal -> {
            terminal.out().close();
            return Main.run(terminal, "--version");
        });
        run.failed(1, "cannot-write", "standard output");
    }

    @Test
    void printsTheVersion() {
        assertThat(tenon("--version").succeeded()).isEqualToIgnoringNewLines("tenon " + Tenon.version());
    }

    static Stream<Arguments> faults() {
        return Stream.of(
                Arguments.of(new OutOfMemoryError(), "out-of-memory", "-Xmx"),
                Arguments.of(new StackOverflowError(), "out-of-stack", "-Xss"),
                Arguments.of(new IllegalStateException("broken"), "internal-error", "TENON_TRACE=1"));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void aFaultIsOneErrorUnlessATraceIsAskedFor(Throwable fault, String code, String advice) {
        Run.capture(false, terminal -> Failures.report(fault, terminal)).failed(1, code, advice);
        assertThat(Run.capture(true, terminal -> Failures.report(fault, terminal))
                        .err())
                .contains("\tat ");
    }

    @ParameterizedTest
    @CsvSource({"999, 999 B", "1000, 1.0 kB", "999949, 999.9 kB", "999950, 1.0 MB", "3210000000, 3.2 GB"})
    void sizesAreRoundedToTheirUnit(long bytes, String text) {
        assertThat(Units.bytes(bytes)).isEqualTo(text);
    }

    @Test
    void theReferenceIsCurrent() throws IOException {
        StringBuilder commands = new StringBuilder();
        for (CommandLine command : Main.commandLine("").getSubcommands().values()) {
            String name = command.getCommandName();
            commands.append("## tenon %s\n\n```text\n%s```\n\n"
                    .formatted(name, tenon(name, "--help").succeeded()));
        }
        String template = Files.readString(Path.of("src/test/resources/cli.template.md"));
        Generated.assertCurrent(Path.of("../docs/cli.md"), template.replace("{commands}\n\n", commands));
    }
}
