package dev.tenon;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.lite.file.TfliteWriter;
import dev.tenon.lite.target.Device;
import dev.tenon.lowering.quant.QuantPasses;
import dev.tenon.quantize.Outcome;
import dev.tenon.quantize.Quantization;
import dev.tenon.quantize.calibrate.RangeChoice;
import dev.tenon.quantize.integer.GivenRanges;
import dev.tenon.quantize.integer.TrainedRanges;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Quantized;
import dev.tenon.quantize.plan.Settings;
import dev.tenon.stablehlo.types.QuantTypes;

/** The last step of a conversion, which is the same for every kind of source. */
record Quantizing(Outcome outcome, long floatSize) {
    /** Refuses what no model could be converted with, before one is. */
    static void check(QuantizeOptions options, Device device) {
        Settings settings = options.settings();
        settings.requireConsistent();
        if (!options.inputRanges().isEmpty()) settings.requireIntegerMode("an input's range");
        options.calibration().ifPresent(data -> {
            if (data.statisticsFile != null) settings.requireIntegerMode("--save-statistics");
            if (!(data.ranges instanceof RangeChoice.LeastError)) settings.requireIntegerMode("--ranges");
        });
        for (Mode mode : settings.recipe().modes()) {
            if (device != Device.MICRO || mode == Mode.FLOAT || mode.isInteger()) continue;
            throw new TenonException(
                    "invalid-option",
                    "the mode " + mode + " does not go with --target micro",
                    "a microcontroller's float kernels take only float weights",
                    "use --quantize int8 or int16x8");
        }
    }

    /** Refuses all but the modes that only narrow the weights. */
    static QuantPasses.Weights weightsOfStableHlo(QuantizeOptions options) {
        Settings settings = options.settings();
        Mode mode = settings.recipe().fallback();
        if (mode != Mode.FLOAT16 && mode != Mode.WEIGHTS && mode != Mode.DYNAMIC) {
            throw new TenonException(
                    "invalid-option",
                    "the mode " + mode + " does not go with StableHLO",
                    "there, Tenon only stores the weights in 8 or 16 bits, and computes in float",
                    "use --quantize weights or float16, or write a .tflite file");
        }
        if (!settings.equals(Settings.of(mode))
                || options.calibration().isPresent()
                || !options.inputRanges().isEmpty()
                || options.minSnr().isPresent()) {
            throw new TenonException(
                    "invalid-option",
                    "with StableHLO, --quantize takes a mode and nothing more",
                    "all weights are rounded alike, without data",
                    "leave out the other quantization options, or write a .tflite file");
        }
        return mode == Mode.FLOAT16 ? QuantPasses.Weights.FLOAT16 : QuantPasses.Weights.INT8;
    }

    /** Changes the module. */
    static Quantizing run(Source.Lowered lowered, QuantizeOptions options, PassContext context) {
        IrModule module = lowered.module();
        if (lowered.origin() != null) {
            requireFloat(lowered.origin().module());
            requireRewritable(lowered.origin());
        } else if (module.walk().stream().anyMatch(QuantTypes::areOn)) {
            requireFloat(module);
        }
        if (options.calibration().isEmpty()) requireNoNeedOfData(module, options.settings());
        long floatSize = TfliteWriter.of(module, lowered.origin()).size();
        if (!options.inputRanges().isEmpty()) GivenRanges.state(module, options.inputRanges());
        try (CalibrationData data =
                options.calibration().map(given -> given.dataFor(module)).orElse(null)) {
            return new Quantizing(
                    new Quantization(options.settings(), data, options.minSnr(), context).run(module), floatSize);
        }
    }

    private static void requireFloat(IrModule module) {
        String how = Quantized.how(module);
        if (how != null) {
            throw new TenonException(
                    "already-quantized",
                    "the model is already quantized",
                    how + ", and rounding again would only add to its error",
                    "quantize the float model that it was made from");
        }
    }

    private static void requireRewritable(TfliteReader file) {
        if (file.obstacle() != null) {
            throw new TenonException(
                    "cannot-quantize",
                    "the file cannot be quantized",
                    "it can only be copied, because " + file.obstacle(),
                    "quantize the model that it was made from");
        }
    }

    private static void requireNoNeedOfData(IrModule module, Settings settings) {
        if (!settings.recipe().hasIntegerMode() || TrainedRanges.areIn(module)) return;
        throw new TenonException(
                "invalid-option",
                "integer activations need calibration data",
                "their ranges are measured on samples, and the model was not trained with any",
                "give about 100 typical inputs with --calibration, or use --quantize dynamic, which needs none");
    }
}
