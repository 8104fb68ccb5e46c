package dev.tenon;

import dev.tenon.quantize.calibrate.Sample;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/** On what inputs a converted model is compared with its source, and how closely. Instances are immutable. */
public final class VerifyOptions {
    private static final VerifyOptions DEFAULTS = new VerifyOptions(Map.of(), OptionalDouble.empty(), 0, List.of());

    final Map<String, NdArray> inputs;
    final OptionalDouble tolerance;
    final long seed;

    /** These take the place of seeded inputs, which may lie outside the ranges that a model was calibrated to. */
    final List<Sample> samples;

    private VerifyOptions(Map<String, NdArray> inputs, OptionalDouble tolerance, long seed, List<Sample> samples) {
        this.inputs = inputs;
        this.tolerance = tolerance;
        this.seed = seed;
        this.samples = samples;
    }

    /** Returns options for seeded inputs, and a tolerance that suits the narrowest type in the models. */
    public static VerifyOptions defaults() {
        return DEFAULTS;
    }

    /**
     * Uses these arrays in place of seeded ones. They go to the inputs by name, or by position if no name matches. Of
     * several signatures, each takes them if all its inputs are among them.
     */
    public VerifyOptions withInputs(Map<String, NdArray> arrays) {
        return new VerifyOptions(new LinkedHashMap<>(arrays), tolerance, seed, samples);
    }

    /**
     * Sets the largest difference that passes, as a fraction of each output's largest magnitude.
     *
     * @throws TenonException if it is negative or not finite
     */
    public VerifyOptions withTolerance(double fraction) {
        if (fraction < 0 || !Double.isFinite(fraction)) {
            throw new TenonException(
                    "invalid-option", "the tolerance cannot be " + fraction, "", "give a fraction such as 1e-3");
        }
        return new VerifyOptions(inputs, OptionalDouble.of(fraction), seed, samples);
    }

    /** Draws other seeded inputs. The default seed is 0. */
    public VerifyOptions withSeed(long value) {
        return new VerifyOptions(inputs, tolerance, value, samples);
    }

    VerifyOptions withSamples(List<Sample> typical) {
        return new VerifyOptions(inputs, tolerance, seed, typical);
    }
}
