package dev.tenon.ir.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.ir.Dialect;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.pass.Verifier;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;

/**
 * Reads MLIR text: any op in the generic form, and those of {@link Builtin} and of a {@link Syntax} in their usual one
 * too. Ops, types and attributes that nobody declares are kept, and print as they were read. Nesting is limited to
 * {@link Lexer#MAX_DEPTH}. A {@link Diagnostic} points at the first fault; the file's name is for it and for locations.
 */
public final class MlirParser {
    private MlirParser() {}

    /** The module is not verified. */
    public static IrModule parse(String text, String fileName, List<Dialect> dialects) {
        return parse(text, fileName, dialects, Syntax.GENERIC);
    }

    /** The module is not verified. */
    public static IrModule parse(String text, String fileName, List<Dialect> dialects, Syntax syntax) {
        return new OpParser(
                        new Lexer(new Source(MemorySegment.ofArray(text.getBytes(UTF_8)), fileName)), dialects, syntax)
                .file();
    }

    /** Parses and verifies. An op that is not valid is shown in the text, as a fault of syntax is. */
    public static IrModule read(
            MemorySegment file,
            String fileName,
            List<Dialect> dialects,
            Syntax syntax,
            Consumer<Operation> constraints) {
        return read(new OpParser(new Lexer(new Source(file, fileName)), dialects, syntax), constraints);
    }

    static IrModule read(OpParser parser, Consumer<Operation> constraints) {
        IrModule module = parser.file();
        Verifier.verify(module, constraints, (fault, op) -> parser.invalid(op, fault.why()));
        return module;
    }
}
