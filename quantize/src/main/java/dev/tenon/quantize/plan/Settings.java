package dev.tenon.quantize.plan;

import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * What the quantized file is to be like.
 *
 * @param perTensor whether weights have one scale, rather than one for each output channel
 * @param inputType how the float inputs are to be stored; f32 leaves them so
 * @param strict whether an op that an integer mode leaves in float is an error
 */
public record Settings(Recipe recipe, boolean perTensor, DType inputType, DType outputType, boolean strict) {
    static final List<DType> INTERFACE_TYPES = List.of(DType.F32, DType.I8, DType.U8, DType.I16);

    public static Settings of(Mode mode) {
        return new Settings(Recipe.of(mode), false, DType.F32, DType.F32, false);
    }

    public Settings with(Recipe other) {
        return new Settings(other, perTensor, inputType, outputType, strict);
    }

    /** Refuses choices that contradict each other, or that would have no effect. */
    public void requireConsistent() {
        Set<Mode> modes = recipe.modes();
        if (modes.equals(Set.of(Mode.FLOAT)))
            throw invalid(
                    "nothing is to be quantized", "every mode is float", "choose another mode, or do not quantize");
        if (perTensor && EnumSet.of(Mode.FLOAT, Mode.FLOAT16).containsAll(modes))
            throw invalid("--per-tensor has no effect", "float16 weights have no scales", "leave it out");
        if (strict) requireIntegerMode("--strict-integer");
        requireFit("--input-type", inputType);
        requireFit("--output-type", outputType);
    }

    /** Refuses an option that only concerns integer activations, if there will be none. */
    public void requireIntegerMode(String option) {
        if (!recipe.hasIntegerMode()) throw needs(option, "int8 or int16x8");
    }

    private void requireFit(String flag, DType type) {
        Mode needed = type == DType.I16 ? Mode.INT16X8 : Mode.INT8;
        if (type != DType.F32 && !recipe.modes().contains(needed))
            throw needs(flag + " " + spell(type), needed.toString());
    }

    private Diagnostic needs(String option, String mode) {
        return invalid(
                option + " does not go with the mode " + recipe.fallback(),
                "it needs the integer activations of " + mode,
                "leave it out, or use --quantize " + mode);
    }

    private static Diagnostic invalid(String what, String why, String fix) {
        return new Diagnostic("invalid-option", what, why, fix);
    }

    /** An interface type as users write it. */
    static String spell(DType type) {
        return switch (type) {
            case I8 -> "int8";
            case U8 -> "uint8";
            case I16 -> "int16";
            default -> "float32";
        };
    }
}
