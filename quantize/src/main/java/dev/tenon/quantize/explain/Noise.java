package dev.tenon.quantize.explain;

/** The energy of some exact values, and that of the errors in their approximations. */
final class Noise {
    /** Float arithmetic itself is no better, and a finite figure can be printed and compared. */
    private static final double MOST_DECIBELS = 150;

    private double signal;
    private double error;

    /** Values of another count, as from a model that selects some, are all wrong. */
    void add(float[] exact, int count, float[] approximate) {
        double signalSum = 0;
        double errorSum = 0;
        for (int i = 0; i < count; i++) {
            if (!Float.isFinite(exact[i])) continue;
            boolean comparable = approximate.length == count && Float.isFinite(approximate[i]);
            double difference = comparable ? (double) exact[i] - approximate[i] : exact[i];
            signalSum += (double) exact[i] * exact[i];
            errorSum += difference * difference;
        }
        signal += signalSum;
        error += errorSum;
    }

    boolean isSilent() {
        return error == 0;
    }

    double decibels() {
        return isSilent()
                ? MOST_DECIBELS
                : Math.clamp(10 * StrictMath.log10(signal / error), -MOST_DECIBELS, MOST_DECIBELS);
    }
}
