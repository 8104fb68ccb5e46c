package dev.tenon.lite.ops;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.F64;
import static dev.tenon.ir.DType.I16;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.ir.DType.I64;
import static dev.tenon.ir.DType.I8;
import static dev.tenon.ir.DType.U8;
import static dev.tenon.lite.ops.TflOps.pure;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Binary;
import dev.tenon.kernels.Lattice;
import java.util.List;

/** The two parts into which a window reduction over any number of axes can be split. */
public final class TflWindow {
    /** The schema's {@code ReduceWindowFunction}. */
    public enum Reducer {
        UNSUPPORTED,
        ADD,
        MUL,
        MINIMUM,
        MAXIMUM,
        ALL,
        ANY
    }

    public static final Attr<Reducer> REDUCER =
            Attr.enumeration("reduce_function", Reducer.class).orElse(Reducer.UNSUPPORTED);

    public static final TflOp DILATE = pure(
                    "dilate", 203, "Spreads out the elements of (input, steps, filler).", Shapes.SPREAD)
            .options2(18, List.of())
            .since(1, F32, F64, I8, I16, I32, I64, U8)
            .operand(1, "steps", I32)
            .maxRank(6)
            .runtimes("2.15.0");

    public static final TflOp REDUCE_WINDOW = pure(
                    "reduce_window",
                    205,
                    "Reduces each window of (input, first value, window, strides, dilations).",
                    Shapes.WINDOWS)
            .options2(20, List.of(new Slot.WideEnum(REDUCER)))
            .since(1, F32, F64, I8, I16, I32, I64, U8, DType.BOOL)
            .operand(2, "window", I64)
            .operand(3, "strides", I64)
            .operand(4, "dilations", I64)
            .maxRank(6)
            .limit(op -> op.get(REDUCER) == Reducer.UNSUPPORTED ? "which needs a function" : null)
            .limit(op -> op.operands().stream().skip(2).allMatch(each -> each.constant() != null)
                    ? null
                    : "whose window must be constant")
            .runtimes("2.15.0");

    private enum Shapes implements Semantics {
        SPREAD,
        WINDOWS;

        @Override
        public void infer(Inference op) {
            if (!op.shape(0).isRanked()) {
                op.result(Shape.UNRANKED);
                return;
            }
            long[] dims = op.shape(0).dims().clone();
            for (int axis = 0; axis < dims.length; axis++) {
                if (dims[axis] > 0)
                    dims[axis] = this == SPREAD ? spread(dims[axis], along(op, 1, axis)) : windows(op, axis);
            }
            op.result(Shape.of(dims));
        }

        @Override
        public boolean canEvaluate(Inference op) {
            return op.element(0) instanceof DType type
                    && (type.isFloat() || type.isInteger() || type == DType.BOOL)
                    && type == op.element(this == SPREAD ? 2 : 1)
                    && (this == SPREAD || op.get(REDUCER) != Reducer.UNSUPPORTED);
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            Shape shape = op.resultType(0).shape();
            Tensor scalar = op.tensor(this == SPREAD ? 2 : 1);
            op.require(scalar.size() == 1, "its filler or first value must be one number");
            if (shape.size() == 0 || op.shape(0).size() == 0) return List.of(Tensor.splat(shape, scalar));
            if (this == SPREAD)
                return List.of(Lattice.spread(op.tensor(0), op.tensor(1).longs(), scalar, shape));
            Binary combine = switch (op.get(REDUCER)) {
                case ADD, UNSUPPORTED -> Binary.ADD;
                case MUL -> Binary.MUL;
                case MINIMUM, ALL -> Binary.MINIMUM;
                case MAXIMUM, ANY -> Binary.MAXIMUM;
            };
            return List.of(Lattice.reduceWindows(
                    op.tensor(0),
                    op.tensor(2).longs(),
                    op.tensor(3).longs(),
                    op.tensor(4).longs(),
                    combine,
                    Tensor.splat(shape, scalar)));
        }

        private static long spread(long size, long step) {
            return size == Shape.UNKNOWN || step == Shape.UNKNOWN ? Shape.UNKNOWN : (size - 1) * step + 1;
        }

        private static long windows(Inference op, int axis) {
            long span = spread(along(op, 2, axis), along(op, 4, axis));
            long stride = along(op, 3, axis);
            if (span == Shape.UNKNOWN || stride == Shape.UNKNOWN) return Shape.UNKNOWN;
            return Math.max(0, Math.floorDiv(op.shape(0).dim(axis) - span, stride) + 1);
        }

        private static long along(Inference op, int operand, int axis) {
            long[] values = op.ints(operand);
            if (values == null) return Shape.UNKNOWN;
            op.require(
                    values.length == op.shape(0).rank() && values[axis] > 0,
                    "operand " + operand + " must have a positive number for each axis");
            return values[axis];
        }
    }

    private TflWindow() {}

    /** Loading the class declares its ops. */
    static void declare() {}
}
