package dev.tenon.runtime.vector;

import static dev.tenon.runtime.vector.Lanes.FLOATS;
import static dev.tenon.runtime.vector.Lanes.WIDTH;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;

/**
 * {@link DepthwiseRow} on vectors of channels. The sliding loops pass no vector to a helper: in a method of their size the
 * compiler stops inlining, and would box it.
 */
final class DepthwiseLanes {
    private DepthwiseLanes() {}

    static void row(DepthwiseRow row, float[] x, float[] filter, float[] bias, float[] y, int start) {
        if (row.isSquare(3)) {
            for (int c = 0; c < row.channels; c += WIDTH)
                slide3x3(row, x, filter, bias, y, start, Math.min(c, row.channels - WIDTH));
        } else if (row.isSquare(5)) {
            for (int c = 0; c < row.channels; c += WIDTH)
                slide5x5(row, x, filter, bias, y, start, Math.min(c, row.channels - WIDTH));
        } else {
            for (int place = 0; place < row.across.places(); place += 4)
                fourPixels(row, x, filter, bias, y, start, place);
        }
    }

    /**
     * Keeps the filter in registers and loads each column of the input once. It adds to the sum of every window that
     * holds it: {@code s0} is that of the window that starts there, and {@code done} that of the one that ends there.
     */
    private static void slide3x3(
            DepthwiseRow row, float[] x, float[] filter, float[] bias, float[] y, int start, int c) {
        int channels = row.channels, width = row.across.length() * channels, stride = row.across.stride();
        float[] x0 = row.lineOrZeros(x, 0), x1 = row.lineOrZeros(x, 1), x2 = row.lineOrZeros(x, 2);
        int r0 = row.lines[0] + c, r1 = row.lines[1] + c, r2 = row.lines[2] + c;
        FloatVector w00 = FloatVector.fromArray(FLOATS, filter, c),
                w01 = FloatVector.fromArray(FLOATS, filter, channels + c),
                w02 = FloatVector.fromArray(FLOATS, filter, 2 * channels + c);
        FloatVector w10 = FloatVector.fromArray(FLOATS, filter, 3 * channels + c),
                w11 = FloatVector.fromArray(FLOATS, filter, 4 * channels + c),
                w12 = FloatVector.fromArray(FLOATS, filter, 5 * channels + c);
        FloatVector w20 = FloatVector.fromArray(FLOATS, filter, 6 * channels + c),
                w21 = FloatVector.fromArray(FLOATS, filter, 7 * channels + c),
                w22 = FloatVector.fromArray(FLOATS, filter, 8 * channels + c);
        FloatVector initial = FloatVector.fromArray(FLOATS, bias, c), s0 = initial, s1 = initial;
        float low = row.clamp.low(), high = row.clamp.high();
        int out = start + c, end = out + row.across.places() * channels;
        for (int p = row.across.start(0) * channels, wait = 3; out < end; p += channels) {
            FloatVector done = s1;
            s1 = s0;
            s0 = initial;
            if (p >= 0 && p < width) {
                FloatVector v0 = FloatVector.fromArray(FLOATS, x0, r0 + p),
                        v1 = FloatVector.fromArray(FLOATS, x1, r1 + p),
                        v2 = FloatVector.fromArray(FLOATS, x2, r2 + p);
                s0 = v2.fma(w20, v1.fma(w10, v0.fma(w00, s0)));
                s1 = v2.fma(w21, v1.fma(w11, v0.fma(w01, s1)));
                done = v2.fma(w22, v1.fma(w12, v0.fma(w02, done)));
            }
            if (--wait == 0) {
                done.blend(low, done.lt(low))
                        .blend(high, done.compare(VectorOperators.GT, high))
                        .intoArray(y, out);
                out += channels;
                wait = stride;
            }
        }
    }

