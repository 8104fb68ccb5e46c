package dev.tenon.ir.text;

import dev.tenon.ir.Block;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Dialect;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads MLIR text: any op in the generic form, and those of {@link Builtin} in their usual syntax too. Ops, types and
 * attributes that nobody declares are kept, and print as they were read. Nesting is limited to {@link Lexer#MAX_DEPTH}.
 * The module is not verified.
 */
public final class MlirParser {
    private MlirParser() {}

    /** Throws a {@link Diagnostic} that points at the first fault. The file's name is for messages and locations. */
    public static IrModule parse(String text, String fileName, List<Dialect> dialects) {
        return parse(text, fileName, dialects, _ -> null);
    }

    /** {@code syntaxes} gives the syntax, if there is one, of an op whose name is not in quotes. */
    public static IrModule parse(
            String text, String fileName, List<Dialect> dialects, Function<OpDef, @Nullable OpSyntax> syntaxes) {
        IrModule implied = IrModule.create();
        new OpParser(new Lexer(text, fileName), dialects, syntaxes).file(implied.body());
        Operation first = implied.body().first();
        if (first == null || first.next() != null || !first.is(Builtin.MODULE)) return implied;
        // A block of its own leaves the module without a parent.
        return new IrModule(new Block().append(first));
    }
}
