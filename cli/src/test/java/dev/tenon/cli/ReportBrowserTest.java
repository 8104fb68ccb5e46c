package dev.tenon.cli;

import static dev.tenon.cli.Run.tenon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tenon.NdArray;
import dev.tenon.NumpyFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens reports in headless Chromium, and checks the document that their script has built. */
class ReportBrowserTest {
    private static final Optional<Path> BROWSER = Stream.of(
                    System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
            .map(each -> Path.of(each, "chromium"))
            .filter(Files::isExecutable)
            .findFirst();

    @TempDir
    Path folder;

    @BeforeEach
    void needsABrowser() {
        assumeTrue(BROWSER.isPresent(), "chromium is not on the PATH");
    }

    @Test
    void aQuantizedModelShowsItsErrorsAndMisfits() throws Exception {
        Random random = new Random(1);
        float[] pixels = new float[4 * 32 * 32 * 3];
        for (int i = 0; i < pixels.length; i++) pixels[i] = random.nextFloat();
        Path samples = folder.resolve("samples.npz");
        NumpyFiles.write(samples, Map.of("image", NdArray.ofFloats(pixels, 4, 32, 32, 3)));

        String shown = open("pool", Models.CLASSIFIER, "--quantize=int8", "--calibration", samples, "--target=micro");

        assertThat(shown)
                .contains("Target: micro", "Where the bytes go", "Where the multiply-adds go", "conv_2d + relu6")
                .containsPattern("Conv2D \\+ [^<]*Relu6 → conv_2d")
                .containsPattern("Made from</h3>.*?<span>MaxPool</span>")
                .contains("<h2>max_pool_2d</h2>", "filter_height</span><span>2<")
                .containsPattern("class=\"plot\".*<rect .*\\(conv_2d\\): [\\d.]+ dB");
    }

    @Test
    void namesStayText() throws Exception {
        String name = "</script><!--<blink '\"'>&amp;%s\u001b";
        Path model = Models.save(Models.frozen(name), folder);

        String shown = open("amp", model, "--input-tensor", name, "--output-tensor=scope/y");

        assertThat(shown)
                .contains("<p>&lt;/script&gt;&lt;!--&lt;blink '\"'&gt;&amp;amp;%s\\u001b</p>")
                .doesNotContain("<blink", "\u001b");
    }

    @Test
    void twoThousandOpsAreDrawnAndFound() throws Exception {
        var graph = Models.frozen("x").toBuilder();
        String last = "scope/y";
        for (int i = 0; i < 1998; i++) {
            var node = graph.getNode(1).toBuilder().setName("layer_" + i).setInput(0, last);
            // The input's edges are too long to be routed all.
            graph.addNode(i % 10 == 0 ? node.setOp("Mul").addInput("x") : node);
            last = node.getName();
        }

        String shown =
                open("layer_1500", Models.save(graph.build(), folder), "--input-tensor=x", "--output-tensor", last);

        assertThat(shown.split("<g class=\"node ", -1)).hasSize(1 + 2002);
        assertThat(shown)
                .contains("<b>2,000</b>", "1 of 1", "<p>layer_1500</p>", "edge long chosen")
                .containsOnlyOnce("match chosen");
    }

    /** Converts with a report, opens that with a search, and returns the document up to its scripts. */
    private String open(String search, Object... arguments) throws IOException, InterruptedException {
        Path page = folder.resolve("page.html"), document = folder.resolve("document"), log = folder.resolve("log");
        Run run = tenon(Stream.concat(
                        Stream.of("convert", "-o", folder.resolve("model.tflite"), "--report", page),
                        Stream.of(arguments))
                .toArray());
        assertThat(run.status()).as(run.err()).isZero();
        List<String> command = new ArrayList<>(List.of(
                BROWSER.orElseThrow().toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--enable-logging=stderr",
                "--window-size=1280,800",
                "--user-data-dir=" + folder.resolve("profile"),
                "--dump-dom",
                page.toUri() + "#search=" + search));
        if (System.getProperty("user.name").equals("root")) command.add(1, "--no-sandbox"); // or it will not start
        Process browser = new ProcessBuilder(command)
                .redirectOutput(document.toFile())
                .redirectError(log.toFile())
                .start();
        try {
            assertThat(browser.waitFor(2, TimeUnit.MINUTES)).isTrue();
        } finally {
            browser.descendants().forEach(ProcessHandle::destroyForcibly);
            browser.destroyForcibly();
        }
        // A script's error, and anything that the policy blocked, would be logged.
        assertThat(log).content(UTF_8).doesNotContain(":CONSOLE");
        String text = Files.readString(document);
        return text.substring(0, text.indexOf("<script type="));
    }
}
