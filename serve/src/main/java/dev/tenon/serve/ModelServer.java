package dev.tenon.serve;

import dev.tenon.ir.support.Texts;
import dev.tenon.serve.models.LoadOptions.BatchListener;
import dev.tenon.serve.models.Models;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpHeaderValue;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.IO;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Serves models over HTTP, with TensorFlow Serving's routes. */
public final class ModelServer implements AutoCloseable {
    /** Longer than the minute for which load balancers commonly keep a connection, so that they close it first. */
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(75);

    /** Replaces that while connections are at their limit. */
    private static final Duration CROWDED_KEEP_ALIVE = Duration.ofSeconds(2);

    private static final int HEADER_BYTES = 16 << 10;

    private final ServerOptions options;
    private final Models models;
    private final ModelMetrics modelMetrics;
    private final Exchange.Context context;
    private final Predictions predictions;
    private final Watchdog watchdog;
    private final Routes routes;
    private final Server jetty = new Server(networkThreads());
    private final ServerConnector connector;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("tenon-watchdog").daemon().factory());

    private ModelServer(Models models, ModelMetrics modelMetrics, ServerOptions options, LongSupplier clock) {
        this.models = models;
        this.modelMetrics = modelMetrics;
        this.options = options;
        Limits limits = options.limits();
        context = new Exchange.Context(options, new MemoryBudget(limits.bufferedBytes()), new RequestMetrics(), clock);
        predictions = new Predictions(models, limits);
        watchdog = new Watchdog(limits);
        connector = new ServerConnector(jetty, 1, 1, new HttpConnectionFactory(http()));
        routes = new Routes(models, predictions, this::metrics, connector::isShutdown, options);
    }

    /** Takes the port before it loads the models, so that a port in use is reported at once. The server owns them. */
    public static ModelServer start(ServerOptions options, Function<BatchListener, Models> loader) {
        return start(options, loader, System::nanoTime, CROWDED_KEEP_ALIVE);
    }

    /** Jetty times idle connections by its own clock, so a test that stops this one lengthens their keep-alive. */
    static ModelServer start(
            ServerOptions options,
            Function<BatchListener, Models> loader,
            LongSupplier clock,
            Duration crowdedKeepAlive) {
        ServerSocketChannel socket = Listener.bind(options.host(), options.port());
        ModelServer server = null;
        try {
            ModelMetrics metrics = new ModelMetrics();
            server = new ModelServer(loader.apply(metrics), metrics, options, clock);
            server.accept(socket, crowdedKeepAlive);
            return server;
        } catch (RuntimeException | Error failure) {
            if (server != null) server.close();
            IO.close(socket);
            throw failure;
        }
    }

    /** They never wait, so few are enough. */
    private static QueuedThreadPool networkThreads() {
        QueuedThreadPool threads = new QueuedThreadPool(6 + Runtime.getRuntime().availableProcessors(), 4);
        threads.setName("tenon-http");
        return threads;
    }

    private static HttpConfiguration http() {
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        http.setRequestHeaderSize(HEADER_BYTES);
        // A model's name may hold an encoded % or /. Routes match the raw path, and none leads to a file.
        http.setUriCompliance(UriCompliance.DEFAULT.with(
                "names",
                UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING,
                UriCompliance.Violation.AMBIGUOUS_PATH_SEPARATOR,
                UriCompliance.Violation.SUSPICIOUS_PATH_CHARACTERS));
        return http;
    }

    private void accept(ServerSocketChannel socket, Duration crowdedKeepAlive) {
        Limits limits = options.limits();
        connector.setIdleTimeout(KEEP_ALIVE.toMillis());
        connector.addEventListener(watchdog);
        NetworkConnectionLimit crowd = new NetworkConnectionLimit(limits.connections(), connector);
        crowd.setEndPointIdleTimeout(crowdedKeepAlive.toMillis());
        jetty.addConnector(connector);
        jetty.addBean(crowd);
        jetty.setStopTimeout(
                limits.requestTimeout().plus(limits.clientTimeout()).toMillis());
        jetty.setErrorHandler(this::refuse);
        jetty.setHandler(new Handler.Abstract() {
            @Override
            public boolean handle(Request request, Response response, Callback callback) {
                begin(request, response, callback);
                return true;
            }
        });
        try {
            connector.open(socket);
            jetty.start();
        } catch (Exception e) {
            throw new IllegalStateException("the HTTP server did not start", e);
        }
        long period = Watchdog.PERIOD.toMillis();
        var _ = timer.scheduleWithFixedDelay(this::sweep, period, period, TimeUnit.MILLISECONDS);
    }

    private void begin(Request request, Response response, Callback callback) {
        response.getHeaders().put("X-Content-Type-Options", "nosniff");
        if (options.cors()) {
            response.getHeaders()
                    .put(HttpHeader.ACCESS_CONTROL_ALLOW_ORIGIN, "*")
                    .put(HttpHeader.ACCESS_CONTROL_ALLOW_METHODS, "GET, POST")
                    .put(HttpHeader.ACCESS_CONTROL_ALLOW_HEADERS, "Content-Type");
        }
        Connection connection = request.getConnectionMetaData().getConnection();
        Exchange exchange =
                new Exchange(request, response, Callback.from(() -> watchdog.end(connection), callback), context);
        watchdog.begin(connection, exchange);
        exchange.receive(body -> routes.dispatch(exchange, body));
    }

    /** What is not even HTTP gets the same error body as all else. */
    private boolean refuse(Request request, Response response, Callback callback) {
        int status = response.getStatus();
        Object message = request.getAttribute(ErrorHandler.ERROR_MESSAGE);
        Reply reply = Reply.error(status, Objects.toString(message, HttpStatus.getMessage(status)));
        context.metrics().count("", status, 0);
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, reply.contentType());
        // Jetty closes without saying so, which would fail the client's next request.
        response.getHeaders().put(HttpHeader.CONNECTION, HttpHeaderValue.CLOSE);
        response.write(true, ByteBuffer.wrap(reply.body()), callback);
        return true;
    }

    void sweep() {
        try {
            watchdog.sweep(context.clock().getAsLong());
        } catch (RuntimeException | Error failure) { // which would otherwise end all sweeps
            options.log().accept(Texts.printable("error: checking the clients failed: " + failure));
        }
    }

    String metrics() {
        MetricsPage page = new MetricsPage();
        context.metrics().writeTo(page);
        Runtime jvm = Runtime.getRuntime();
        page.family("tenon_connections", "gauge", "Open connections.").sample(watchdog.connections());
        page.family("tenon_pending_requests", "gauge", "Predictions that have no answer yet.")
                .sample(predictions.pending());
        page.family("tenon_buffered_bytes", "gauge", "Bodies and responses in flight.")
                .sample(context.memory().used());
        page.family("tenon_heap_bytes", "gauge", "Heap in use, garbage included.")
                .sample(jvm.totalMemory() - jvm.freeMemory());
        modelMetrics.writeTo(page, models);
        return page.toString();
    }

    public int port() {
        return connector.getLocalPort();
    }

    /** Stops listening, answers the requests that have begun, and unloads the models. */
    @Override
    public synchronized void close() {
        try {
            jetty.stop();
        } catch (TimeoutException _) {
            options.log().accept("warning: closed connections that had not finished in time");
        } catch (Exception e) {
            options.log().accept(Texts.printable("warning: the HTTP server did not stop cleanly: " + e));
        }
        timer.shutdownNow();
        predictions.close();
        models.close();
    }
}
