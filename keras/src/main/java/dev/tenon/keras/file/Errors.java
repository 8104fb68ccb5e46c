package dev.tenon.keras.file;

import dev.tenon.ir.Diagnostic;

/** What can be wrong with a Keras file as a whole. */
final class Errors {
    private Errors() {}

    static Diagnostic corrupt(String file, String why) {
        return new Diagnostic("corrupt-file", file + " is damaged", why, "copy, download or save the model again");
    }

    static Diagnostic tooLarge(String file, String why, String fix) {
        return new Diagnostic("too-large", file + " is too large", why, fix);
    }

    static Diagnostic unsupported(String file, String why, String fix) {
        return new Diagnostic("unknown-format", "Tenon cannot read " + file, why, fix);
    }

    static Diagnostic keras1(String file) {
        return unsupported(
                file,
                "it is from Keras 1, or does not say which Keras saved it; Tenon reads files from Keras 2.0 on",
                "load it with Keras 2.2, which upgrades its layers and weights, and save it again");
    }

    static Diagnostic weightsOnly(String file) {
        return new Diagnostic(
                "unknown-format",
                file + " holds weights, but no model",
                "save_weights() leaves the layers out",
                "save the whole model with model.save(), or give the JSON of model.to_json(), and this file as --weights");
    }
}
