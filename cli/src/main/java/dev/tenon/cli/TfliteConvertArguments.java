package dev.tenon.cli;

import static dev.tenon.cli.TfliteConvertFlag.CHANGE_CONCAT_INPUT_RANGES;
import static dev.tenon.cli.TfliteConvertFlag.DEFAULT_RANGES_MAX;
import static dev.tenon.cli.TfliteConvertFlag.DEFAULT_RANGES_MIN;
import static dev.tenon.cli.TfliteConvertFlag.ENABLE_V1_CONVERTER;
import static dev.tenon.cli.TfliteConvertFlag.EXPERIMENTAL_NEW_CONVERTER;
import static dev.tenon.cli.TfliteConvertFlag.EXPERIMENTAL_NEW_QUANTIZER;
import static dev.tenon.cli.TfliteConvertFlag.GRAPH_DEF_FILE;
import static dev.tenon.cli.TfliteConvertFlag.INFERENCE_INPUT_TYPE;
import static dev.tenon.cli.TfliteConvertFlag.INFERENCE_TYPE;
import static dev.tenon.cli.TfliteConvertFlag.INPUT_ARRAYS;
import static dev.tenon.cli.TfliteConvertFlag.INPUT_SHAPES;
import static dev.tenon.cli.TfliteConvertFlag.KERAS_MODEL_FILE;
import static dev.tenon.cli.TfliteConvertFlag.MEAN_VALUES;
import static dev.tenon.cli.TfliteConvertFlag.OUTPUT_ARRAYS;
import static dev.tenon.cli.TfliteConvertFlag.OUTPUT_FILE;
import static dev.tenon.cli.TfliteConvertFlag.OUTPUT_FORMAT;
import static dev.tenon.cli.TfliteConvertFlag.POST_TRAINING_QUANTIZE;
import static dev.tenon.cli.TfliteConvertFlag.QUANTIZE_TO_FLOAT16;
import static dev.tenon.cli.TfliteConvertFlag.QUANTIZE_WEIGHTS;
import static dev.tenon.cli.TfliteConvertFlag.SAVED_MODEL_DIR;
import static dev.tenon.cli.TfliteConvertFlag.SAVED_MODEL_SIGNATURE_KEY;
import static dev.tenon.cli.TfliteConvertFlag.SAVED_MODEL_TAG_SET;
import static dev.tenon.cli.TfliteConvertFlag.STD_DEV_VALUES;
import static dev.tenon.cli.TfliteConvertFlag.TARGET_OPS;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;

/** What was given to {@code tflite_convert}, and whether Tenon can honour it. An empty value counts as none. */
record TfliteConvertArguments(ParseResult parsed) {
    boolean has(TfliteConvertFlag flag) {
        return flag.label.isEmpty() ? isTyped(flag) : !text(flag).isEmpty();
    }

    boolean isTyped(TfliteConvertFlag flag) {
        return parsed.hasMatchedOption(flag.spelling());
    }

    String text(TfliteConvertFlag flag) {
        return parsed.matchedOptionValue(flag.spelling(), "");
    }

