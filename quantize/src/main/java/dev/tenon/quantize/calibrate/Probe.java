package dev.tenon.quantize.calibrate;

import dev.tenon.ir.Value;
import dev.tenon.runtime.Register;

/** Looks at the values of a running model. Each thread has its own. */
public interface Probe {
    /** A float argument or result of the module. The register is good only until this returns. */
    void see(Value value, Register contents);
}
