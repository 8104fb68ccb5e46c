package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.List;

/** The position of the first largest or smallest element along the axis that the second operand gives. */
public enum ArgExtremum implements Semantics {
    MAX,
    MIN;

    @Override
    public void infer(Inference op) {
        long[] axis = op.ints(1);
        op.require(axis == null || axis.length == 1, "there must be one axis");
        Shape x = op.shape(0);
        op.result(op.declared(0).element(), axis == null ? Shape.ofRank(x.rank() - 1) : x.remove(axis[0]));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return Numbers.isReal(op.element(0)) && op.shape(0).size() != 0;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Tensor x = op.tensor(0);
        DType type = x.dtype();
        int axis = x.shape().axis(op.tensor(1).asLong());
        int length = (int) x.shape().dim(axis),
                inner = Tensor.lengthOf(x.shape().slice(axis + 1, x.rank()));
        double[] floats = type.isFloat() ? x.doubles() : null;
        long[] integers = type.isFloat() ? new long[0] : x.longs();
        long[] out = new long[x.length() / length];
        for (int at = 0; at < out.length; at++) {
            int start = at / inner * length * inner + at % inner;
            for (int k = 1, best = start; k < length; k++) {
                int i = start + k * inner;
                double lead =
                        floats != null ? floats[i] - floats[best] : Numbers.compare(integers[i], integers[best], type);
                if (this == MAX ? lead > 0 : lead < 0) {
                    best = i;
                    out[at] = k;
                }
            }
        }
        return List.of(Tensor.ofLongs(op.resultType(0).dtype(), op.resultType(0).shape(), out));
    }
}
