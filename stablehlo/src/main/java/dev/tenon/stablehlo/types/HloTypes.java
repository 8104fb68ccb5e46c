package dev.tenon.stablehlo.types;

import dev.tenon.ir.OpaqueType;
import dev.tenon.ir.Type;
import dev.tenon.ir.support.Texts;
import java.util.List;

/** The types that StableHLO adds to MLIR's. */
public final class HloTypes {
    /** Orders effects, and holds no data. */
    public static final Type TOKEN = new OpaqueType("!stablehlo.token");

    private HloTypes() {}

    /** What stands for results that are still being computed. */
    public static Type future(List<Type> results) {
        return new OpaqueType("!stablehlo.future<" + Texts.join(results) + ">");
    }
}
