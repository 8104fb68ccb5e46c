package dev.tenon.lite.ops;

import dev.tenon.ir.Dialect;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Trait;
import java.util.Arrays;

/** Declares ops of the {@code tfl} dialect, for the classes that each list one family. */
final class TflOps {
    static final Dialect DIALECT = new Dialect("tfl");

    private TflOps() {}

    /** An op whose results depend on its operands alone. The code is its number in {@code BuiltinOperator}. */
    static TflOp pure(String name, int code, String summary, Semantics semantics, Trait... more) {
        Trait[] traits = Arrays.copyOf(more, more.length + 1);
        traits[more.length] = Trait.PURE;
        return op(name, code, summary, semantics, traits);
    }

    static TflOp op(String name, int code, String summary, Semantics semantics, Trait... traits) {
        return DIALECT.add(new TflOp(name, code, summary, semantics, traits));
    }
}
