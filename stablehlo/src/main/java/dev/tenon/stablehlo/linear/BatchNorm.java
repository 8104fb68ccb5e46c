package dev.tenon.stablehlo.linear;

import dev.tenon.ir.Inference;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.stablehlo.attr.HloAttrs;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Normalizes each feature, which is an index of one axis. */
public enum BatchNorm implements Semantics {
    /** Of (x, scale, offset, mean, variance). */
    INFERENCE,
    /** Of (x, scale, offset). Gives the mean and the variance too. */
    TRAINING,
    /** Of (x, scale, mean, variance, the gradient of y). Gives those of x, the scale and the offset. */
    GRAD;

    @Override
    public void infer(Inference op) {
        op.require(op.operandCount() == (this == TRAINING ? 3 : 5), "the number of operands is wrong");
        op.get(HloAttrs.EPSILON);
        long axis = op.get(HloAttrs.FEATURE_INDEX);
        Shape shape = this == GRAD ? op.shape(0).merge(op.shape(4)) : op.shape(0);
        op.require(axis >= 0 && axis < shape.rank(), "feature_index is not an axis of the operand");
        long features = shape.dim((int) axis);
        for (int i = 0; i < op.operandCount(); i++) {
            op.require(
                    op.element(i) instanceof QuantizedType || (op.dtype(i).isFloat() && op.dtype(i) == op.dtype(0)),
                    "the operands must be floats of one type");
            if (i == 0 || (this == GRAD && i == 4)) continue;
            features = op.requireSame(
                    "the number of features",
                    features,
                    "the length of operand " + i,
                    op.shape(i, 1).dim(0));
        }
        op.result(shape.withDim((int) axis, features));
        for (int i = 0; i < 2 && this != INFERENCE; i++) op.result(Shape.of(features));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return true;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        int axis = op.get(HloAttrs.FEATURE_INDEX).intValue();
        Shape shape = op.shape(0);
        Features features = new Features(
                shape,
                (int) shape.dim(axis),
                shape.slice(axis + 1, shape.rank()).size());
        double[] x = op.tensor(0).doubles(), scale = op.tensor(1).doubles();
        double count = (double) shape.remove(axis).size(), epsilon = op.get(HloAttrs.EPSILON);
        int given = this == GRAD ? 2 : 3;
        double[] mean = this == TRAINING
                ? features.sum((i, _) -> x[i] / count)
                : op.tensor(given).doubles();
        double[] variance = this == TRAINING
                ? features.sum((i, f) -> (x[i] - mean[f]) * (x[i] - mean[f]) / count)
                : op.tensor(given + 1).doubles();
        double[] spread =
                Arrays.stream(variance).map(each -> Math.sqrt(each + epsilon)).toArray();
        double[] normal = features.map((i, f) -> (x[i] - mean[f]) / spread[f]);
        if (this != GRAD) {
            double[] offset = op.tensor(2).doubles();
            return results(op, features.map((i, f) -> normal[i] * scale[f] + offset[f]), mean, variance);
        }
        double[] dy = op.tensor(4).doubles();
        double[] dScale = features.sum((i, _) -> dy[i] * normal[i]), dOffset = features.sum((i, _) -> dy[i]);
        double[] dx =
                features.map((i, f) -> scale[f] / spread[f] * (dy[i] - (dOffset[f] + dScale[f] * normal[i]) / count));
        return results(op, dx, dScale, dOffset);
    }

    private static List<Tensor> results(Inference op, double[]... values) {
        return IntStream.range(0, op.results().size())
                .mapToObj(i -> Tensor.ofDoubles(op.dtype(0), op.resultType(i).shape(), values[i]))
                .toList();
    }

    private interface Term {
        double of(int element, int feature);
    }

    private record Features(Shape shape, int count, long pitch) {
        double[] map(Term term) {
            double[] values = new double[Tensor.lengthOf(shape)];
            for (int i = 0; i < values.length; i++) values[i] = term.of(i, (int) (i / pitch % count));
            return values;
        }

        double[] sum(Term term) {
            double[] terms = map(term), sums = new double[count];
            for (int i = 0; i < terms.length; i++) sums[(int) (i / pitch % count)] += terms[i];
            return sums;
        }
    }
}
