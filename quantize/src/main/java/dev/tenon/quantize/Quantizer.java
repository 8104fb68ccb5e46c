package dev.tenon.quantize;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.quantize.calibrate.Sample;
import dev.tenon.quantize.calibrate.Statistics;
import dev.tenon.quantize.integer.MakeInteger;
import dev.tenon.quantize.plan.Settings;

/**
 * From a float module of {@code tfl} ops to a quantized one.
 *
 * @param samples may be empty, and can be read any number of times
 */
public record Quantizer(Settings settings, Iterable<Sample> samples, PassContext context) {
    /** Changes the module. */
    public void run(IrModule module) {
        if (settings.recipe().hasIntegerMode()) {
            long start = System.nanoTime();
            Statistics statistics = Statistics.of(module, samples);
            context.timed("calibrate", start);
            Pipeline.of(new MakeInteger(settings, statistics)).run(module, context);
        }
    }
}
