package dev.tenon.quantize.calibrate;

import dev.tenon.ir.IrModule;

/** What a user gives to calibrate one model with. */
public interface Data {
    /** They can be gone through many times. There are none if only saved statistics were given. */
    Iterable<Sample> samples();

    /** Those of all the data, for the module as it is now. */
    Statistics statistics(IrModule module);

    static Data of(Iterable<Sample> samples) {
        return new Data() {
            @Override
            public Iterable<Sample> samples() {
                return samples;
            }

            @Override
            public Statistics statistics(IrModule module) {
                return Statistics.of(module, samples);
            }
        };
    }
}
