package dev.tenon;

import dev.tenon.ir.pass.PassContext;
import dev.tenon.quantize.Quantizer;
import java.util.List;

/** The last step of a conversion, which is the same for every kind of source. */
final class Quantizing {
    private Quantizing() {}

    /** Changes the module. */
    static void run(Source.Lowered lowered, QuantizeOptions options, PassContext context) {
        new Quantizer(options.settings(), List.of(), context).run(lowered.module());
    }
}
