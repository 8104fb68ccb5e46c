package dev.tenon;

import dev.tenon.ir.IrModule;
import dev.tenon.quantize.calibrate.RangeChoice;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Typical inputs of a model, from which an integer model's ranges are measured. Nothing is read until a conversion needs
 * it, and then a few samples at a time. Each method returns a changed copy.
 *
 * {@snippet :
 * Calibration photos = Calibration.of(Path.of("photos")).withNormalization(List.of(127.5), List.of(127.5));
 * QuantizeOptions.of(Precision.INT8).withCalibration(photos);
 * }
 */
public final class Calibration {
    /** Either a path or samples, for one signature or for whichever they fit. */
    record Part(
            @Nullable Path path,
            Iterable<? extends Map<String, NdArray>> samples,
            @Nullable String signature,
            Normalization normalization) {}

    final List<Part> parts;
    final RangeChoice ranges;
    final @Nullable Path statisticsFile;

    private Calibration(List<Part> parts, RangeChoice ranges, @Nullable Path statisticsFile) {
        this.parts = parts;
        this.ranges = ranges;
        this.statisticsFile = statisticsFile;
    }

    /**
     * Returns the data at a path: a .npz with an array for each input and samples along the first axis, a .npy, an image,
     * a folder of any of those, or {@linkplain #withStatisticsSavedTo saved statistics}.
     */
    public static Calibration of(Path path) {
        return of(new Part(Objects.requireNonNull(path), List.of(), null, Normalization.NONE));
    }

    /**
     * Returns samples that each have an array for every input, by name, or in order if no name matches. They are gone
     * through several times, on the thread that converts, and must be the same each time.
     */
    public static Calibration of(Iterable<? extends Map<String, NdArray>> samples) {
        return of(new Part(null, Objects.requireNonNull(samples), null, Normalization.NONE));
    }

    private static Calibration of(Part part) {
        return new Calibration(List.of(part), new RangeChoice.LeastError(), null);
    }

    /** Adds the data of another, with its signature and normalization. Its other choices are ignored. */
    public Calibration and(Calibration more) {
        return with(Stream.concat(parts.stream(), more.parts.stream()));
    }

    /** Gives the data to one signature. Otherwise it goes to each whose inputs it fits. */
    public Calibration withSignature(String key) {
        Objects.requireNonNull(key);
        return with(parts.stream().map(part -> new Part(part.path, part.samples, key, part.normalization)));
    }

    /**
     * Turns each pixel of the images, from 0 to 255, into {@code (pixel - mean) / std}. Each list has one number, or one
     * for each channel.
     *
     * @throws TenonException if a list is empty, a number is not finite, or a deviation is 0
     */
    public Calibration withNormalization(List<Double> mean, List<Double> std) {
        Normalization next = new Normalization(List.copyOf(mean), List.copyOf(std));
        return with(parts.stream().map(part -> new Part(part.path, part.samples, part.signature, next)));
    }

    /** Makes each range cover all that was seen. By default, rare extremes are clipped where that lowers the error. */
    public Calibration withMinMaxRanges() {
        return new Calibration(parts, new RangeChoice.MinMax(), statisticsFile);
    }

    /**
     * Ends each range at this percentile, such as 99.99, and its mirror image.
     *
     * @throws TenonException unless it is above 50 and at most 100
     */
    public Calibration withPercentileRanges(double percent) {
        if (!(percent > 50 && percent <= 100)) {
            String what = "a range cannot end at percentile " + percent;
            throw new TenonException("invalid-option", what, "it must be above 50 and at most 100", "try 99.99");
        }
        return new Calibration(parts, new RangeChoice.Percentile(percent), statisticsFile);
    }

    /** Has the conversion save what it measured. For the same model and options, the file can stand in for the data. */
    public Calibration withStatisticsSavedTo(Path file) {
        return new Calibration(parts, ranges, Objects.requireNonNull(file));
    }

    CalibrationData dataFor(IrModule module) {
        return new CalibrationData(this, module);
    }

    private Calibration with(Stream<Part> next) {
        return new Calibration(next.toList(), ranges, statisticsFile);
    }
}
