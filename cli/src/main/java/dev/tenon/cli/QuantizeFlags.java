package dev.tenon.cli;

import dev.tenon.ConvertOptions;
import dev.tenon.InterfaceType;
import dev.tenon.Precision;
import dev.tenon.QuantizeOptions;
import java.util.EnumSet;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** The options of {@code convert} that say how to quantize. */
final class QuantizeFlags {
    private QuantizeFlags() {}

    static void addTo(CommandSpec spec) {
        spec.addOption(Options.choice("--quantize", "MODE", EnumSet.complementOf(EnumSet.of(Precision.FLOAT)))
                .description("float16, weights, dynamic or int4; or int8 or int16x8, which need --calibration.")
                .build());
        spec.addOption(Options.choice("--input-type", "TYPE", EnumSet.allOf(InterfaceType.class))
                .description("float32, int8, uint8 or int16: how an integer model takes its float inputs.")
                .build());
        spec.addOption(Options.choice("--output-type", "TYPE", EnumSet.allOf(InterfaceType.class))
                .description("The same for its float outputs. The default of both is float32.")
                .build());
        spec.addOption(Options.flag("--per-tensor", "Give weights one scale, not one per channel, for older runtimes.")
                .build());
        spec.addOption(Options.flag("--strict-integer", "Fail rather than leave an op in float.")
                .build());
    }

    /** Adds the quantization that the arguments ask for, if any. */
    static ConvertOptions ifAsked(ParseResult arguments, ConvertOptions conversion) {
        if (!arguments.hasMatchedOption("--quantize")) return conversion;
        QuantizeOptions options = QuantizeOptions.of(
                        arguments.matchedOption("--quantize").getValue())
                .withInputType(arguments.matchedOptionValue("--input-type", InterfaceType.FLOAT32))
                .withOutputType(arguments.matchedOptionValue("--output-type", InterfaceType.FLOAT32));
        if (arguments.matchedOptionValue("--per-tensor", false)) options = options.withPerTensorScales();
        if (arguments.matchedOptionValue("--strict-integer", false)) options = options.withStrictInteger();
        return conversion.withQuantization(options);
    }
}
