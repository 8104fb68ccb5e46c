package dev.tenon;

import dev.tenon.ir.DType;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.Settings;

/**
 * How to quantize a model. Each {@code with} method returns a changed copy.
 *
 * {@snippet :
 * ConvertOptions.defaults().withQuantization(QuantizeOptions.of(Precision.DYNAMIC));
 * }
 */
public final class QuantizeOptions {
    /** Changed only before the options that hold it exist, so the final field publishes it safely. */
    private static final class Choices {
        Recipe recipe;
        DType inputType = DType.F32;
        DType outputType = DType.F32;
        boolean perTensor;
        boolean strict;

        Choices(Recipe recipe) {
            this.recipe = recipe;
        }

        Choices copy() {
            Choices copy = new Choices(recipe);
            copy.inputType = inputType;
            copy.outputType = outputType;
            copy.perTensor = perTensor;
            copy.strict = strict;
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

    /** Chooses how the float inputs are stored. The default is {@link InterfaceType#FLOAT32}. */
    public QuantizeOptions withInputType(InterfaceType type) {
        Choices next = choices.copy();
        next.inputType = storageOf(type);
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
