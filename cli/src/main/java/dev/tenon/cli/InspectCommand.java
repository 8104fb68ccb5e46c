package dev.tenon.cli;

import dev.tenon.Model;
import dev.tenon.ModelInfo;
import dev.tenon.SignatureInfo;
import dev.tenon.console.Activity;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** {@code tenon inspect}. */
final class InspectCommand implements Command {
    @Override
    public CommandSpec spec() {
        CommandSpec spec =
                Options.command(this, "inspect", "MODEL [OPTION]...", "Show a model's inputs, outputs, ops and size.");
        Options.addModel(spec);
        Options.addTags(spec);
        Options.addJson(spec);
        spec.addOption(Options.flag("--program", "Print the register program that run, bench and serve execute.")
                .build());
        spec.addOption(Options.repeated(
                        "--signature",
                        "KEY",
                        "With --program, a signature to show. The default is serving_default, or the only one. Repeatable.")
                .build());
        ReportFlag.addTo(spec);
        return spec;
    }

    @Override
    public void run(ParseResult arguments, Terminal terminal) {
        if (arguments.matchedOptionValue("--program", false)) {
            if (Options.wantsJson(arguments))
                throw Options.invalid(arguments, "--program has no JSON form; leave out --json");
            if (arguments.hasMatchedOption(ReportFlag.NAME))
                throw Options.invalid(arguments, "--program does not go with --report");
            terminal.out()
                    .print(Options.load(arguments)
                            .compile(Options.selection(arguments))
                            .listing());
            return;
        }
        if (arguments.hasMatchedOption("--signature")) throw Options.invalid(arguments, "--signature needs --program");
        Optional<ReportFlag> page = ReportFlag.ifAsked(arguments);
        Model loaded = Options.load(arguments);
        ModelInfo model = loaded.inspect(Options.tags(arguments));
        if (Options.wantsJson(arguments)) terminal.out().println(ModelJson.of(model));
        else report(model).printTo(terminal.out());
        try (var _ = new Activity("making the report")) {
            page.ifPresent(it -> it.inspected(loaded, model, Options.selection(arguments)));
        }
    }

    private static Report report(ModelInfo model) {
        Report report = new Report();
        report.line("Format " + model.format());
        for (List<String> tags : model.tagSets()) {
            report.line("Tags " + String.join(",", tags) + (tags.equals(model.tags()) ? "" : " (see it with --tags)"));
        }
        for (SignatureInfo signature : model.signatures()) report.signature(signature);
        if (model.signatures().isEmpty()) {
            report.line("No signature; the likely inputs and outputs are");
            report.tensors(model.likelyInputs(), model.likelyOutputs());
        }
        report.operators(model.operatorCounts());
        report.line(Units.bytes(model.weightBytes()) + " of weights");
        return report;
    }
}
