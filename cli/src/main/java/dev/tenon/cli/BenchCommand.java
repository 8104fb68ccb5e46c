package dev.tenon.cli;

import dev.tenon.NdArray;
import dev.tenon.OpTime;
import dev.tenon.SignatureRunner;
import dev.tenon.console.Activity;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;

/** {@code tenon bench}. */
final class BenchCommand implements Command {
    private static final int MOST_PROFILED_RUNS = 500;

    @Override
    public CommandSpec spec() {
        CommandSpec spec = Options.command(
                this, "bench", "MODEL [OPTION]...", "Measure how long a model takes to run, after a warm-up.");
        Options.addModel(spec);
        Options.addInputs(spec, " The default is seeded random values, with 1 for each unknown size.");
        spec.addOption(Options.flag("--profile", "Also print the time of each kind of op, and the costliest ops.")
                .build());
        Options.addJson(spec);
        spec.addOption(OptionSpec.builder("--seconds")
                .type(Duration.class)
                .converters(BenchCommand::seconds)
                .paramLabel("S")
                .description("How long to measure. The warm-up may take up to 40 times as long. The default is 1.")
                .build());
        Runners.addOptions(spec);
        return spec;
    }

    private static Duration seconds(String text) {
        if (!text.matches("[0-9]{1,5}(\\.[0-9]*)?|\\.[0-9]+")) {
            throw new TypeConversionException("'" + text + "' is not a number of seconds");
        }
        return Duration.ofNanos(Math.round(Double.parseDouble(text) * 1e9));
    }

    @Override
    public void run(ParseResult arguments, Terminal terminal) {
        Map<String, NdArray> inputs = Options.inputs(arguments);
        SignatureRunner runner = Runners.open(Options.load(arguments), arguments);
        if (!arguments.hasMatchedOption("--inputs")) inputs = runner.signature().randomInputs(0);
        runner.setInputs(inputs);
        Timing timing = Timing.of(runner::run, arguments.matchedOptionValue("--seconds", Duration.ofSeconds(1)));
        List<OpTime> profile = List.of();
        if (arguments.matchedOptionValue("--profile", false)) {
            try (var _ = new Activity("profiling")) {
                profile = runner.profile(Math.min(timing.runs(), MOST_PROFILED_RUNS));
            }
        }

        BenchResult result =
                new BenchResult(runner.signature().key(), inputs, Runners.threads(arguments), timing, profile);
        if (!timing.settled()) terminal.err().println("warning: the JIT had not settled; raise --seconds");
        if (Options.wantsJson(arguments)) terminal.out().println(result.json());
        else result.report().printTo(terminal.out());
    }
}
