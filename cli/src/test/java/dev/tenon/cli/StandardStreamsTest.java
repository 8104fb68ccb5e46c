package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.condition.OS.LINUX;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;

/** What only a process of its own can show. */
class StandardStreamsTest {
    @TempDir
    Path folder;

    private Process bench(String... jvmFlags) throws IOException {
        return Run.process(List.of(jvmFlags), "bench", Models.CLASSIFIER, "--seconds=0.5")
                .redirectErrorStream(true)
                .start();
    }

    @Test
    void longWorkDrawsOnATerminalAndNeverInAPipe() throws Exception {
        Path terminal = folder.resolve("terminal");
        Process drawing = bench("-Dtenon.terminal=" + terminal), plain = bench();
        for (Process each : List.of(drawing, plain)) {
            assertThat(each.getInputStream())
                    .asString(StandardCharsets.UTF_8)
                    .contains("Median")
                    .doesNotContain("[0:");
            assertThat(each.waitFor()).isZero();
        }
        assertThat(terminal).content().startsWith("[0:").containsPattern("\r +\r$");
    }

    @Test
    @EnabledOnOs(LINUX)
    void aReaderThatLeavesEarlyGetsNoError() throws Exception {
        Process opt = Run.process(List.of(), "opt").start();
        opt.getInputStream().close();
        opt.getOutputStream().close();
        assertThat(opt.getErrorStream()).isEmpty();
        assertThat(opt.waitFor()).isEqualTo(141);
    }
}
