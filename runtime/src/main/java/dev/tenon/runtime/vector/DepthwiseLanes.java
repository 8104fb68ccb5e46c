package dev.tenon.runtime.vector;

import static dev.tenon.runtime.vector.Lanes.FLOATS;
import static dev.tenon.runtime.vector.Lanes.WIDTH;

import jdk.incubator.vector.FloatVector;

/** {@link Depthwise} on vectors of channels. */
final class DepthwiseLanes {
    private DepthwiseLanes() {}

    static void row(Depthwise plan, float[] x, float[] filter, float[] bias, float[] y, int row) {
        for (int place = 0; place < plan.across.places(); place += 4) fourPixels(plan, x, filter, bias, y, row, place);
    }

    /** Four sums at once hide the latency of each, and share their weights. */
    private static void fourPixels(
            Depthwise plan, float[] x, float[] filter, float[] bias, float[] y, int row, int place) {
        Slide down = plan.down, across = plan.across;
        int channels = plan.channels, width = across.length() * channels;
        int top = down.firstTap(row % down.places()), bottom = down.endTap(row % down.places());
        int firstLine = plan.inputRow(row, top), lineStep = down.dilation() * width;
        int left = across.start(place) * channels,
                tapStep = across.dilation() * channels,
                next = across.stride() * channels;
        int taps = across.taps(), pixels = across.places() - place, out = (row * across.places() + place) * channels;
        float low = plan.clamp.low(), high = plan.clamp.high();
        for (int channel = 0; channel < channels; channel += WIDTH) {
            int c = Math.min(channel, channels - WIDTH);
            FloatVector s0 = FloatVector.fromArray(FLOATS, bias, c), s1 = s0, s2 = s0, s3 = s0;
            int weights = top * taps * channels + c;
            for (int i = top, line = firstLine + c; i < bottom; i++, line += lineStep) {
                for (int j = 0; j < taps; j++, weights += channels) {
                    FloatVector w = FloatVector.fromArray(FLOATS, filter, weights);
                    int p0 = left + j * tapStep, p1 = p0 + next, p2 = p1 + next, p3 = p2 + next;
                    if (p0 >= 0 && p0 < width)
                        s0 = FloatVector.fromArray(FLOATS, x, line + p0).fma(w, s0);
                    if (p1 >= 0 && p1 < width)
                        s1 = FloatVector.fromArray(FLOATS, x, line + p1).fma(w, s1);
                    if (p2 >= 0 && p2 < width)
                        s2 = FloatVector.fromArray(FLOATS, x, line + p2).fma(w, s2);
                    if (p3 >= 0 && p3 < width)
                        s3 = FloatVector.fromArray(FLOATS, x, line + p3).fma(w, s3);
                }
            }
            Lanes.clamp(s0, low, high).intoArray(y, out + c);
            if (pixels > 1) Lanes.clamp(s1, low, high).intoArray(y, out + channels + c);
            if (pixels > 2) Lanes.clamp(s2, low, high).intoArray(y, out + 2 * channels + c);
            if (pixels > 3) Lanes.clamp(s3, low, high).intoArray(y, out + 3 * channels + c);
        }
    }
}
