package dev.tenon.cli;

import dev.tenon.BatchingOptions;
import dev.tenon.serve.models.LoadOptions;
import dev.tenon.serve.models.ModelConfig;
import dev.tenon.serve.models.ModelConfigFile;
import dev.tenon.serve.models.Models;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;

/** Which models {@code serve} loads, and how. */
final class ServedModelFlags {
    private static final int MOST = Integer.MAX_VALUE;

    private static final ServeFlag<Path> BASE_PATH =
            ServeFlag.of("--model_base_path", "FOLDER", ServedModelFlags::basePath, "");
    private static final ServeFlag<String> NAME = ServeFlag.of(
            "--name",
            "NAME",
            name -> name,
            "The model's name in URLs. The default is its file's, without the extension.",
            "--model_name");
    private static final ServeFlag<Path> CONFIG = ServeFlag.file(
            "--model-config-file", "TensorFlow Serving's list of models, in place of MODEL.", "--model_config_file");
    private static final ServeFlag<Integer> CONFIG_POLL = ServeFlag.number(
            "--config-poll-seconds",
            "S",
            0,
            MOST,
            "How often that file is read again. The default is 0, for never.",
            "--model_config_file_poll_wait_seconds");
    private static final ServeFlag<Integer> POLL = ServeFlag.number(
            "--poll-seconds",
            "S",
            0,
            MOST,
            "How often to look for new versions. The default is 1; 0 means never.",
            "--file_system_poll_wait_seconds");
    private static final ServeFlag<Boolean> WARM_UP = ServeFlag.toggle(
            "--warm-up", "Run each version before it gets requests. The default is true.", "--enable_model_warmup");
    private static final ServeFlag<Integer> THREADS = ServeFlag.number(
            "--threads",
            "N",
            0,
            Runners.MOST_THREADS,
            "How many threads compute one request or batch. The default is 1.",
            "--tensorflow_intra_op_parallelism");
    private static final ServeFlag<List<String>> TAGS =
            ServeFlag.of("--saved_model_tags", "T,T", text -> List.of(text.split("\\s*,\\s*", -1)), "");

    private ServedModelFlags() {}

    private static Path basePath(String text) {
        try {
            return Options.path(ModelConfig.localPath(text));
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage() + "; copy or mount the model's folder");
        }
    }

    static void addTo(CommandSpec spec) {
        spec.addPositional(PositionalParamSpec.builder()
                .index("0")
                .arity("0..1")
                .required(false)
                .type(Path.class)
                .converters(Options::path)
                .paramLabel("MODEL")
                .description("Any model that Tenon runs, or a folder of numbered versions, which is then watched.")
                .build());
        for (ServeFlag<?> flag : List.of(BASE_PATH, NAME, CONFIG, CONFIG_POLL, POLL, WARM_UP, THREADS, TAGS)) {
            flag.addTo(spec);
        }
        Options.addWeights(spec);
        Options.addSelection(spec, "A signature to serve. Repeatable. The default is all.");
    }

    /** Checks the flags now, and loads when it is called. */
    static Function<LoadOptions.BatchListener, Models> loader(
            ParseResult arguments, Consumer<String> log, Consumer<String> warn) {
        LoadOptions options = options(arguments).withLog(log);
        List<ModelConfig> configs = configs(arguments, warn);
        Optional<Path> file = CONFIG.in(arguments);
        int poll = POLL.in(arguments).orElse(1),
                configPoll = CONFIG_POLL.in(arguments).orElse(0);
        if (configPoll > 0 && file.isEmpty()) warn.accept("there is no --model-config-file to poll");
        return listener -> {
            Models models = Models.open(configs, options.withListener(listener));
            if (poll > 0) models.watch(Duration.ofSeconds(poll));
            if (configPoll > 0) file.ifPresent(path -> models.watchConfig(path, Duration.ofSeconds(configPoll)));
            return models;
        };
    }

    private static LoadOptions options(ParseResult arguments) {
        int threads = Math.max(1, THREADS.in(arguments).orElse(1));
        LoadOptions options = LoadOptions.defaults()
                .withSelection(Options.selectionOfAnySignature(arguments))
                .withTags(TAGS.in(arguments).orElse(List.of(Options.tags(arguments))))
                .withSignatures(Options.all(arguments, "--signature"))
                .withWarmUp(WARM_UP.in(arguments).orElse(true))
                .withThreads(threads);
        Path weights = arguments.matchedOptionValue("--weights", null);
        if (weights != null) options = options.withWeights(weights);
        Optional<BatchingOptions> batching = BatchingFlags.read(arguments);
        return batching.isEmpty()
                ? options
                : options.withBatching(batching.get().withThreadsPerBatch(threads));
    }

    private static List<ModelConfig> configs(ParseResult arguments, Consumer<String> warn) {
        Optional<Path> base = BASE_PATH.in(arguments), file = CONFIG.in(arguments);
        Optional<String> name = NAME.in(arguments);
        if (arguments.hasMatchedPositional(0)) {
            if (base.isPresent() || file.isPresent()) {
                throw Options.invalid(arguments, "give only one of MODEL, --model_base_path and --model-config-file");
            }
            Path model = Options.model(arguments);
            return List.of(config(arguments, name.orElseGet(() -> nameOf(model)), model));
        }
        if (file.isPresent()) {
            if (base.isPresent() || name.isPresent()) {
                warn.accept("--model_name and --model_base_path are ignored: the config file names the models");
            }
            return ModelConfigFile.read(file.get());
        }
        Path folder = base.orElseThrow(() -> Options.invalid(arguments, "missing required parameter: 'MODEL'"));
        return List.of(config(arguments, name.orElse("default"), folder));
    }

    private static ModelConfig config(ParseResult arguments, String name, Path model) {
        if (name.matches("\\.{0,2}"))
            throw Options.invalid(arguments, "a URL cannot hold the name '" + name + "'; give another --name");
        return ModelConfig.of(name, model);
    }

    private static String nameOf(Path model) {
        String name = Objects.toString(model.toAbsolutePath().normalize().getFileName(), "");
        return Files.isDirectory(model) ? name : name.replaceFirst("(?i)(?<=.)(\\.tar)?\\.[^.]*$", "");
    }
}
