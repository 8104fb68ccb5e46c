package dev.tenon.cli;

import dev.tenon.console.Activity;
import dev.tenon.console.Host;
import dev.tenon.serve.ModelServer;
import dev.tenon.serve.ServerOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** {@code tenon serve}. */
final class ServeCommand implements Command {
    @Override
    public CommandSpec spec() {
        CommandSpec spec = Options.command(
                this,
                "serve",
                "MODEL [OPTION]...",
                "Serve a model over HTTP, with TensorFlow Serving's REST API, until the process is stopped.");
        spec.parser().overwrittenOptionsAllowed(true); // start-up scripts append flags to override their own
        spec.usageMessage()
                .footer("", "tensorflow_model_server's spellings are accepted too, such as --enable_batching=true.");
        ServedModelFlags.addTo(spec);
        HttpFlags.addTo(spec);
        BatchingFlags.addTo(spec);
        ForeignFlags.addTo(spec);
        return spec;
    }

    @Override
    public void run(ParseResult arguments, Terminal terminal) {
        List<String> warnings = new ArrayList<>();
        ForeignFlags.check(arguments, warnings::add);
        ServerOptions options = HttpFlags.read(arguments, terminal.err()::println, warnings::add);
        var loader = ServedModelFlags.loader(arguments, terminal.err()::println, warnings::add);
        for (String warning : warnings) terminal.err().println("warning: " + warning);

        ModelServer server;
        try (var _ = new Activity("loading")) {
            server = ModelServer.start(options, loader);
        }
        // A signal is how a server is meant to end, so the status is not the JVM's 128 plus its number.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            server.close();
            Host.get().deleteTemporaryFiles();
            Runtime.getRuntime().halt(Main.SUCCESS);
        }));
        terminal.out().println("Serving at " + url(options.host(), server.port()));
        terminal.out().flush();
        new Semaphore(0).acquireUninterruptibly(); // only the hook ends the process
    }

    private static String url(String host, int port) {
        boolean needsBrackets = host.contains(":") && !host.startsWith("[");
        return "http://" + Terminal.printable(needsBrackets ? "[" + host + "]" : host) + ":" + port;
    }
}
