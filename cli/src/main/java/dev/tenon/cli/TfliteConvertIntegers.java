package dev.tenon.cli;

import static dev.tenon.cli.TfliteConvertFlag.INFERENCE_TYPE;
import static dev.tenon.cli.TfliteConvertFlag.MEAN_VALUES;
import static dev.tenon.cli.TfliteConvertFlag.STD_DEV_VALUES;

import dev.tenon.InterfaceType;
import dev.tenon.ModelInfo;
import dev.tenon.Precision;
import dev.tenon.QuantizeOptions;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Consumer;

/** An integer {@code --inference_type}, in which an input's level q stands for (q - mean) / std. */
record TfliteConvertIntegers(TfliteConvertArguments flags, Consumer<String> warn) {
    private static final int STEPS = 255;

    /** The inputs are in the order of the means. */
    QuantizeOptions options(ModelInfo model, List<String> inputs) {
        if (model.operatorCounts().keySet().stream()
                .noneMatch(op -> op.contains("FakeQuant") || op.contains("QuantizeAndDequantize")))
            throw flags.needsData(INFERENCE_TYPE, "the model was not trained for quantization");
        double[] means = numbers(MEAN_VALUES, inputs), deviations = numbers(STD_DEV_VALUES, inputs);
        boolean signed = flags.type(INFERENCE_TYPE).equals("int8");
        InterfaceType type = signed ? InterfaceType.INT8 : InterfaceType.UINT8;
        int lowest = signed ? Byte.MIN_VALUE : 0, highest = lowest + STEPS;
        QuantizeOptions options =
                QuantizeOptions.of(Precision.INT8).withInputType(type).withOutputType(type);
        for (int i = 0; i < means.length; i++) {
            // A zero point is a level. TensorFlow rounds halves away from zero.
            double mean = Math.copySign(Math.floor(Math.abs(means[i]) + 0.5), means[i]), deviation = deviations[i];
            if (mean < lowest || mean > highest)
                throw flags.invalid("--mean_values are zero points, so they must be from " + lowest + " to " + highest);
            if (mean != means[i])
                warn.accept(
                        "the mean " + means[i] + " is rounded to the zero point " + (int) mean + ", as in TensorFlow");
            if (deviation <= 0) throw flags.invalid("--std_dev_values must be above 0");
            options = options.withInputRange(inputs.get(i), (lowest - mean) / deviation, (highest - mean) / deviation);
        }
        return options;
    }

    private double[] numbers(TfliteConvertFlag flag, List<String> inputs) {
        List<String> items = flags.list(flag);
        if (items.size() != inputs.size())
            throw flags.invalid(flag.spelling() + " must have one number for each of " + String.join(",", inputs));
        try {
            return items.stream()
                    .mapToDouble(item -> new BigDecimal(item).doubleValue())
                    .toArray();
        } catch (NumberFormatException _) {
            throw flags.invalid(flag.spelling() + " is '" + flags.text(flag) + "', not a list of numbers");
        }
    }
}
