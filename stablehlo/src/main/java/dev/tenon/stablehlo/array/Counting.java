package dev.tenon.stablehlo.array;

import static dev.tenon.stablehlo.attr.HloAttrs.DIMENSION;
import static dev.tenon.stablehlo.attr.HloAttrs.IOTA_DIMENSION;

import dev.tenon.ir.DType;
import dev.tenon.ir.Folding;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpaqueType;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.kernels.View;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Ops whose result follows from a shape. */
public enum Counting implements Semantics {
    IOTA,
    DYNAMIC_IOTA,
    DIMENSION_SIZE {
        @Override
        public void infer(Inference op) {
            Axes.requireOperands(op, 1);
            if (op.shape(0).isRanked())
                Axes.require("dimension", op.get(DIMENSION), op.shape(0).rank());
            op.result(DType.I32, Shape.SCALAR);
        }

        @Override
        public @Nullable Tensor valueFromTypes(Inference op) {
            return size(op) == Shape.UNKNOWN ? null : evaluate(op).getFirst();
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            return List.of(Tensor.ofLongs(DType.I32, Shape.SCALAR, size(op)));
        }

        private static long size(Inference op) {
            return op.shape(0).dim(op.get(DIMENSION).intValue());
        }
    };

    @Override
    public void infer(Inference op) {
        Axes.requireOperands(op, this == IOTA ? 0 : 1);
        Shape shape = this == IOTA ? Axes.declaredStatic(op) : Axes.described(op, 0);
        Axes.require("iota_dimension", op.get(IOTA_DIMENSION), shape.rank());
        op.require(op.declared(0).element() != DType.BOOL, "booleans cannot count");
        op.result(op.declared(0).element(), shape);
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return !(op.resultType(0).element() instanceof OpaqueType);
    }

    @Override
    public @Nullable Tensor valueFromTypes(Inference op) {
        TensorType type = op.resultType(0);
        boolean small = type.element() instanceof DType dtype
                && type.shape().isStatic()
                && type.shape().size() * dtype.bytes() <= Folding.MAX_GROWTH;
        return small ? evaluate(op).getFirst() : null;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Shape shape = op.resultType(0).shape();
        int counted = op.get(IOTA_DIMENSION).intValue();
        Shape line = Shape.of(shape.size() == 0 ? 0 : shape.dim(counted));
        long[] numbers = new long[Tensor.lengthOf(line)];
        Arrays.setAll(numbers, i -> i);
        View view = new View(Tensor.ofLongs(op.resultType(0).dtype(), line, numbers));
        for (int axis = 0; axis < shape.rank(); axis++) {
            if (axis == counted) view.along(0);
            else view.repeat(shape.dim(axis));
        }
        return List.of(view.copy(shape));
    }
}
