package dev.tenon.stablehlo.semantics;

import dev.tenon.ir.ElementType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.stablehlo.attr.HloAttrs;
import java.util.List;
import java.util.stream.IntStream;

/** Applies a region to the elements at each position. */
public enum Mapping implements Semantics {
    MAP;

    @Override
    public void infer(Inference op) {
        Shape shape = Operands.commonShape(op, op.operandCount());
        List<Integer> axes = op.get(HloAttrs.DIMENSIONS);
        int rank = shape.isRanked() ? shape.rank() : axes.size();
        op.require(axes.equals(IntStream.range(0, rank).boxed().toList()), "the dimensions must be all axes, in order");
        List<ElementType> taken = ScalarRegion.scalars(op.body(0).arguments(), op.operandCount(), "take");
        for (int i = 0; i < taken.size(); i++)
            op.require(taken.get(i).equals(op.element(i)), "the region must take the inputs' element types");
        op.result(
                ScalarRegion.scalars(op.body(0).terminator().operands(), 1, "give")
                        .getFirst(),
                shape);
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return ScalarRegion.of(op, 0).canRun();
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        return ScalarRegion.of(op, 0).apply(Operands.tensors(op));
    }
}
