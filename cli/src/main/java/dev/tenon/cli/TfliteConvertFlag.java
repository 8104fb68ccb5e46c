package dev.tenon.cli;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** The flags of TensorFlow's {@code tflite_convert}: first those of TensorFlow 2, then those that only 1 has. */
enum TfliteConvertFlag {
    OUTPUT_FILE("FILE", "-o FILE", "The .tflite file to write."),
    SAVED_MODEL_DIR("DIR", "MODEL", "A SavedModel."),
    KERAS_MODEL_FILE("FILE", "MODEL", "A Keras model."),
    SAVED_MODEL_TAG_SET("T,T", "--tags", "Which of a SavedModel's graphs to read."),
    SAVED_MODEL_SIGNATURE_KEY("KEY,KEY", "--signature", "The default is all, or for TensorFlow 1 serving_default."),
    EXPERIMENTAL_NEW_CONVERTER("BOOL", "", "Only true."),
    EXPERIMENTAL_NEW_QUANTIZER("BOOL", "", "Only true."),
    ENABLE_V1_CONVERTER("", "", "Name and order tensors as TensorFlow 1 does. The flags below work without it."),
    GRAPH_DEF_FILE("FILE", "MODEL", "A frozen GraphDef. It needs --input_arrays and --output_arrays."),
    INPUT_ARRAYS("NAME,NAME", "--input-tensor NAME", "The inputs."),
    INPUT_SHAPES("N,N:N,N", "--input-tensor NAME=SHAPE", "A shape for each of --input_arrays."),
    OUTPUT_ARRAYS("NAME,NAME", "--output-tensor", "The outputs."),
    OUTPUT_FORMAT("FORMAT", "--to", "Only TFLITE."),
    POST_TRAINING_QUANTIZE("", "--quantize dynamic", "8-bit weights."),
    QUANTIZE_WEIGHTS("", "--quantize dynamic", "The same as --post_training_quantize."),
    QUANTIZE_TO_FLOAT16("", "--quantize float16", "With --post_training_quantize, float16 weights."),
    INFERENCE_TYPE("TYPE", "--quantize int8", "FLOAT, or UINT8 or INT8 for a model with fake quantization."),
    INFERENCE_INPUT_TYPE("TYPE", "--input-type", "Only that of --inference_type."),
    MEAN_VALUES("N,N", "--calibration DATA --mean", "The zero point of each integer input."),
    STD_DEV_VALUES("N,N", "--calibration DATA --std", "One over the scale of each integer input."),
    DEFAULT_RANGES_MIN("N", "--calibration", Effects.ONLY_FLOAT),
    DEFAULT_RANGES_MAX("N", "--calibration", Effects.ONLY_FLOAT),
    CHANGE_CONCAT_INPUT_RANGES("TRUE|FALSE", "", Effects.ONLY_FLOAT),
    REORDER_ACROSS_FAKE_QUANT("", "", Effects.ONLY_FLOAT),
    DROP_CONTROL_DEPENDENCY("", "", "Always on, as in TensorFlow."),
    TARGET_OPS("SET,SET", "--select-tf-ops", "TFLITE_BUILTINS, alone or with SELECT_TF_OPS."),
    ALLOW_CUSTOM_OPS("BOOL", "--allow-custom-ops", "Keep ops that have no builtin as custom operators."),
    CUSTOM_OPDEFS("TEXT", "--allow-custom-ops", Effects.REFUSED),
    EXPERIMENTAL_SELECT_USER_TF_OPS("OP,OP", "--allow-custom-ops", Effects.REFUSED),
    DUMP_GRAPHVIZ_DIR("DIR", Effects.PICTURE, Effects.REFUSED),
    DUMP_GRAPHVIZ_VIDEO("", Effects.PICTURE, Effects.REFUSED),
    CONVERSION_SUMMARY_DIR("DIR", Effects.PICTURE, Effects.REFUSED);

