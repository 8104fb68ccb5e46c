package dev.tenon;

import dev.tenon.quantize.Outcome;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.RecipeFile;
import dev.tenon.quantize.plan.Selector;
import dev.tenon.quantize.plan.Settings;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** What quantizing did to a model. A signal-to-noise ratio (SNR) is in decibels, and lies between -150 and 150. */
public final class QuantizationReport {
    private final Settings settings;
    private final long size;
    private final long floatSize;
    private final List<FloatOperator> floatOperators;
    private final int sampleCount;
    private final List<Output> outputs;
    private final List<Layer> layers;
    private final List<Path> source;

    /** An operator that was to be integer, but computes in float. */
    public static final class FloatOperator {
        private final String name;
        private final String kind;
        private final String reason;

        private FloatOperator(String name, String kind, String reason) {
            this.name = name;
            this.kind = kind;
            this.reason = reason;
        }

        /** Returns its name, which may be empty. */
        public String name() {
            return name;
        }

        /** Returns its kind, such as {@code floor}. */
        public String kind() {
            return kind;
        }

        /** Returns why it is float, for people to read. */
        public String reason() {
            return reason;
        }
    }

    /** How close one float output is to the float model's. */
    public static final class Output {
        private final String signature;
        private final String name;
        private final double snr;

        private Output(String signature, String name, double snr) {
            this.signature = signature;
            this.name = name;
            this.snr = snr;
        }

        /** Returns the key of its signature. */
        public String signature() {
            return signature;
        }

        /** Returns its name in the signature. */
        public String name() {
            return name;
        }

        /** Returns its SNR over all the samples that were measured. */
        public double snr() {
            return snr;
        }
    }

    /** The error that one operator adds. */
    public static final class Layer {
        private final String name;
        private final String kind;
        private final double snr;

        private Layer(String name, String kind, double snr) {
            this.name = name;
            this.kind = kind;
            this.snr = snr;
        }

        /** Returns its name, which may be empty. */
        public String name() {
            return name;
        }

        /** Returns its kind, such as {@code conv_2d}. */
        public String kind() {
            return kind;
        }

        /** Returns the SNR of its result, against that of the float operator on the same inputs. */
        public double snr() {
            return snr;
        }
    }

    QuantizationReport(Quantizing done, long size, List<Path> source) {
        Outcome outcome = done.outcome();
        this.size = size;
        floatSize = done.floatSize();
        this.source = source;
        settings = outcome.settings();
        sampleCount = outcome.samples().size();
        floatOperators = outcome.floatOps().stream()
                .map(each -> new FloatOperator(Selector.nameOf(each.op()), Selector.kindOf(each.op()), each.reason()))
                .toList();
        outputs = outcome.outputs().stream()
                .map(output -> new Output(output.signature(), output.name(), output.decibels()))
                .toList();
        layers = outcome.layers().stream()
                .map(layer -> new Layer(layer.name(), layer.kind(), layer.decibels()))
                .toList();
    }

    /** Returns the precision of the operators that no pattern selects. */
    public Precision precision() {
        return Precision.valueOf(settings.recipe().fallback().name());
    }

    /** Returns the patterns that have a precision of their own: those given, then those that a search added. */
    public SequencedMap<String, Precision> patterns() {
        SequencedMap<String, Precision> patterns = new LinkedHashMap<>();
        for (Recipe.Entry entry : settings.recipe().entries())
            patterns.putLast(
                    entry.pattern().toString(), Precision.valueOf(entry.mode().name()));
        return Collections.unmodifiableSequencedMap(patterns);
    }

    /** Returns the length in bytes of the model as a .tflite file, in whichever format it is written. */
    public long size() {
        return size;
    }

    /** Returns the length that it would have without quantization. */
    public long floatSize() {
        return floatSize;
    }

    /** Returns the operators that have no integer form, in the model's order. */
    public List<FloatOperator> floatOperators() {
        return floatOperators;
    }

    /** Returns on how many of the calibration samples the outputs were measured. It is 0 without any. */
    public int sampleCount() {
        return sampleCount;
    }

    /** Returns the float outputs that were measured. */
    public List<Output> outputs() {
        return outputs;
    }

    /** Returns the operators that were measured to add any error, the worst first. */
    public List<Layer> layers() {
        return layers;
    }

    /**
     * Saves the choices for {@link QuantizeOptions#ofRecipe}. With the same model and calibration, they give the same
     * file again without a search.
     *
     * @throws TenonException with the code {@code cannot-write} if that fails, or the file is part of the source model
     */
    public void writeRecipe(Path file) {
        try {
            OutputFile.at(file, source.toArray(Path[]::new))
                    .write(channel -> RecipeFile.write(settings, Channels.newOutputStream(channel)));
        } catch (RuntimeException e) {
            throw TenonException.of(e);
        }
    }
}
