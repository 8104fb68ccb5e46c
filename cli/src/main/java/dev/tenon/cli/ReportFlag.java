package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.ConvertOptions;
import dev.tenon.ConvertedModel;
import dev.tenon.Model;
import dev.tenon.ModelInfo;
import dev.tenon.OutputFormat;
import dev.tenon.SignatureInfo;
import dev.tenon.Target;
import dev.tenon.Tenon;
import dev.tenon.TenonException;
import dev.tenon.TensorInfo;
import dev.tenon.Verification;
import dev.tenon.console.Host;
import dev.tenon.report.Structure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** {@code --report}: what each command puts on its page, and where that may go. */
final class ReportFlag {
    static final String NAME = "--report";
    private static final List<String> OTHER_FILES =
            List.of("--output", "--recipe", "--save-recipe", "--save-statistics");

    private final Host<Model, ConvertOptions, ConvertedModel> host = Host.get();
    private final Path file;
    private final List<Path> models;

    private ReportFlag(Path file, List<Path> models) {
        this.file = file;
        this.models = models;
    }

    static void addTo(CommandSpec spec) {
        spec.addOption(OptionSpec.builder(NAME)
                .type(Path.class)
                .converters(Options::outputFile)
                .paramLabel("FILE.html")
                .description("Also write a page with the graph and its costs, which works offline.")
                .build());
    }

    /** Refuses a bad place before any work is done. */
    static Optional<ReportFlag> ifAsked(ParseResult arguments) {
        Path file = arguments.matchedOptionValue(NAME, null);
        if (file == null) return Optional.empty();
        for (String option : OTHER_FILES) {
            Path other = arguments.matchedOptionValue(option, null);
            if (other != null && place(file).startsWith(place(other)))
                throw Options.invalid(arguments, NAME + " must not be, or lie in, what " + option + " names");
        }
        Options.protectInputs(arguments, file);
        List<Path> models = arguments.matchedPositionals().stream()
                .map(each -> each.<Path>getValue())
                .toList();
        ReportFlag flag = new ReportFlag(file, models);
        flag.host.check(file, models);
        // So that a forgotten file name cannot make the next argument, such as a model, the page.
        String name = file.toString().toLowerCase(Locale.ROOT);
        if (!name.endsWith(".html") && !name.endsWith(".htm"))
            throw Options.invalid(arguments, NAME + " takes a file that ends in .html, not '" + file + "'");
        return Optional.of(flag);
    }

    /** Follows links, also to a file that is not there yet. */
    private static Path place(Path file) {
        Path place = file.toAbsolutePath();
        try {
            for (int links = 0; links < 40 && Files.isSymbolicLink(place); links++)
                place = place.resolveSibling(Files.readSymbolicLink(place));
            return Files.exists(place)
                    ? place.toRealPath()
                    : place.resolveSibling("").toRealPath().resolve(place.getFileName());
        } catch (IOException _) {
            return place.normalize(); // Writing will fail too, and say why.
        }
    }

    /** Keeps track of what is fused only if there is to be a page. */
    static ConvertedModel convert(Optional<ReportFlag> flag, Model model, Path output, ConvertOptions options) {
        if (flag.isEmpty()) return model.convertTo(output, options);
        return flag.get().host.watch(() -> model.convertTo(output, options));
    }

    void converted(ConvertedModel converted, Path output, OutputFormat format, Target target) {
        ReportPage page = new ReportPage(nameOf(output), "Converted from " + nameOf(models.getFirst()));
        page.contents(converted.signatures(), converted.operatorCounts(), host.asConverted(converted));
        page.opCount(converted.operatorCounts());
        page.file(converted.size(), format == OutputFormat.TFLITE);
        page.conversion(converted, target);
        converted.verification().ifPresent(page::verification);
        write(page);
    }

    void inspected(Model model, ModelInfo info, ConvertOptions selection) {
        write(describe(models.getFirst(), "Format " + info.format(), model, info, selection));
    }

    void verified(Verification verification) {
        Model model = Tenon.load(models.getLast());
        String about = "Verified against " + nameOf(models.getFirst());
        ReportPage page = describe(models.getLast(), about, model, model.inspect(), ConvertOptions.defaults());
        page.verification(verification);
        write(page);
    }

    /** TensorFlow's and Keras's graphs are mostly calls and variable reads, so they are drawn as they convert. */
    private ReportPage describe(Path path, String about, Model model, ModelInfo info, ConvertOptions selection) {
        ReportPage page = new ReportPage(nameOf(path), about);
        page.opCount(info.operatorCounts());
        Structure structure = Structure.NONE;
        try {
            if (info.format().equals("tflite") || info.format().equals("stablehlo")) {
                structure = host.asRead(model);
            } else {
                for (SignatureInfo signature : info.signatures()) selection = selection.withSignature(signature.key());
                if (info.signatures().isEmpty()) {
                    for (TensorInfo input : info.likelyInputs()) selection = selection.withInput(input.name());
                    for (TensorInfo output : info.likelyOutputs()) selection = selection.withOutput(output.name());
                }
                ConvertOptions lenient = selection.withSelectTfOps().withCustomOps();
                ConvertedModel converted = host.watch(() -> model.convert(lenient));
                structure = host.asConverted(converted);
                page.opCount(converted.operatorCounts());
                page.note("The graph and its costs are those of the model as it converts to .tflite.");
            }
        } catch (TenonException refusal) {
            page.note("There is no graph, because Tenon refuses the model:\n" + refusal.getMessage());
        }
        page.contents(info.signatures(), info.operatorCounts(), structure);
        // An archive's size says nothing of the model in it.
        if (info.format().equals("tflite") && nameOf(path).endsWith(".tflite"))
            page.file(path.toFile().length(), true);
        if (info.signatures().isEmpty()) page.likely(info.likelyInputs(), info.likelyOutputs());
        return page;
    }

    private void write(ReportPage page) {
        host.write(file, models, stream -> stream.write(page.html().getBytes(UTF_8)));
    }

    /** The folders above stay out of a page that may be passed on. */
    private static String nameOf(Path path) {
        return String.valueOf(path.toAbsolutePath().normalize().getFileName());
    }
}
