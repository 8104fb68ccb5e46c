package dev.tenon.kernels;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.List;

/** Cuts the input into rows as long as those of the weights, and gives {@code rows * transpose(weights) + bias}. */
public record FullyConnected(Attr<Boolean> keepRank) implements Semantics {
    @Override
    public void infer(Inference op) {
        Shape x = op.shape(0);
        Shape weights = op.shape(1, 2);
        long units = weights.dim(0);
        long depth = weights.dim(1);
        if (op.hasOperand(2)) op.requireSame("the bias length", op.shape(2, 1).dim(0), "the number of units", units);
        if (op.get(keepRank)) {
            op.requireSame("the input depth", x.dim(-1), "that of the weights", depth);
            op.result(x.withDim(-1, units));
        } else if (x.isStatic() && depth > 0) {
            op.require(x.size() % depth == 0, "the input is not a whole number of rows");
            op.result(Shape.of(x.size() / depth, units));
        } else {
            op.result(Shape.of(x.rank() == 2 && depth > 0 && x.dim(1) == depth ? x.dim(0) : Shape.UNKNOWN, units));
        }
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return op.element(0) == DType.F32 && op.element(1) == DType.F32;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Shape shape = op.resultType(0).shape();
        float[] x = op.tensor(0).floats();
        float[] weights = op.tensor(1).floats();
        int units = (int) op.shape(1).dim(0);
        int depth = (int) op.shape(1).dim(1);
        float[] bias = op.hasOperand(2) ? op.tensor(2).floats() : new float[units];
        float[] y = new float[Tensor.lengthOf(shape)];
        for (int row = 0; row * units < y.length; row++) {
            for (int unit = 0; unit < units; unit++) {
                double sum = bias[unit];
                for (int k = 0; k < depth; k++) sum += (double) x[row * depth + k] * weights[unit * depth + k];
                y[row * units + unit] = (float) sum;
            }
        }
        return List.of(Tensor.ofFloats(shape, y));
    }
}
