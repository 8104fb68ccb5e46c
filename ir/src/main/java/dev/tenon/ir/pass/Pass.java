package dev.tenon.ir.pass;

import dev.tenon.ir.IrModule;

/** One transformation of a module. It throws a {@link dev.tenon.ir.Diagnostic} if the module cannot be transformed. */
public interface Pass {
    /** In lower case with hyphens, as on a command line. */
    String name();

    void run(IrModule module, PassContext context);
}
