package dev.tenon.quantize.plan;

import dev.tenon.ir.DType;

/**
 * What the quantized file is to be like.
 *
 * @param perTensor whether weights have one scale, rather than one for each output channel
 * @param inputType how the float inputs are to be stored; f32 leaves them so
 * @param strict whether an op that an integer mode leaves in float is an error
 */
public record Settings(Recipe recipe, boolean perTensor, DType inputType, DType outputType, boolean strict) {
    public static Settings of(Mode mode) {
        return new Settings(Recipe.of(mode), false, DType.F32, DType.F32, false);
    }

    public Settings with(Recipe other) {
        return new Settings(other, perTensor, inputType, outputType, strict);
    }
}
