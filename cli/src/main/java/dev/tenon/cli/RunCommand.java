package dev.tenon.cli;

import dev.tenon.Model;
import dev.tenon.NdArray;
import dev.tenon.NumpyFiles;
import dev.tenon.SignatureRunner;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** {@code tenon run}. */
final class RunCommand implements Command {
    @Override
    public CommandSpec spec() {
        CommandSpec spec = Options.command(
                this, "run", "MODEL --inputs FILE [-o FILE] [OPTION]...", "Run a model on arrays from NumPy files.");
        Options.addModel(spec);
        Options.addInputs(spec, "");
        spec.addOption(OptionSpec.builder("-o", "--output")
                .type(Path.class)
                .converters(Options::outputFile)
                .paramLabel("FILE")
                .description("The .npz to write the outputs to, or a .npy if there is one output.")
                .build());
        Runners.addOptions(spec);
        return spec;
    }

    @Override
    public void run(ParseResult arguments, Terminal terminal) {
        long start = System.nanoTime();
        Optional<Path> output = Optional.ofNullable(arguments.matchedOptionValue("--output", null));
        if (output.isPresent()) {
            Options.protect(arguments, "model", Options.model(arguments), output.get());
            Options.protectInputs(arguments, output.get());
        }
        Map<String, NdArray> inputs = Options.inputs(arguments);
        Model model = Options.load(arguments);
        SignatureRunner runner = Runners.open(model, arguments);
        runner.setInputs(inputs);
        runner.run();
        Map<String, NdArray> outputs = runner.outputs();

        Report report = new Report();
        Runners.pairing(inputs, runner.signature()).ifPresent(report::line);
        outputs.forEach((name, array) -> report.line(name + ": " + array + "  " + Preview.of(array)));
        if (output.isPresent()) {
            NumpyFiles.write(output.get(), outputs);
            report.line("Wrote " + output.get() + " in " + Units.time(Duration.ofNanos(System.nanoTime() - start)));
        }
        report.printTo(output.filter(file -> file.startsWith("/dev")).isPresent() ? terminal.err() : terminal.out());
    }
}
