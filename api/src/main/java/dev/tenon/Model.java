package dev.tenon;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.pass.PassContext;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** A model that {@link Tenon#load} opened. It can be converted any number of times. */
public final class Model {
    private final Path path;
    private final Source source;
    private final Duration readTime;

    Model(Path path, Source source, Duration readTime) {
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
            return source.inspect(chosen);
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
            return new ConvertedModel(path, source.lower(options, context), options, readTime, context);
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

    /** The module before any rewrite: of {@code tf} ops, or of {@code tfl} ops for a .tflite file. */
    IrModule imported(ConvertOptions options, PassContext context) {
        return source.imported(options, context);
    }

    /** The module of {@code tfl} ops that {@link #convert} would write. */
    IrModule lower(ConvertOptions options, PassContext context) {
        return source.lower(options, context).module();
    }
}