    private static void slide5x5(
            DepthwiseRow row, float[] x, float[] filter, float[] bias, float[] y, int start, int c) {
        int channels = row.channels, width = row.across.length() * channels, stride = row.across.stride();
        float[] x0 = row.lineOrZeros(x, 0),
                x1 = row.lineOrZeros(x, 1),
                x2 = row.lineOrZeros(x, 2),
                x3 = row.lineOrZeros(x, 3),
                x4 = row.lineOrZeros(x, 4);
        int r0 = row.lines[0] + c,
                r1 = row.lines[1] + c,
                r2 = row.lines[2] + c,
                r3 = row.lines[3] + c,
                r4 = row.lines[4] + c;
        FloatVector w00 = FloatVector.fromArray(FLOATS, filter, c),
                w01 = FloatVector.fromArray(FLOATS, filter, channels + c),
                w02 = FloatVector.fromArray(FLOATS, filter, 2 * channels + c),
                w03 = FloatVector.fromArray(FLOATS, filter, 3 * channels + c),
                w04 = FloatVector.fromArray(FLOATS, filter, 4 * channels + c);
        FloatVector w10 = FloatVector.fromArray(FLOATS, filter, 5 * channels + c),
                w11 = FloatVector.fromArray(FLOATS, filter, 6 * channels + c),
                w12 = FloatVector.fromArray(FLOATS, filter, 7 * channels + c),
                w13 = FloatVector.fromArray(FLOATS, filter, 8 * channels + c),
                w14 = FloatVector.fromArray(FLOATS, filter, 9 * channels + c);
        FloatVector w20 = FloatVector.fromArray(FLOATS, filter, 10 * channels + c),
                w21 = FloatVector.fromArray(FLOATS, filter, 11 * channels + c),
                w22 = FloatVector.fromArray(FLOATS, filter, 12 * channels + c),
                w23 = FloatVector.fromArray(FLOATS, filter, 13 * channels + c),
                w24 = FloatVector.fromArray(FLOATS, filter, 14 * channels + c);
        FloatVector w30 = FloatVector.fromArray(FLOATS, filter, 15 * channels + c),
                w31 = FloatVector.fromArray(FLOATS, filter, 16 * channels + c),
                w32 = FloatVector.fromArray(FLOATS, filter, 17 * channels + c),
                w33 = FloatVector.fromArray(FLOATS, filter, 18 * channels + c),
                w34 = FloatVector.fromArray(FLOATS, filter, 19 * channels + c);
        FloatVector w40 = FloatVector.fromArray(FLOATS, filter, 20 * channels + c),
                w41 = FloatVector.fromArray(FLOATS, filter, 21 * channels + c),
                w42 = FloatVector.fromArray(FLOATS, filter, 22 * channels + c),
                w43 = FloatVector.fromArray(FLOATS, filter, 23 * channels + c),
                w44 = FloatVector.fromArray(FLOATS, filter, 24 * channels + c);
        FloatVector initial = FloatVector.fromArray(FLOATS, bias, c),
                s0 = initial,
                s1 = initial,
                s2 = initial,
                s3 = initial;
        float low = row.clamp.low(), high = row.clamp.high();
        int out = start + c, end = out + row.across.places() * channels;
        for (int p = row.across.start(0) * channels, wait = 5; out < end; p += channels) {
            FloatVector done = s3;
            s3 = s2;
            s2 = s1;
            s1 = s0;
            s0 = initial;
            if (p >= 0 && p < width) {
                FloatVector v0 = FloatVector.fromArray(FLOATS, x0, r0 + p),
                        v1 = FloatVector.fromArray(FLOATS, x1, r1 + p),
                        v2 = FloatVector.fromArray(FLOATS, x2, r2 + p),
                        v3 = FloatVector.fromArray(FLOATS, x3, r3 + p),
                        v4 = FloatVector.fromArray(FLOATS, x4, r4 + p);
                s0 = v4.fma(w40, v3.fma(w30, v2.fma(w20, v1.fma(w10, v0.fma(w00, s0)))));
                s1 = v4.fma(w41, v3.fma(w31, v2.fma(w21, v1.fma(w11, v0.fma(w01, s1)))));
                s2 = v4.fma(w42, v3.fma(w32, v2.fma(w22, v1.fma(w12, v0.fma(w02, s2)))));
                s3 = v4.fma(w43, v3.fma(w33, v2.fma(w23, v1.fma(w13, v0.fma(w03, s3)))));
                done = v4.fma(w44, v3.fma(w34, v2.fma(w24, v1.fma(w14, v0.fma(w04, done)))));
            }
            if (--wait == 0) {
                done.blend(low, done.lt(low))
                        .blend(high, done.compare(VectorOperators.GT, high))
                        .intoArray(y, out);
                out += channels;
                wait = stride;
            }
        }
    }

    /** Four sums at once hide the latency of each, and share their weights. */
    private static void fourPixels(
            DepthwiseRow row, float[] x, float[] filter, float[] bias, float[] y, int start, int place) {
        Slide across = row.across;
        int channels = row.channels, width = across.length() * channels;
        int left = across.start(place) * channels,
                tapStep = across.dilation() * channels,
                next = across.stride() * channels;
        int taps = across.taps(), pixels = across.places() - place, out = start + place * channels;
        float low = row.clamp.low(), high = row.clamp.high();
        for (int channel = 0; channel < channels; channel += WIDTH) {
            int c = Math.min(channel, channels - WIDTH);
            FloatVector s0 = FloatVector.fromArray(FLOATS, bias, c), s1 = s0, s2 = s0, s3 = s0;
            int weights = row.top * taps * channels + c;
            for (int i = row.top; i < row.bottom; i++) {
                int line = row.lines[i] + c;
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
