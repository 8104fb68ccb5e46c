package dev.tenon.cli;

import dev.tenon.Model;
import dev.tenon.NdArray;
import dev.tenon.NumpyFiles;
import dev.tenon.SignatureInfo;
import dev.tenon.SignatureRunner;
import dev.tenon.TenonException;
import dev.tenon.console.Activity;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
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
                this, "run", "MODEL [--inputs FILE] [-o FILE] [OPTION]...", "Run a model on arrays from NumPy files.");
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
            if (output.get().toString().matches("(?i).*\\.(json|csv|txt)"))
                throw Options.invalid(arguments, "the outputs are NumPy arrays; name a .npz or .npy file");
            Options.protect(arguments, "model", Options.model(arguments), output.get());
            Options.protectInputs(arguments, output.get());
        }
        Map<String, NdArray> inputs = Options.inputs(arguments);
        Model model = Options.load(arguments);
        Report report = new Report();
        Map<String, NdArray> outputs = outputs(model, inputs, arguments, report);
        outputs.forEach((name, array) -> report.line(name + ": " + array + "  " + Preview.of(array)));
        if (output.isPresent()) {
            NumpyFiles.write(output.get(), outputs);
            report.line("Wrote " + output.get() + " in " + Units.time(Duration.ofNanos(System.nanoTime() - start)));
        }
        report.printTo(output.filter(file -> file.startsWith("/dev")).isPresent() ? terminal.err() : terminal.out());
    }

    private static Map<String, NdArray> outputs(
            Model model, Map<String, NdArray> inputs, ParseResult arguments, Report report) {
        SignatureRunner runner;
        if (model.checksItself()) return evaluate(model, inputs, arguments, report, "All of the module's checks pass");
        try {
            runner = Runners.open(model, arguments);
        } catch (TenonException refusal) {
            if (!refusal.code().startsWith("unsupported-") || !isStableHlo(model, arguments)) throw refusal;
            return evaluate(
                    model, inputs, arguments, report, "Run by plain loops, since it does not convert to .tflite");
        }
        runner.setInputs(inputs);
        try (var _ = new Activity("running")) {
            runner.run();
        }
        Runners.pairing(inputs, runner.signature()).ifPresent(report::line);
        return runner.outputs();
    }

    private static Map<String, NdArray> evaluate(
            Model model, Map<String, NdArray> inputs, ParseResult arguments, Report report, String remark) {
        Map<String, NdArray> outputs = model.evaluate(Options.selection(arguments), inputs);
        List<SignatureInfo> signatures = model.inspect().signatures();
        if (signatures.size() == 1)
            Runners.pairing(inputs, signatures.getFirst()).ifPresent(report::line);
        report.line(remark);
        return outputs;
    }

    private static boolean isStableHlo(Model model, ParseResult arguments) {
        return model.inspect(Options.tags(arguments)).format().equals("stablehlo");
    }
}
