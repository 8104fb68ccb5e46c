package dev.tenon.tensorflow.ops;

import dev.tenon.ir.Dialect;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Trait;
import java.util.Arrays;

/** Declares ops of the {@code tf} dialect, for the classes that each list one family. */
final class TfOps {
    static final Dialect DIALECT = new Dialect("tf");

    private TfOps() {}

    /** An op whose results depend on its operands alone. The name is TensorFlow's, as in {@code AddV2}. */
    static OpDef pure(String name, String summary, Semantics semantics, Trait... more) {
        Trait[] traits = Arrays.copyOf(more, more.length + 1);
        traits[more.length] = Trait.PURE;
        return op(name, summary, semantics, traits);
    }

    static OpDef op(String name, String summary, Semantics semantics, Trait... traits) {
        return DIALECT.add(new OpDef("tf." + name, summary, semantics, traits));
    }
}
