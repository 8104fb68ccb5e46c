package dev.tenon.stablehlo;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.bytecode.BytecodeWriter;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Verifier;
import dev.tenon.ir.support.Texts;
import dev.tenon.stablehlo.bytecode.Artifacts;
import dev.tenon.stablehlo.bytecode.Version;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.pass.ChloCalls;
import dev.tenon.stablehlo.quant.QuantConstraints;
import dev.tenon.stablehlo.text.HloText;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** StableHLO as text or as bytecode, told apart by the content. */
public final class HloFiles {
    private static final Set<String> DIALECTS = Set.of("stablehlo", "chlo", "check", "sdy", "func", "builtin");

    private HloFiles() {}

    /**
     * A verified module, unless it is bytecode without a {@code main}: of such a library, the caller verifies the
     * functions that it uses. Errors call the bytes by {@code name}.
     */
    public static IrModule read(MemorySegment bytes, String name) {
        boolean isBytecode = Artifacts.isBytecode(bytes);
        IrModule module = isBytecode ? Artifacts.parse(bytes, name) : HloText.read(bytes, name);
        if (isBytecode && hasMain(module)) verify(module);
        return checked(module, name);
    }

    /** The module, if it has functions and no ops of other dialects. */
    public static IrModule checked(IrModule module, String name) {
        for (Operation op : module.walk()) {
            String dialect = op.name().substring(0, Math.max(0, op.name().indexOf('.')));
            if (DIALECTS.contains(dialect) || op.is(Builtin.ARITH_CONSTANT)) continue;
            throw new Diagnostic(
                    "unknown-format",
                    name + " is MLIR, but not StableHLO",
                    List.of(new Diagnostic.Detail(
                            op.describe(),
                            "Tenon does not read the dialect " + Texts.quote(dialect),
                            "give the model that this was made from, or legalize it to StableHLO first")));
        }
        if (module.functions().isEmpty()) throw withoutFunctions(module, name);
        return module;
    }

    private static Diagnostic withoutFunctions(IrModule module, String name) {
        long nested =
                module.body().ops().stream().filter(op -> op.is(Builtin.MODULE)).count();
        return nested > 1
                ? new Diagnostic(
                        "invalid-model",
                        name + " holds " + nested + " modules",
                        "a model is one module",
                        "save each in a file of its own")
                : new Diagnostic(
                        "corrupt-file", name + " holds no function", "", "copy, download or export the model again");
    }

    public static void verify(IrModule module) {
        Verifier.verify(module, QuantConstraints::check);
    }

    public static boolean hasMain(IrModule module) {
        return module.functions().stream().anyMatch(function -> function.name().equals("main"));
    }

    /**
     * A portable artifact, for which the module's {@code chlo} ops are wrapped in place. If some cannot be and no version
     * is asked for, it is ordinary bytecode, which XLA reads too.
     */
    public static BytecodeWriter toBytecode(IrModule module, @Nullable Version version, PassContext context) {
        Set<String> unportable = new TreeSet<>();
        for (Operation op : module.walk())
            if (Hlo.CHLO.owns(op.def()) && !ChloCalls.canWrap(op)) unportable.add(op.name());
        if (version == null && !unportable.isEmpty()) {
            context.warn("the bytecode is not a portable artifact, because no version of StableHLO has "
                    + Texts.join(unportable));
            return Artifacts.ordinary(module);
        }
        for (Operation op : module.walk()) if (ChloCalls.canWrap(op)) ChloCalls.wrap(op);
        return Artifacts.portable(module, requireNonNullElse(version, Version.DEFAULT));
    }
}
