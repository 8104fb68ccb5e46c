package dev.tenon.quantize;

import dev.tenon.quantize.calibrate.Sample;
import dev.tenon.quantize.explain.LayerErrors;
import dev.tenon.quantize.explain.Yardstick;
import dev.tenon.quantize.integer.FloatOp;
import dev.tenon.quantize.plan.Settings;
import java.util.List;

/**
 * What quantizing a module came to.
 *
 * @param settings with the layers that a search chose
 * @param samples those that the outputs were measured on
 */
public record Outcome(
        Settings settings,
        List<FloatOp> floatOps,
        List<Sample> samples,
        List<Yardstick.Output> outputs,
        List<LayerErrors.Layer> layers) {}
