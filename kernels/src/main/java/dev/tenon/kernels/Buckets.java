package dev.tenon.kernels;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Tensor;
import java.util.List;

/** For each element, how many of the ascending boundaries are not above it. */
public enum Buckets implements Semantics {
    INDEX;

    public static final Attr<List<Float>> BOUNDARIES = Attr.f32("boundaries").list();

    @Override
    public void infer(Inference op) {
        List<Float> boundaries = op.get(BOUNDARIES);
        for (int i = 1; i < boundaries.size(); i++) {
            op.require(boundaries.get(i - 1) <= boundaries.get(i), "the boundaries must be sorted");
        }
        op.result(DType.I32, op.shape(0));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return Numbers.isReal(op.element(0));
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        List<Float> boundaries = op.get(BOUNDARIES);
        // Integers are compared as floats.
        double[] x = op.dtype(0).isFloat()
                ? op.tensor(0).doubles()
                : Tensor.ofFloats(op.shape(0), op.tensor(0).floats()).doubles();
        long[] out = new long[x.length];
        for (int i = 0; i < x.length; i++) {
            int low = 0;
            for (int high = boundaries.size(); low < high; ) {
                int middle = (low + high) >>> 1;
                if (x[i] < boundaries.get(middle)) high = middle;
                else low = middle + 1;
            }
            out[i] = low;
        }
        return List.of(Tensor.ofLongs(DType.I32, op.shape(0), out));
    }
}
