package dev.tenon.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.BatchingOptions;
import dev.tenon.ir.DType;
import dev.tenon.serve.models.LoadOptions;
import dev.tenon.serve.models.ModelConfig;
import dev.tenon.serve.models.Models;
import dev.tenon.testkit.TestGraph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A server on loopback whose clock moves only when a test says so. */
final class TestServer implements AutoCloseable {
    static final int BODY_BYTES = 1000;
    static final String ROW = "{\"instances\": [[1, 2]]}";

    /** A call waits for a second one, however long that takes. */
    static final LoadOptions IN_PAIRS = LoadOptions.defaults()
            .withBatching(BatchingOptions.defaults().withMaxBatchSize(2).withBatchTimeout(Duration.ofHours(1)));

    final ModelServer server;
    Models models;
    private final int port;
    private final AtomicLong clock = new AtomicLong();
    private final List<Client> clients = new CopyOnWriteArrayList<>();
    private final List<String> faults = new CopyOnWriteArrayList<>();

    TestServer(String name, Path model, LoadOptions load, Limits limits, boolean cors) {
        ServerOptions options =
                new ServerOptions(ServerOptions.LOOPBACK, 0, limits, Optional.of("/own"), cors, faults::add);
        server = ModelServer.start(
                options,
                listener -> models = Models.open(List.of(ModelConfig.of(name, model)), load.withListener(listener)),
                clock::get,
                Duration.ofHours(1));
        port = server.port();
    }

    TestServer(Path model, LoadOptions load, Limits limits) {
        this("m", model, load, limits, false);
    }

    static Limits limits(long bufferedBytes, int connections, int pendingRequests) {
        return new Limits(
                BODY_BYTES,
                bufferedBytes,
                connections,
                2,
                pendingRequests,
                Duration.ofSeconds(30),
                Duration.ofSeconds(10));
    }

    static Limits roomy() {
        return limits(1 << 20, 100, 100);
    }

    /** The model adds its version to the second of each row's two numbers. Returns the folder. */
    static Path saveVersion(Path folder, int version) throws IOException {
        TestGraph graph = new TestGraph();
        graph.op(
                "AddV2",
                graph.input("x", DType.F32, -1, 2),
                graph.op("Pack", List.of(graph.scalar(0f), graph.scalar((float) version))));
        return save(folder, version, graph.toGraphDef().toByteArray());
    }

    static Path save(Path folder, int version, byte[] graph) throws IOException {
        Files.write(Files.createDirectories(folder.resolve("" + version)).resolve("model.pb"), graph);
        return folder;
    }

    Client connect() throws IOException {
        Client client = new Client(port);
        clients.add(client);
        return client;
    }

    void advance(Duration time) {
        clock.addAndGet(time.toNanos());
        server.sweep();
    }

    /** Waits until the metrics have this line. */
    void await(String metric) {
        await(() -> server.metrics().lines().anyMatch(metric::equals));
    }

    void await(BooleanSupplier condition) {
        for (int tries = 0; !condition.getAsBoolean(); tries++) {
            assertThat(tries).as(server::metrics).isLessThan(30_000); // a minute, for a busy machine
            LockSupport.parkNanos(2_000_000);
        }
    }

    void awaitQueuedCalls(int calls) {
        await("tenon_queued_calls{model=\"m\",version=\"1\"} " + calls);
    }

    /** Whatever a test did, nothing may stay held or have gone wrong inside. */
    @Override
    public void close() throws IOException {
        try {
            for (Client client : clients) client.close();
            await("tenon_connections 0");
            await("tenon_pending_requests 0");
            await("tenon_buffered_bytes 0");
        } finally {
            server.close();
        }
        assertThat(faults).isEmpty();
    }
}
