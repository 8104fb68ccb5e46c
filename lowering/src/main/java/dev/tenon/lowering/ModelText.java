package dev.tenon.lowering;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Dialect;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.convention.Constraints;
import dev.tenon.ir.pass.Verifier;
import dev.tenon.ir.text.MlirParser;
import dev.tenon.ir.text.MlirPrinter;
import dev.tenon.ir.text.Syntax;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.lite.text.TflSyntax;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.quant.QuantConstraints;
import dev.tenon.stablehlo.text.HloText;
import dev.tenon.tensorflow.text.TfText;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/** Reads and prints MLIR text of all the dialects that Tenon knows. */
public final class ModelText {
    public static final List<Dialect> DIALECTS = Stream.of(TfText.DIALECTS, List.of(Tfl.DIALECT), Hlo.DIALECTS)
            .flatMap(List::stream)
            .toList();

    /** For a model, which needs the elements of all its constants. */
    private static final Syntax WHOLE = Syntax.all(List.of(TfText.SYNTAX, TflSyntax.INSTANCE, HloText.SYNTAX));

    public static final Syntax SYNTAX = Syntax.all(List.of(WHOLE, Syntax.ELIDED));

    /** As with {@code tf} ops, most shapes of {@code tfl} ops are checked only by a conversion. */
    public static final Constraints CONSTRAINTS = new Constraints() {
        @Override
        public boolean infers(Operation op) {
            if (!Tfl.DIALECT.owns(op.def())) return TfText.CONSTRAINTS.infers(op);
            return TflSyntax.isBinary(op.def()) && TfText.combinesPlainTensors(op);
        }

        @Override
        public void accept(Operation op) {
            TfText.CONSTRAINTS.accept(op);
            if (op.is(TflControl.WHILE)) requireSameArguments(op);
            if (Hlo.DIALECTS.stream().anyMatch(dialect -> dialect.owns(op.def()))) QuantConstraints.check(op);
        }
    };

    private ModelText() {}

    private static void requireSameArguments(Operation loop) {
        if (loop.regions().size() != 2
                || loop.body(0).arguments().size() != loop.body(1).arguments().size())
            throw new InvalidOpException("its condition and its body must take the same arguments");
    }

    /** Parses and verifies. A {@link Diagnostic} points at the first fault. */
    public static IrModule read(MemorySegment file, String fileName) {
        return MlirParser.read(file, fileName, DIALECTS, SYNTAX, CONSTRAINTS);
    }

    /** As {@link #read}, but a constant that was elided is a fault. */
    public static IrModule readModel(MemorySegment file, String fileName) {
        return MlirParser.read(file, fileName, DIALECTS, WHOLE, CONSTRAINTS);
    }

    public static IrModule parse(String text) {
        return read(MemorySegment.ofArray(text.getBytes(StandardCharsets.UTF_8)), "input.mlir");
    }

    /** Throws a {@link Diagnostic} for the first fault. */
    public static void verify(IrModule module) {
        Verifier.verify(module, CONSTRAINTS);
    }

    public static String print(IrModule module, MlirPrinter.Option... options) {
        return MlirPrinter.print(module, SYNTAX, options);
    }
}
