package dev.tenon.runtime.vector;

import dev.tenon.ir.Operation;
import dev.tenon.lite.ops.Activation;

/** The range of a fused activation. */
record Clamp(float low, float high) {
    static Clamp of(Operation op) {
        Activation activation = op.get(Activation.ACTIVATION);
        return new Clamp((float) activation.low(), (float) activation.high());
    }

    float apply(float x) {
        return x < low ? low : x > high ? high : x;
    }
}
