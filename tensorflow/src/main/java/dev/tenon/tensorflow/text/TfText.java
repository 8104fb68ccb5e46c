package dev.tenon.tensorflow.text;

import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Dialect;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.convention.Constraints;
import dev.tenon.ir.pass.Verifier;
import dev.tenon.ir.text.MlirParser;
import dev.tenon.ir.text.MlirPrinter;
import dev.tenon.ir.text.Syntax;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfDevice;
import dev.tenon.tensorflow.ops.TfExecutor;
import dev.tenon.tensorflow.ops.TfState;
import dev.tenon.tensorflow.tfr.ops.Arith;
import dev.tenon.tensorflow.tfr.ops.Scf;
import dev.tenon.tensorflow.tfr.ops.ShapeOps;
import dev.tenon.tensorflow.tfr.ops.Tfr;
import dev.tenon.tensorflow.tfr.ops.TfrSyntax;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/** Reads and prints the MLIR text that TensorFlow does. */
public final class TfText {
    public static final List<Dialect> DIALECTS = List.of(
            // one to a line
            Tfr.DIALECT,
            Scf.DIALECT,
            Arith.DIALECT,
            ShapeOps.DIALECT,
            Tf.DIALECT,
            TfDevice.DIALECT,
            TfExecutor.DIALECT,
            TfState.SAVED_MODEL_DIALECT);

    public static final Syntax SYNTAX = Syntax.all(List.of(
            // one to a line
            DeviceSyntax.SYNTAX, TfrSyntax.INSTANCE, TfSyntax.INSTANCE));

    public static final Constraints CONSTRAINTS = TfConstraints.INSTANCE;

    private TfText() {}

    /** Whether an op broadcasts tensors of plain numbers, which is where TensorFlow's verifier checks shapes. */
    public static boolean combinesPlainTensors(Operation op) {
        return op.def().semantics().flow() == Semantics.Flow.ELEMENTWISE
                && op.operandCount() > 1
                && Stream.concat(op.operands().stream(), op.results().stream())
                        .allMatch(value -> value.type() instanceof TensorType type && type.element() instanceof DType);
    }

    /** Parses and verifies. A {@link Diagnostic} points at the first fault. */
    public static IrModule parse(String text) {
        MemorySegment bytes = MemorySegment.ofArray(text.getBytes(StandardCharsets.UTF_8));
        return MlirParser.read(bytes, "input.mlir", DIALECTS, SYNTAX, CONSTRAINTS);
    }

    /** Throws a {@link Diagnostic} for the first fault. */
    public static void verify(IrModule module) {
        Verifier.verify(module, CONSTRAINTS);
    }

    public static String print(IrModule module, MlirPrinter.Option... options) {
        return MlirPrinter.print(module, SYNTAX, options);
    }
}
