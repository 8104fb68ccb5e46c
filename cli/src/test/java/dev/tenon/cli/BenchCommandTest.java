package dev.tenon.cli;

import static dev.tenon.cli.Run.tenon;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BenchCommandTest {
    @Test
    void printsVersionedJson() {
        assertThat(tenon("bench", Models.CLASSIFIER, "--json", "--seconds=0", "--threads=2")
                        .out())
                .contains("\"version\" : 1", "\"threads\" : 2", "\"runs\" : 5", "\"signature\" : \"serving_default\"")
                .containsPattern("\"median_ms\" : [0-9]")
                .containsIgnoringWhitespaces("\"inputs\" : {\"image\" : [1, 32, 32, 3]}")
                .doesNotContain("kinds");
    }

    @Test
    void profilesByKindAndByOp() {
        assertThat(tenon("bench", Models.CLASSIFIER, "--profile", "--seconds=0").out())
                .containsSubsequence(
                        "Median ",
                        "image: float32 1x32x32x3",
                        "By kind",
                        "1 softmax",
                        "Costliest ops",
                        "softmax  1x10 -> 1x10");
        assertThat(tenon("bench", Models.CLASSIFIER, "--profile", "--seconds=0", "--json")
                        .out())
                .containsSubsequence("\"kinds\"", "\"count\" : 1", "\"ops\"", "\"shapes\" : \"1x10 -> 1x10\"");
    }

    @Test
    void warnsIfTheWarmUpWasCutShort() {
        Run run = tenon("bench", Models.CLASSIFIER, "--seconds=0");
        assertThat(run.status()).isZero();
        assertThat(run.err()).startsWith("warning: the JIT had not settled");
    }

    @Test
    void refusesATimeThatIsNone() {
        tenon("bench", Models.CLASSIFIER, "--seconds=-1").failed(2, "invalid-option", "number of seconds");
    }
}
