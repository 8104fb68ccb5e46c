package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.List;

/** The same bytes as elements of the type that the op is built with. The last axis makes up for a change of width. */
public enum Bitcast implements Semantics {
    INSTANCE;

    @Override
    public void infer(Inference op) {
        DType target = op.declared(0).dtype();
        int from = op.dtype(0).bytes();
        int to = target.bytes();
        op.require(from > 0 && to > 0, "strings have no bits to cast");
        Shape shape = op.shape(0);
        if (from < to) op.requireSame("the last dimension", shape.dim(-1), "the ratio of the widths", to / from);
        op.result(target, from == to ? shape : from > to ? shape.insert(-1, from / to) : shape.remove(-1));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return true;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        return List.of(op.tensor(0).reinterpret(op.resultType(0)));
    }
}
