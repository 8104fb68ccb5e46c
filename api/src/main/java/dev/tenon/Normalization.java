package dev.tenon;

import java.util.List;
import java.util.stream.Stream;

/** What is subtracted from a pixel, and what it is then divided by: one number, or one for each channel. */
record Normalization(List<Double> mean, List<Double> std) {
    static final Normalization NONE = new Normalization(List.of(0.0), List.of(1.0));

    Normalization {
        boolean finite = Stream.concat(mean.stream(), std.stream()).allMatch(Double::isFinite);
        if (!finite || mean.isEmpty() || std.isEmpty() || std.stream().anyMatch(each -> each == 0)) {
            throw new TenonException(
                    "invalid-option",
                    "images cannot be normalized by mean " + mean + " and std " + std,
                    "each needs finite numbers, and no std may be 0",
                    "for inputs from -1 to 1, give 127.5 as both");
        }
    }

    boolean fits(int channels) {
        return (mean.size() == 1 || mean.size() == channels) && (std.size() == 1 || std.size() == channels);
    }

    void apply(float[] plane, int channel) {
        double shift = mean.get(channel % mean.size()), divisor = std.get(channel % std.size());
        for (int i = 0; i < plane.length; i++) plane[i] = (float) ((plane[i] - shift) / divisor);
    }
}
