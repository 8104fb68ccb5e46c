package dev.tenon;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lowering.TfToTflite;
import dev.tenon.tensorflow.io.TfModel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** A model that {@link Tenon#load} opened. It can be converted any number of times. */
public final class Model {
    private final Path path;
    private final TfModel source;
    private final Duration readTime;

    Model(Path path, TfModel source, Duration readTime) {
        this.path = path;
        this.source = source;
        this.readTime = readTime;
    }

    /**
     * Describes the model without converting it.
     *
     * @param tags those of the graph to describe, in a SavedModel that holds several; none for the default graph
     * @throws TenonException if the model is corrupt, or has no graph with these tags
     */
    public ModelInfo inspect(String... tags) {
        Set<String> chosen = Set.copyOf(List.of(tags));
        try {
            return new ModelInfo(source.describe(chosen));
        } catch (RuntimeException e) {
            throw TenonException.of(e);
        }
    }

    /**
     * Converts the model with the {@linkplain ConvertOptions#defaults default options}.
     *
     * @throws TenonException if the model is refused
     */
    public ConvertedModel convert() {
        return convert(ConvertOptions.defaults());
    }

    /**
     * Converts the model. The same model and options always give the same bytes.
     *
     * @throws TenonException if the model is refused, or lacks a signature or tensor that the options name
     */
    public ConvertedModel convert(ConvertOptions options) {
        PassContext context = new PassContext(options.disabledRules(), false);
        try {
            IrModule module = source.importModule(options.importOptions(), context);
            TfToTflite.pipeline(options.device(), options.escapes()).run(module, context);
            return new ConvertedModel(path, module, options, readTime, context);
        } catch (RuntimeException e) {
            throw TenonException.of(e);
        }
    }

    /**
     * Converts the model and {@linkplain ConvertedModel#write(Path) writes} it. A file that cannot be written is found
     * before the work rather than after it.
     *
     * @throws TenonException if the model is refused or the file cannot be written
     */
    public ConvertedModel convertTo(Path file, ConvertOptions options) {
        OutputFile output = OutputFile.at(file, path);
        ConvertedModel converted = convert(options);
        converted.write(output);
        return converted;
    }
}
