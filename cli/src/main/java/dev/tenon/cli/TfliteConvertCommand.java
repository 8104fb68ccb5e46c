package dev.tenon.cli;

import static dev.tenon.cli.TfliteConvertFlag.ALLOW_CUSTOM_OPS;
import static dev.tenon.cli.TfliteConvertFlag.INPUT_ARRAYS;
import static dev.tenon.cli.TfliteConvertFlag.INPUT_SHAPES;
import static dev.tenon.cli.TfliteConvertFlag.KERAS_MODEL_FILE;
import static dev.tenon.cli.TfliteConvertFlag.OUTPUT_ARRAYS;
import static dev.tenon.cli.TfliteConvertFlag.OUTPUT_FILE;
import static dev.tenon.cli.TfliteConvertFlag.QUANTIZE_TO_FLOAT16;
import static dev.tenon.cli.TfliteConvertFlag.SAVED_MODEL_DIR;
import static dev.tenon.cli.TfliteConvertFlag.SAVED_MODEL_SIGNATURE_KEY;
import static dev.tenon.cli.TfliteConvertFlag.SAVED_MODEL_TAG_SET;
import static dev.tenon.cli.TfliteConvertFlag.TARGET_OPS;

import dev.tenon.ConvertOptions;
import dev.tenon.ConvertedModel;
import dev.tenon.Model;
import dev.tenon.ModelInfo;
import dev.tenon.Precision;
import dev.tenon.QuantizeOptions;
import dev.tenon.SignatureInfo;
import dev.tenon.Tenon;
import dev.tenon.TensorInfo;
import dev.tenon.TensorNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Consumer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;

/** {@code tenon tflite_convert}. Like TensorFlow's command, it prints nothing but warnings. */
final class TfliteConvertCommand implements Command {
    static final String NAME = "tflite_convert";

    @Override
    public CommandSpec spec() {
        CommandSpec spec = Options.command(
                this, NAME, "--output_file=FILE FLAG...", "Convert with the flags of TensorFlow's tflite_convert.");
        for (TfliteConvertFlag flag : TfliteConvertFlag.values()) spec.addOption(flag.option());
        return spec;
    }

    @Override
    public void run(ParseResult arguments, Terminal terminal) {
        TfliteConvertArguments flags = new TfliteConvertArguments(arguments);
        List<String> warnings = new ArrayList<>();
        flags.check(warnings::add);
        Path output = flags.path(OUTPUT_FILE);
        ConvertOptions options = withTensors(flags);
        if (flags.list(TARGET_OPS).contains("SELECT_TF_OPS")) options = options.withSelectTfOps();
        if (flags.isTrue(ALLOW_CUSTOM_OPS)) options = options.withCustomOps();

        Model model = Tenon.load(flags.path(flags.source()));
        String[] tags = (flags.has(SAVED_MODEL_DIR) ? flags.list(SAVED_MODEL_TAG_SET) : List.<String>of())
                .toArray(String[]::new);
        if (flags.has(SAVED_MODEL_DIR)) options = withSignatures(flags, model.inspect(tags), options.withTags(tags));
        if (flags.quantizes()) {
            Precision weights = flags.has(QUANTIZE_TO_FLOAT16) ? Precision.FLOAT16 : Precision.DYNAMIC;
            options = options.withQuantization(QuantizeOptions.of(weights));
        } else if (flags.isInteger()) {
            List<String> inputs = inputsOf(flags, model, options);
            options = options.withQuantization(
                    new TfliteConvertIntegers(flags, warnings::add).options(model.inspect(tags), inputs));
        }
        ConvertedModel converted = model.convert(options);
        checkInterface(flags, converted.signatures(), warnings::add);
        converted.write(output);

        warnings.addAll(converted.warnings());
        for (String warning : warnings) terminal.err().println("warning: " + Terminal.printable(warning));
    }

    private static ConvertOptions withTensors(TfliteConvertArguments flags) {
        ConvertOptions options = ConvertOptions.defaults();
        List<String> inputs = flags.list(INPUT_ARRAYS);
        String[] shapes = flags.text(INPUT_SHAPES).split(":", -1);
        if (flags.has(INPUT_SHAPES) && shapes.length != inputs.size())
            throw flags.invalid("--input_shapes and --input_arrays must have the same number of items");
        for (int i = 0; i < inputs.size(); i++) {
            try {
                options = flags.has(INPUT_SHAPES)
                        ? InputArgument.parse(inputs.get(i) + "=[" + shapes[i] + "]")
                                .addTo(options)
                        : options.withInput(inputs.get(i));
            } catch (TypeConversionException _) {
                throw flags.invalid("--input_shapes has '" + shapes[i] + "', which should be like 1,224,224,3");
            }
        }
        for (String name : flags.list(OUTPUT_ARRAYS)) options = options.withOutput(name);
        return options;
    }

    private static ConvertOptions withSignatures(
            TfliteConvertArguments flags, ModelInfo model, ConvertOptions options) {
        if (flags.isTyped(SAVED_MODEL_TAG_SET)
                && flags.list(SAVED_MODEL_TAG_SET).isEmpty()
                && !model.tags().isEmpty())
            throw flags.invalid("an empty --saved_model_tag_set suits only a model whose one graph has no tags");
        List<String> keys = flags.list(SAVED_MODEL_SIGNATURE_KEY);
        if (flags.isOfVersion1()) {
            if (keys.size() > 1) throw flags.invalid("with TensorFlow 1's flags, give one --saved_model_signature_key");
        } else if (keys.isEmpty()) {
            keys = model.signatures().stream().map(SignatureInfo::key).toList();
        }
        // TensorFlow sorts them too, and the first is what an app calls if it names none.
        for (String key : new TreeSet<>(keys)) options = options.withSignature(key);
        return options.withTensorNames(flags.isOfVersion1() ? TensorNames.TENSORFLOW_1 : TensorNames.TENSORFLOW_2);
    }

    /** The inputs that {@code --mean_values} are for. */
    private static List<String> inputsOf(TfliteConvertArguments flags, Model model, ConvertOptions options) {
        if (flags.has(INPUT_ARRAYS)) return namedInputs(flags);
        List<String> inputs =
                names(model.convert(options).signatures().getFirst().inputs());
        if (inputs.size() > 1) throw flags.invalid("with several inputs, --mean_values needs --input_arrays");
        return inputs;
    }

    private static List<String> namedInputs(TfliteConvertArguments flags) {
        return flags.list(INPUT_ARRAYS).stream()
                .map(name -> name.replaceFirst(":0$", ""))
                .toList();
    }

    /** Apps address tensors by index, so one that is added or moved must not pass unnoticed. */
    private static void checkInterface(
            TfliteConvertArguments flags, List<SignatureInfo> signatures, Consumer<String> warn) {
        SignatureInfo first = signatures.getFirst();
        List<String> inputs = names(first.inputs()), outputs = names(first.outputs());
        List<String> asked = namedInputs(flags);
        boolean reordered = !flags.has(SAVED_MODEL_DIR) && inputs.containsAll(asked) && !inputs.equals(asked);
        if (!asked.isEmpty() && (inputs.size() != asked.size() || reordered))
            throw flags.invalid("--input_arrays must be the model's inputs, which are " + String.join(",", inputs));
        if (flags.has(KERAS_MODEL_FILE) && (inputs.size() > 1 || outputs.size() > 1)) {
            warn.accept("by index, the file takes " + inputs + " and gives " + outputs
                    + "; TensorFlow's order may differ, so call it by signature");
        }
    }

    private static List<String> names(List<TensorInfo> tensors) {
        return tensors.stream().map(TensorInfo::name).toList();
    }
}
