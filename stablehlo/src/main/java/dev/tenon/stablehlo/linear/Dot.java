package dev.tenon.stablehlo.linear;

import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Reordering;
import dev.tenon.stablehlo.attr.DotAxes;
import dev.tenon.stablehlo.attr.HloAttrs;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The products that are a {@code dot_general} with some axes. */
public enum Dot implements Semantics {
    GENERAL {
        @Override
        public DotAxes axes(Inference op) {
            return op.get(HloAttrs.DOT_AXES);
        }
    },
    /** Of vectors and matrices. */
    PLAIN {
        @Override
        public DotAxes axes(Inference op) {
            int left = op.shape(0).rank(), right = op.shape(1).rank();
            op.require(Math.min(left, right) >= 1 && Math.max(left, right) <= 2, "the operands must have rank 1 or 2");
            return new DotAxes(List.of(), List.of(), List.of(left - 1), List.of(0));
        }
    };

    public abstract DotAxes axes(Inference op);

    @Override
    public void infer(Inference op) {
        op.require(op.operandCount() == 2, "expected two operands");
        op.require(op.get(HloAttrs.PRECISION).size() <= 2, "there can be one precision for each operand at most");
        DotAxes axes = axes(op);
        Shape left = op.shape(0), right = op.shape(1);
        Shape rows = sizes(left, free(left, axes.lhsBatch(), axes.lhsContracted()));
        Shape columns = sizes(right, free(right, axes.rhsBatch(), axes.rhsContracted()));
        paired("contracting", sizes(left, axes.lhsContracted()), sizes(right, axes.rhsContracted()));
        Shape batch = paired("batching", sizes(left, axes.lhsBatch()), sizes(right, axes.rhsBatch()));
        op.result(Sums.element(op), batch.concat(rows).concat(columns));
    }

    /** The axes of an operand that are neither paired nor summed over. */
    public static List<Integer> free(Shape shape, List<Integer> batch, List<Integer> contracted) {
        List<Integer> free =
                new ArrayList<>(IntStream.range(0, shape.dims().length).boxed().toList());
        for (Integer axis : Stream.concat(batch.stream(), contracted.stream()).toList()) {
            if (!free.remove(/* element */ axis)) {
                throw new InvalidOpException("axis " + axis + " is listed twice, or is not in shape " + shape);
            }
        }
        return free;
    }

    private static Shape paired(String kind, Shape left, Shape right) {
        if (left.isCompatibleWith(right)) return left.merge(right);
        throw new InvalidOpException(
                "the " + kind + " axes have the sizes " + left + " on the left, but " + right + " on the right");
    }

    private static Shape sizes(Shape shape, List<Integer> axes) {
        return Shape.of(axes.stream().mapToLong(shape::dim).toArray());
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return true;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        DotAxes axes = axes(op);
        Shape left = op.shape(0), right = op.shape(1);
        List<Integer> rowAxes = free(left, axes.lhsBatch(), axes.lhsContracted());
        List<Integer> columnAxes = free(right, axes.rhsBatch(), axes.rhsContracted());
        Sums sums = Sums.of(
                ordered(op.tensor(0), List.of(axes.lhsBatch(), rowAxes, axes.lhsContracted())),
                ordered(op.tensor(1), List.of(axes.rhsBatch(), axes.rhsContracted(), columnAxes)),
                op.resultType(0));
        if (op.resultType(0).shape().size() == 0) return List.of(sums.result());
        int rows = Tensor.lengthOf(sizes(left, rowAxes));
        int depth = Tensor.lengthOf(sizes(left, axes.lhsContracted()));
        int columns = Tensor.lengthOf(sizes(right, columnAxes));
        int allRows = Tensor.lengthOf(op.resultType(0).shape()) / columns;
        for (int row = 0; row < allRows; row++) {
            int first = row / rows * depth;
            for (int k = 0; k < depth; k++) sums.add(row * columns, row * depth + k, (first + k) * columns, columns);
        }
        return List.of(sums.result());
    }

    private static Tensor ordered(Tensor x, List<List<Integer>> groups) {
        return Reordering.transpose(
                x, groups.stream().flatMap(List::stream).mapToLong(axis -> axis).toArray());
    }
}
