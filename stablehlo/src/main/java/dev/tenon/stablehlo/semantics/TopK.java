package dev.tenon.stablehlo.semantics;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.stablehlo.attr.HloAttrs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The greatest elements of the last axis and their indices. Floats are in total order; of equals, the first wins. */
public enum TopK implements Semantics {
    TOP_K;

    @Override
    public void infer(Inference op) {
        long k = op.get(HloAttrs.K);
        Shape shape = op.shape(0);
        op.require(shape.rank() != 0, "the operand must have an axis");
        if (k < 0 || (shape.dim(-1) != Shape.UNKNOWN && k > shape.dim(-1)))
            throw new InvalidOpException("the last axis of " + shape + " does not have " + k + " elements");
        op.result(shape.withDim(-1, k));
        op.result(DType.I32, shape.withDim(-1, k));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return !op.dtype(0).isComplex();
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Shape shape = op.resultType(0).shape();
        long[] keys = Picking.ordinals(op.tensor(0));
        int length = (int) op.shape(0).dim(-1), k = (int) shape.dim(-1);
        int[] places = new int[Tensor.lengthOf(shape)];
        for (int at = 0, row = 0; at < places.length; at += k, row += length) {
            List<Integer> order =
                    new ArrayList<>(IntStream.range(row, row + length).boxed().toList());
            order.sort((a, b) -> Long.compare(keys[b], keys[a]));
            for (int i = 0; i < k; i++) places[at + i] = order.get(i);
        }
        long[] indices =
                Arrays.stream(places).mapToLong(place -> place % length).toArray();
        return List.of(Picking.take(op.tensor(0), places).reshape(shape), Tensor.ofLongs(DType.I32, shape, indices));
    }
}
