package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class CompiledModelTest {
    private static final CompiledModel CLASSIFIER =
            Tenon.load(Path.of("../examples/classifier")).compile();
    private static final int PIXELS = 32 * 32 * 3;

    private static Map<String, NdArray> image(int seed) {
        return CLASSIFIER.signatures().getFirst().randomInputs(seed);
    }

    private static float[] scores(int seed) {
        return CLASSIFIER.newSession().run(image(seed)).get("scores").floats();
    }

    private static void assertRefused(ThrowingCallable call, String... words) {
        assertThatExceptionOfType(TenonException.class).isThrownBy(call).withMessageContainingAll(words);
    }

    @Test
    void threadsShareAModel() {
        List<float[]> together = IntStream.range(0, 8)
                .parallel()
                .mapToObj(CompiledModelTest::scores)
                .toList();
        for (int seed = 0; seed < 8; seed++)
            assertThat(together.get(seed)).containsExactly(scores(seed), within(1e-6f));
    }

    @Test
    void outputsOutliveTheNextRun() {
        ModelSession session = CLASSIFIER.newSession(2);
        NdArray first = session.run(image(1)).get("scores");
        assertThat(session.run(image(2)).get("scores")).isNotEqualTo(first);
        assertThat(first.floats()).containsExactly(scores(1), within(1e-6f));
    }

    @Test
    void aRunnerFillsTheCallersArraysAsTheBatchChanges() {
        SignatureRunner runner = CLASSIFIER.newSession().runner();
        float[] scores = new float[30];
        for (int batch : new int[] {1, 3, 2}) {
            float[] pixels = new float[batch * PIXELS];
            System.arraycopy(image(batch).get("image").floats(), 0, pixels, (batch - 1) * PIXELS, PIXELS);
            runner.resizeInput("image", batch, 32, 32, 3);
            runner.setInput("image", pixels);
            runner.run();
            assertThat(runner.readOutput("scores", scores)).isEqualTo(10 * batch);
            assertThat(Arrays.copyOfRange(scores, 10 * batch - 10, 10 * batch))
                    .containsExactly(scores(batch), within(1e-6f));
        }
    }

    @Test
    void aRunnerAllocatesNothingOnceShapesAreSettled() {
        SignatureRunner runner = CLASSIFIER.newSession().runner();
        runner.resizeInput("image", 1, 32, 32, 3);
        float[] pixels = new float[PIXELS], scores = new float[10];
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long least = Long.MAX_VALUE;
        for (int i = 0; i < 20; i++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            runner.setInput("image", pixels);
            runner.run();
            runner.readOutput("scores", scores);
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        assertThat(least).isZero();
    }

    @Test
    void aRunnerSaysWhatItExpected() {
        assertRefused(() -> CLASSIFIER.newSession().runner("other"), "unknown-signature", "serving_default");
        SignatureRunner runner = CLASSIFIER.newSession().runner();
        assertRefused(runner::run, "no array for input \"image\"");
        assertRefused(() -> runner.setInput("picture", new float[1]), "no input \"picture\"");
        assertRefused(() -> runner.setInput("image", new float[PIXELS]), "resizeInput");
        assertRefused(() -> runner.resizeInput("image", 1, 32, 32, 4), "expected float32 ?x32x32x3");
        runner.setInputs(image(0));
        assertRefused(() -> runner.setInput("image", new int[PIXELS]), "wrong type");
        assertRefused(() -> runner.setInput("image", new float[7]), "expected float32 1x32x32x3, got float32 7");
        assertThatIllegalStateException().isThrownBy(runner::outputs);
        runner.run();
        assertRefused(() -> runner.readOutput("scores", new float[9]), "room for float32 1x10");
        assertRefused(() -> runner.readOutput("scores", new byte[10]), "room for float32 1x10");
        assertRefused(() -> runner.readOutput("logits", new float[10]), "no output \"logits\"");
    }

    @Test
    void aProfileListsOpsInOrderWithTheShapesThatTheyHad() {
        SignatureRunner runner = CLASSIFIER.newSession().runner();
        runner.setInputs(image(0));
        List<OpTime> profile = runner.profile(3);
        assertThat(profile.getFirst().shapes()).startsWith("1x32x32x3, ");
        assertThat(profile.getLast().kind()).isEqualTo("softmax");
        assertThat(profile.getLast().shapes()).isEqualTo("1x10 -> 1x10");
    }
}