    static final class Effects {
        static final String ONLY_FLOAT = "No effect on a float model, and refused for an integer one.";
        static final String REFUSED = "Refused.";
        static final String PICTURE = "--report FILE.html";

        private Effects() {}
    }

    /** The flags of {@code toco}, which came before. */
    private static final Map<String, TfliteConvertFlag> RENAMED = Map.of(
            "--input_file", GRAPH_DEF_FILE,
            "--savedmodel_directory", SAVED_MODEL_DIR,
            "--std_value", STD_DEV_VALUES,
            "--std_values", STD_DEV_VALUES,
            "--batch_size", INPUT_SHAPES);

    /** Empty for a switch. */
    final String label;
    /** What {@code tenon convert} has for it, if anything. */
    final String equivalent;

    final String effect;

    TfliteConvertFlag(String label, String equivalent, String effect) {
        this.label = label;
        this.equivalent = equivalent;
        this.effect = effect;
    }

    String spelling() {
        return "--" + name().toLowerCase(Locale.ROOT);
    }

    boolean isOfVersion1() {
        return compareTo(ENABLE_V1_CONVERTER) > 0;
    }

    private boolean isBoolean() {
        return label.equals("BOOL");
    }

    OptionSpec option() {
        return OptionSpec.builder(spelling())
                .type(label.isEmpty() ? boolean.class : String.class)
                .arity(label.isEmpty() ? "0" : isBoolean() ? "0..1" : "1")
                .paramLabel(label)
                .description(effect)
                .hidden(effect.equals(Effects.REFUSED))
                .build();
    }

    /** Reads the arguments as Python's argparse does, and spells each flag once and in full. The last value counts. */
    static String[] inPicocliForm(String[] args, CommandLine command) {
        Map<TfliteConvertFlag, String> given = new EnumMap<>(TfliteConvertFlag.class);
        for (int next = 1; next < args.length; ) {
            String[] parts = args[next++].split("=", 2);
            if (parts[0].matches("-h|--h|--he|--hel|--help")) return new String[] {args[0], "--help"};
            TfliteConvertFlag flag = named(parts[0], command);
            String value;
            if (flag.label.isEmpty()) {
                if (parts.length > 1) throw new ParameterException(command, flag.spelling() + " takes no value");
                given.put(flag, flag.spelling());
                continue;
            } else if (parts.length > 1) value = parts[1];
            else if (next < args.length && !args[next].matches("(?s)--.*|-h")) value = args[next++];
            else if (flag.isBoolean()) value = "true";
            else throw new ParameterException(command, flag.spelling() + " needs a value");
            given.put(flag, flag.spelling() + "=" + value);
        }
        List<String> spelled = new ArrayList<>(List.of(args[0]));
        spelled.addAll(given.values());
        return spelled.toArray(String[]::new);
    }

    private static TfliteConvertFlag named(String prefix, CommandLine command) {
        List<TfliteConvertFlag> all = Stream.of(values())
                .filter(flag -> prefix.length() > 2 && flag.spelling().startsWith(prefix))
                .toList();
        // TensorFlow 2's command knows fewer flags, so shorter prefixes do for them.
        List<TfliteConvertFlag> recent =
                all.stream().filter(flag -> !flag.isOfVersion1()).toList();
        List<TfliteConvertFlag> matches = recent.isEmpty() ? all : recent;
        if (matches.size() == 1) return matches.getFirst();
        if (!matches.isEmpty()) {
            List<String> names = all.stream().map(TfliteConvertFlag::spelling).toList();
            throw new ParameterException(command, "'" + prefix + "' could be " + String.join(" or ", names));
        }
        TfliteConvertFlag renamed = RENAMED.get(prefix);
        throw new ParameterException(
                command,
                "'" + prefix + "' is not a flag of tflite_convert; "
                        + (renamed == null ? "correct it or leave it out" : "use " + renamed.spelling()));
    }
}
