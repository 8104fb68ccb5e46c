package dev.tenon;

import dev.tenon.ir.DType;
import dev.tenon.ir.support.Texts;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Range;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.RecipeFile;
import dev.tenon.quantize.plan.Selector;
import dev.tenon.quantize.plan.Settings;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * How to quantize a model. Each {@code with} method returns a changed copy.
 *
 * {@snippet :
 * ConvertOptions.defaults().withQuantization(QuantizeOptions.of(Precision.DYNAMIC));
 * }
 */
public final class QuantizeOptions {
    private static final float LEAST_WIDTH = 1e-30f;

    /** Changed only before the options that hold it exist, so the final field publishes it safely. */
    private static final class Choices {
        Recipe recipe;
        DType inputType = DType.F32;
        DType outputType = DType.F32;
        boolean perTensor;
        boolean strict;
        final Map<String, Range> inputRanges = new LinkedHashMap<>();
        Optional<Calibration> calibration = Optional.empty();
        OptionalDouble minSnr = OptionalDouble.empty();

        Choices(Recipe recipe) {
            this.recipe = recipe;
        }

        Choices copy() {
            Choices copy = new Choices(recipe);
            copy.inputType = inputType;
            copy.outputType = outputType;
            copy.perTensor = perTensor;
            copy.strict = strict;
            copy.inputRanges.putAll(inputRanges);
            copy.calibration = calibration;
            copy.minSnr = minSnr;
            return copy;
        }
    }

    private final Choices choices;

    private QuantizeOptions(Choices choices) {
        this.choices = choices;
    }

    /** Returns the options that give every operator this precision, where the interpreter has a kernel for it. */
    public static QuantizeOptions of(Precision precision) {
        return new QuantizeOptions(new Choices(Recipe.of(Mode.valueOf(precision.name()))));
    }

    /**
     * Returns the options in a JSON file, such as {@link QuantizationReport#writeRecipe} writes. It holds no calibration.
     *
     * @throws TenonException if the file cannot be read, or is not a recipe
     */
    public static QuantizeOptions ofRecipe(Path file) {
        try {
            Settings saved = RecipeFile.read(file);
            Choices choices = new Choices(saved.recipe());
            choices.inputType = saved.inputType();
            choices.outputType = saved.outputType();
            choices.perTensor = saved.perTensor();
            choices.strict = saved.strict();
            return new QuantizeOptions(choices);
        } catch (RuntimeException e) {
            throw TenonException.of(e);
        }
    }

    /** Gives typical inputs. Integer activations take their ranges from them, and any result is measured on them. */
    public QuantizeOptions withCalibration(Calibration data) {
        Choices next = choices.copy();
        next.calibration = Optional.of(data);
        return new QuantizeOptions(next);
    }

    /**
     * Gives some operators a precision of their own. Of the patterns that select an operator, the last decides; one that
     * selects none fails the conversion.
     *
     * @param pattern a kind of operator, such as {@code softmax}, or whole parts of a name, in which {@code *} is any text
     * @throws TenonException with the code {@code invalid-option} if the pattern is empty
     */
    public QuantizeOptions withPrecision(String pattern, Precision precision) {
        if (pattern.isBlank())
            throw new TenonException("invalid-option", "a pattern is empty", "", "give an op kind or a name");
        Choices next = choices.copy();
        next.recipe = choices.recipe.with(List.of(new Selector(pattern)), Mode.valueOf(precision.name()));
        return new QuantizeOptions(next);
    }

    /**
     * Searches for few layers to keep at a higher precision, such that each float output has this signal-to-noise ratio
     * on calibration samples. That quantizes the model many times.
     *
     * @throws TenonException with the code {@code invalid-option} unless the ratio is above 0 and finite
     */
    public QuantizeOptions withMinSnr(double decibels) {
        if (decibels <= 0 || !Double.isFinite(decibels)) {
            throw new TenonException(
                    "invalid-option",
                    "the signal-to-noise ratio cannot be " + decibels,
                    "",
                    "give decibels above 0, such as 30");
        }
        Choices next = choices.copy();
        next.minSnr = OptionalDouble.of(decibels);
        return new QuantizeOptions(next);
    }

    /** Chooses how the float inputs are stored. The default is {@link InterfaceType#FLOAT32}. */
    public QuantizeOptions withInputType(InterfaceType type) {
        Choices next = choices.copy();
        next.inputType = storageOf(type);
        return new QuantizeOptions(next);
    }

    /**
     * Spreads 256 levels over this range for a float input, as if the model had been trained so. With an 8-bit {@linkplain
     * #withInputType input type}, that fixes the input's scale and zero point. The ends move by up to half a step, so that
     * 0 is a level.
     *
     * @throws TenonException with the code {@code invalid-option} unless the range is finite, not empty, and includes 0
     */
    public QuantizeOptions withInputRange(String input, double min, double max) {
        float width = (float) (max - min);
        if (!(min <= 0 && max >= 0 && width > LEAST_WIDTH && Float.isFinite(width))) {
            throw new TenonException(
                    "invalid-option",
                    "input " + Texts.quote(input) + " cannot have the range from " + min + " to " + max,
                    "",
                    "give a finite range that includes 0");
        }
        Choices next = choices.copy();
        next.inputRanges.put(input, new Range(min, max));
        return new QuantizeOptions(next);
    }

    /** Chooses how the float outputs are stored. The default is {@link InterfaceType#FLOAT32}. */
    public QuantizeOptions withOutputType(InterfaceType type) {
        Choices next = choices.copy();
        next.outputType = storageOf(type);
        return new QuantizeOptions(next);
    }

    /** Gives weights one scale rather than one for each channel. That costs accuracy, and serves older runtimes. */
    public QuantizeOptions withPerTensorScales() {
        Choices next = choices.copy();
        next.perTensor = true;
        return new QuantizeOptions(next);
    }

    /** Has the conversion fail rather than leave an operator in float that was to be integer. */
    public QuantizeOptions withStrictInteger() {
        Choices next = choices.copy();
        next.strict = true;
        return new QuantizeOptions(next);
    }

    Optional<Calibration> calibration() {
        return choices.calibration;
    }

    Map<String, Range> inputRanges() {
        return Collections.unmodifiableMap(choices.inputRanges);
    }

    OptionalDouble minSnr() {
        return choices.minSnr;
    }

    Settings settings() {
        return new Settings(choices.recipe, choices.perTensor, choices.inputType, choices.outputType, choices.strict);
    }

    private static DType storageOf(InterfaceType type) {
        return switch (type) {
            case FLOAT32 -> DType.F32;
            case INT8 -> DType.I8;
            case UINT8 -> DType.U8;
            case INT16 -> DType.I16;
        };
    }
}