    List<String> list(TfliteConvertFlag flag) {
        return Stream.of(text(flag).split(",", -1))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    Path path(TfliteConvertFlag flag) {
        try {
            return flag == OUTPUT_FILE ? Options.outputFile(text(flag)) : Options.path(text(flag));
        } catch (TypeConversionException e) {
            throw invalid(flag.spelling() + ": " + e.getMessage());
        }
    }

    boolean isTrue(TfliteConvertFlag flag) {
        return oneOf(flag, "FALSE", "TRUE").equals("TRUE");
    }

    boolean quantizes() {
        return has(POST_TRAINING_QUANTIZE) || has(QUANTIZE_WEIGHTS);
    }

    /** Whether the model is to be integer throughout. */
    boolean isInteger() {
        return !type(INFERENCE_TYPE).equals("float") && !quantizes();
    }

    /** A flag that TensorFlow 2 ignores does not show that the app expects TensorFlow 1's names, unless it has some. */
    boolean isOfVersion1() {
        return has(ENABLE_V1_CONVERTER) || has(INPUT_ARRAYS) || has(OUTPUT_ARRAYS);
    }

    /** The flag that names the model. */
    TfliteConvertFlag source() {
        List<TfliteConvertFlag> given = Stream.of(SAVED_MODEL_DIR, KERAS_MODEL_FILE, GRAPH_DEF_FILE)
                .filter(this::has)
                .toList();
        if (given.size() != 1) throw invalid("give one of --saved_model_dir, --keras_model_file and --graph_def_file");
        return given.getFirst();
    }

    /** Refuses what would give another file than TensorFlow's, and warns of what has no effect there either. */
    void check(Consumer<String> warn) {
        if (!has(OUTPUT_FILE)) throw invalid("--output_file is required");
        TfliteConvertFlag source = source();
        needs(GRAPH_DEF_FILE, INPUT_ARRAYS);
        needs(GRAPH_DEF_FILE, OUTPUT_ARRAYS);
        needs(INPUT_SHAPES, INPUT_ARRAYS);
        together(MEAN_VALUES, STD_DEV_VALUES);
        together(DEFAULT_RANGES_MIN, DEFAULT_RANGES_MAX);
        checkTypes(warn);
        checkOps();
        if (!oneOf(OUTPUT_FORMAT, "TFLITE", "GRAPHVIZ_DOT").equals("TFLITE"))
            throw refused(OUTPUT_FORMAT, "Tenon writes no Graphviz", TfliteConvertFlag.Effects.PICTURE);
        for (TfliteConvertFlag flag : List.of(EXPERIMENTAL_NEW_CONVERTER, EXPERIMENTAL_NEW_QUANTIZER)) {
            if (isTyped(flag) && !isTrue(flag))
                throw invalid(flag.spelling() + "=false cannot be honoured: Tenon has no older one; leave it out");
        }
        for (TfliteConvertFlag flag : TfliteConvertFlag.values()) {
            if (!has(flag) || (flag == CHANGE_CONCAT_INPUT_RANGES && !isTrue(flag))) continue;
            if (flag.effect.equals(TfliteConvertFlag.Effects.REFUSED))
                throw refused(flag, "Tenon has no such option", flag.equivalent);
            boolean isOnlyForFloat = flag.effect.equals(TfliteConvertFlag.Effects.ONLY_FLOAT);
            if (isOnlyForFloat && isInteger())
                throw needsData(
                        flag, "Tenon neither makes up nor moves a range, so leave it out if training gave them");
            if (!isInteger() && (isOnlyForFloat || flag == MEAN_VALUES || flag == STD_DEV_VALUES))
                warn.accept(flag.spelling() + " has no effect on a model with float inputs, as in TensorFlow");
        }
        if (has(QUANTIZE_TO_FLOAT16) && !quantizes())
            warn.accept("--quantize_to_float16 has no effect without --post_training_quantize, as in TensorFlow");
        if (source != SAVED_MODEL_DIR && (has(SAVED_MODEL_TAG_SET) || has(SAVED_MODEL_SIGNATURE_KEY)))
            warn.accept("tags and signature keys have no effect without --saved_model_dir, as in TensorFlow");
        if (source != GRAPH_DEF_FILE
                && !has(ENABLE_V1_CONVERTER)
                && Stream.of(TfliteConvertFlag.values()).anyMatch(flag -> flag.isOfVersion1() && has(flag)))
            warn.accept("TensorFlow 1's flags are honoured; TensorFlow 2 ignores them without --enable_v1_converter");
    }

    private void checkTypes(Consumer<String> warn) {
        String inside = type(INFERENCE_TYPE);
        if (has(INFERENCE_INPUT_TYPE) && !type(INFERENCE_INPUT_TYPE).equals(isInteger() ? inside : "float"))
            throw needsData(INFERENCE_INPUT_TYPE, "the inputs must have the type in which the model computes");
        if (isInteger()) needs(INFERENCE_TYPE, MEAN_VALUES);
        else if (!inside.equals("float"))
            warn.accept("--post_training_quantize overrides --inference_type with FLOAT, as in TensorFlow");
    }

    /** As {@code tenon convert} spells it. */
    String type(TfliteConvertFlag flag) {
        return oneOf(flag, "FLOAT", "INT8", "UINT8", "QUANTIZED_UINT8")
                .replace("QUANTIZED_", "")
                .toLowerCase(Locale.ROOT);
    }

    ParameterException needsData(TfliteConvertFlag flag, String why) {
        String output = type(INFERENCE_TYPE), input = has(INFERENCE_INPUT_TYPE) ? type(INFERENCE_INPUT_TYPE) : output;
        return refused(
                flag,
                why,
                "--quantize int8 --calibration DATA"
                        + (input.equals("float") ? "" : " --input-type " + input)
                        + (output.equals("float") ? "" : " --output-type " + output));
    }

    private void checkOps() {
        List<String> sets = list(TARGET_OPS);
        for (String set : sets) {
            String equivalent = switch (set) {
                case "TFLITE_BUILTINS" -> "";
                case "SELECT_TF_OPS" -> sets.contains("TFLITE_BUILTINS") ? "" : "--select-tf-ops";
                case "TFLITE_BUILTINS_INT8" -> "--quantize int8 --calibration DATA --strict-integer";
                case "EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8" ->
                    "--quantize int16x8 --calibration DATA";
                case "EXPERIMENTAL_STABLEHLO_OPS" -> "--to stablehlo";
                default -> throw invalid("--target_ops has no set '" + set + "'");
            };
            if (!equivalent.isEmpty())
                throw refused(TARGET_OPS, "it takes TFLITE_BUILTINS, alone or with SELECT_TF_OPS", equivalent);
        }
    }

    /** The value in upper case. The first choice is the default. */
    private String oneOf(TfliteConvertFlag flag, String... choices) {
        String value = has(flag) ? text(flag).toUpperCase(Locale.ROOT) : choices[0];
        if (List.of(choices).contains(value)) return value;
        throw invalid(flag.spelling() + " is '" + text(flag) + "', not one of " + String.join(", ", choices));
    }

    private void together(TfliteConvertFlag one, TfliteConvertFlag other) {
        needs(one, other);
        needs(other, one);
    }

    private void needs(TfliteConvertFlag flag, TfliteConvertFlag needed) {
        if (has(flag) && list(needed).isEmpty()) throw invalid(flag.spelling() + " needs " + needed.spelling());
    }

    private ParameterException refused(TfliteConvertFlag flag, String why, String equivalent) {
        return invalid(flag.spelling() + " cannot be honoured: " + why + "; use 'tenon convert " + equivalent + "'");
    }

    ParameterException invalid(String what) {
        return Options.invalid(parsed, what);
    }
}
