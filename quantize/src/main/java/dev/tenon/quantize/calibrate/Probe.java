package dev.tenon.quantize.calibrate;

import dev.tenon.runtime.Session;

/** Looks at the values of a running model. One thread at a time uses it. */
public interface Probe extends Session.Watcher {
    /** The values that follow belong to the sample at this place in the data. */
    default void begin(long sample) {}
}
