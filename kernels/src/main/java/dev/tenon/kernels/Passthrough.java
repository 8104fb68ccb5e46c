package dev.tenon.kernels;

import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Tensor;
import java.util.ArrayList;
import java.util.List;

/** Gives its operands back. */
public final class Passthrough implements Semantics {
    public static final Passthrough ALL = new Passthrough();

    private Passthrough() {}

    @Override
    public void infer(Inference op) {
        for (int i = 0; i < op.operandCount(); i++) op.result(op.type(i));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return true;
    }

    @Override
    public boolean onlyReshapes() {
        return true;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        List<Tensor> results = new ArrayList<>();
        for (int i = 0; i < op.operandCount(); i++) results.add(op.tensor(i));
        return results;
    }

    @Override
    public Flow flow() {
        return Flow.MOVES_ALL;
    }
}
