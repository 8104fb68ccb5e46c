package dev.tenon.kernels;

import dev.tenon.ir.HandleType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;

/** The value behind a resource handle, which has the type that the handle says it holds. */
public final class VariableRead implements Semantics {
    public static final VariableRead CONTENT = new VariableRead();

    private VariableRead() {}

    @Override
    public void infer(Inference op) {
        if (op.element(0) instanceof HandleType handle && handle.contents().size() == 1) {
            op.result(handle.contents().getFirst());
        }
    }
}
