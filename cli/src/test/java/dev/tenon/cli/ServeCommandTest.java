package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.serve.ServerOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine.ParseResult;

@Timeout(120)
class ServeCommandTest {
    @TempDir
    Path folder;

    private static ParseResult parse(String line) {
        return Main.commandLine("serve")
                .parseArgs(("serve " + line).split(" ", -1))
                .subcommand();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--port=0 | MODEL",
                "m --port=65536 | '--port': '65536' is not a number from 0 to 65535",
                "m --rest_api_timeout_in_ms=soon | '--rest_api_timeout_in_ms'",
                "m --rest_api_port=0 | turns off",
                "m --max-body-size=2G | to 1G",
                "m --enable_batching=maybe | not true or false",
                "m --max-batch-size=8 | needs --enable-batching",
                "m --enable_batching=false --batching_parameters_file=f | needs --enable-batching",
                "m --enable-batching --allowed-batch-sizes=4,2 | batching options",
                "m --model_base_path=n | only one of",
                "--model_base_path=gs://bucket/m | is not a local path; copy or mount",
                "m --name=.. | another --name",
                "m --ssl_config_file=f | no TLS"
            })
    void wrongFlagsAreRefusedBeforeAnythingStarts(String line, String words) {
        Run.tenon((Object[]) ("serve " + line).split(" ", -1)).failed(2, "invalid-option", words);
    }

    @Test
    void theServerIsPrivateByDefault() {
        ServerOptions options = HttpFlags.read(parse("m"), _ -> {}, _ -> {});
        assertThat(options.host()).isEqualTo("127.0.0.1");
        assertThat(options.port()).isEqualTo(8501);
        assertThat(options.cors()).isFalse();
    }

    @Test
    void tensorFlowServingsFlagsAreHonouredOrWarnedOf() {
        ParseResult arguments = parse("--port=8500 --rest_api_port=9001 --rest_api_num_threads 3 --request-timeout-ms=1"
                + " --rest_api_timeout_in_ms=5000 --max-body-size=2MiB --grpc_max_threads=4 --ssl_config_file="
                + " --prefer_tflite_model=false --monitoring_config_file= --enable_batching m --allowed-batch-sizes=2,8"
                + " --max-batch-size=8 --mixed_precision=bfloat16 --enable_grpc_healthcheck_service=false");
        List<String> warnings = new ArrayList<>();
        ForeignFlags.check(arguments, warnings::add);
        ServerOptions options = HttpFlags.read(arguments, _ -> {}, warnings::add);
        assertThat(options.port()).isEqualTo(9001);
        assertThat(options.limits().threads()).isEqualTo(3);
        assertThat(options.limits().requestTimeout()).hasSeconds(5);
        assertThat(options.limits().bodyBytes()).isEqualTo(2 << 20);
        assertThat(Options.model(arguments)).hasToString("m");
        assertThat(BatchingFlags.read(arguments).orElseThrow().allowedBatchSizes())
                .containsExactly(2, 8);
        assertThat(warnings).hasSize(4);
        assertThat(String.join("\n", warnings))
                .contains("--grpc_max_threads is ignored", "--host", "--port is ignored");
    }

    @Test
    void aPortInUseIsOneError() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            Run.tenon("serve", Models.CLASSIFIER, "--port", taken.getLocalPort())
                    .failed(1, "cannot-listen", "port " + taken.getLocalPort(), "--port");
        }
    }

    @Test
    void aMissingModelIsOneError() {
        Run.tenon("serve", folder.resolve("none"), "--port=0").failed(1, "missing-file", "none");
    }

    private Process serve(Object... arguments) throws IOException {
        List<Object> command = new ArrayList<>(List.of("serve", "--port=0"));
        command.addAll(List.of(arguments));
        return Run.process(
                        List.of("-Djava.io.tmpdir=" + Files.createDirectory(folder.resolve("copies"))),
                        command.toArray())
                .redirectError(folder.resolve("errors").toFile())
                .start();
    }

    private List<Path> copies() throws IOException {
        try (Stream<Path> copies = Files.list(folder.resolve("copies"))) {
            return copies.toList();
        }
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void sigtermDuringTheFirstLoadLeavesNoCopy() throws IOException, InterruptedException {
        Process server = serve(Models.CLASSIFIER);
        try {
            while (server.isAlive()
                    && server.getInputStream().available() == 0
                    && copies().stream().noneMatch(copy -> Files.exists(copy.resolve("saved_model.pb")))) {
                Thread.sleep(1);
            }
            server.destroy();
            server.waitFor();
            assertThat(copies()).isEmpty();
        } finally {
            server.destroyForcibly();
        }
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void anArchiveIsServedUnderItsStemAndLeavesNoFiles() throws IOException, InterruptedException {
        Path archive = folder.resolve("hub.tar.gz"); // The content decides the kind.
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(archive))) {
            zip.putNextEntry(new ZipEntry("graph.pb"));
            Models.frozen("x").writeTo(zip);
            // Deleting these takes longer than stopping the server.
            for (int i = 0; i < 3000; i++) zip.putNextEntry(new ZipEntry("images/" + i + "/"));
        }
        Process server = serve(archive);
        try {
            assertThat(server.inputReader().readLine()).startsWith("Serving at");
            server.destroy();
            assertThat(server.waitFor()).isZero();
            assertThat(folder.resolve("errors")).content().contains("model \"hub\" version 1");
            assertThat(copies()).isEmpty();
        } finally {
            server.destroyForcibly();
        }
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void servesUntilSigtermAndThenSucceeds() throws IOException, InterruptedException {
        Path model = Models.save(Models.frozen("x"), folder), errors = folder.resolve("errors");
        Process server = serve(model, "--enable-batching", "--output-tensor=hidden");
        try {
            String line = server.inputReader().readLine();
            assertThat(line).as(Files.readString(errors)).startsWith("Serving at http://127.0.0.1:");
            HttpRequest request = HttpRequest.newBuilder(
                            URI.create(line.substring(line.indexOf("http")) + "/v1/models/graph:predict"))
                    .POST(HttpRequest.BodyPublishers.ofString("{\"instances\": [[0, 0, 0, 0]]}"))
                    .build();
            try (HttpClient client = HttpClient.newHttpClient()) {
                assertThat(client.send(request, HttpResponse.BodyHandlers.ofString())
                                .body())
                        .isEqualToIgnoringWhitespace("{\"predictions\": [[0.0, 0.0, 0.0, 0.0]]}");
            }
            server.destroy();
            assertThat(server.waitFor()).isZero();
            assertThat(Files.readString(errors)).doesNotContain("SLF4J", "jetty", "error", "warning");
        } finally {
            server.destroyForcibly();
        }
    }
}
