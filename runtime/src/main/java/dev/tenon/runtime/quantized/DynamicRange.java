package dev.tenon.runtime.quantized;

import java.util.Arrays;

/** How a hybrid op gives floats 8 bits: over the range that they have. */
public final class DynamicRange {
    private DynamicRange() {}

    /** Puts the steps of a run of floats at {@code at}, and returns their scale. */
    public static float quantize(float[] x, int from, int count, boolean asymmetric, short[] steps, int at) {
        float least = 0;
        float most = 0;
        for (int i = from; i < from + count; i++) {
            least = Math.min(least, x[i]);
            most = Math.max(most, x[i]);
        }
        if (least == most) {
            Arrays.fill(steps, at, at + count, (short) 0);
            return 1;
        }
        float reach = Math.max(-least, most);
        double scale = asymmetric ? ((double) most - least) / 255 : reach / Byte.MAX_VALUE;
        int zero = asymmetric ? Grid.round((float) (Byte.MIN_VALUE - least / scale)) : 0;
        float inverse = asymmetric ? 1 / (float) scale : Byte.MAX_VALUE / reach;
        for (int i = 0; i < count; i++) {
            steps[at + i] =
                    (short) (Math.clamp(Grid.round(zero + x[from + i] * inverse), Byte.MIN_VALUE, Byte.MAX_VALUE)
                            - zero);
        }
        return (float) scale;
    }
}
