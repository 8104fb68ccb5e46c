package dev.tenon.opt;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Verifier;
import dev.tenon.ir.registry.PassSettings;
import dev.tenon.ir.text.MlirPrinter;
import dev.tenon.lowering.ModelText;
import dev.tenon.opt.OptOptions.Switch;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.List;

/** Runs a pass with all that the options want done round it. */
record PassRunner(OptOptions options, PrintStream log, Stopwatch stopwatch, PassSettings.Listener listener) {
    void run(Step step, IrModule module, PassContext context) throws IOException {
        String name = step.def().name();
        if (options.has(Switch.MLIR_PRINT_IR_BEFORE_ALL) || options.dumpBefore().contains(name))
            dump("Before " + name, module);
        boolean onlyChanges = options.has(Switch.MLIR_PRINT_IR_AFTER_CHANGE);
        boolean dumps = options.has(Switch.MLIR_PRINT_IR_AFTER_ALL)
                || options.dumpAfter().contains(name)
                || (onlyChanges && options.dumpAfter().isEmpty());
        byte[] before = dumps && onlyChanges ? fingerprint(module) : new byte[0];
        try {
            long start = System.nanoTime();
            step.run(module, context, listener);
            stopwatch.add(name, start);
            if (options.has(Switch.VERIFY_EACH)) verify(name, module);
        } catch (Diagnostic failure) {
            if (dumps || options.has(Switch.MLIR_PRINT_IR_AFTER_FAILURE)) dump("After " + name + " Failed", module);
            throw failure;
        }
        if (dumps && !(onlyChanges && Arrays.equals(before, fingerprint(module)))) dump("After " + name, module);
    }

    private void verify(String pass, IrModule module) {
        long start = System.nanoTime();
        Verifier.verify(
                module,
                Dialects.constraints(true),
                (fault, op) -> new Diagnostic(
                        "invalid-model",
                        "the module is not valid after " + pass,
                        List.of(new Diagnostic.Detail(
                                op.describe(),
                                fault.why(),
                                "see what the pass does with --mlir-print-ir-after-failure"))));
        stopwatch.add("Verifier", start);
    }

    private void dump(String when, IrModule module) throws IOException {
        Writer text = new BufferedWriter(new OutputStreamWriter(log, StandardCharsets.UTF_8));
        text.append("// -----// IR Dump ").append(when).append(" //----- //\n");
        options.print(module, text);
        text.append('\n').flush();
    }

    /** A digest of the text, which itself may be larger than the heap. */
    private static byte[] fingerprint(IrModule module) throws IOException {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            try (Writer text = new BufferedWriter(new OutputStreamWriter(
                    new DigestOutputStream(OutputStream.nullOutputStream(), digest), StandardCharsets.UTF_8))) {
                MlirPrinter.print(module, text, ModelText.SYNTAX, MlirPrinter.Option.LOCATIONS);
            }
            return digest.digest();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
