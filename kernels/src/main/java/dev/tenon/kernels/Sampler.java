package dev.tenon.kernels;

import dev.tenon.ir.InvalidOpException;
import java.util.ArrayList;
import java.util.List;

/** A continuous filter with which images are resampled. The names are TensorFlow's. */
public enum Sampler {
    LANCZOS1(1),
    LANCZOS3(3),
    LANCZOS5(5),
    GAUSSIAN(1.5f),
    BOX(1),
    TRIANGLE(1),
    KEYSCUBIC(2),
    MITCHELLCUBIC(2);

    private final float radius;

    Sampler(float radius) {
        this.radius = radius;
    }

    public static Sampler named(String name) {
        for (Sampler sampler : values()) if (sampler.name().equalsIgnoreCase(name)) return sampler;
        throw new InvalidOpException("there is no kernel \"" + name + "\"");
    }

    /** The taps of each result position. Antialiasing widens the filter by as much as the image shrinks. */
    public List<Resize.Taps> taps(long from, long to, float scale, float shift, boolean antialias) {
        float step = 1 / scale;
        float width = antialias ? Math.max(step, 1) : 1;
        List<Resize.Taps> all = new ArrayList<>();
        for (int i = 0; i < to; i++) {
            float center = (i + 0.5f) * step - step * shift;
            long first = Math.clamp((long) Math.ceil(center - radius * width - 0.5f), 0, from - 1);
            long last = Math.clamp((long) Math.floor(center + radius * width - 0.5f), first, from - 1);
            double[] weights = new double[(int) (last - first + 1)];
            double sum = 0;
            for (int t = 0; t < weights.length && center >= 0 && center <= (float) from; t++) {
                weights[t] = weight(Math.abs(((float) (first + t) + 0.5f - center) * (1 / width)));
                sum += weights[t];
            }
            for (int t = 0; t < weights.length && sum != 0; t++) weights[t] /= sum;
            all.add(Resize.run(first, weights));
        }
        return all;
    }

    private double weight(double distance) {
        if (distance >= radius) return 0;
        return switch (this) {
            case LANCZOS1, LANCZOS3, LANCZOS5 -> sinc(distance) * sinc(distance / radius);
            case GAUSSIAN -> StrictMath.exp(-2 * distance * distance);
            case BOX -> (1 + Math.signum(0.5 - distance)) / 2;
            case TRIANGLE -> 1 - distance;
            case KEYSCUBIC -> cubic(0, 0.5, distance);
            case MITCHELLCUBIC -> cubic(1.0 / 3, 1.0 / 3, distance);
        };
    }

    private static double sinc(double x) {
        return x == 0 ? 1 : StrictMath.sin(Math.PI * x) / (Math.PI * x);
    }

    /** The Mitchell-Netravali family, for distances of at most 2. */
    static double cubic(double b, double c, double d) {
        if (d < 1) return (((12 - 9 * b - 6 * c) * d - 18 + 12 * b + 6 * c) * d * d + 6 - 2 * b) / 6;
        return ((((-b - 6 * c) * d + 6 * b + 30 * c) * d - 12 * b - 48 * c) * d + 8 * b + 24 * c) / 6;
    }
}
