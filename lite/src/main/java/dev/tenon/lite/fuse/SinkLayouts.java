package dev.tenon.lite.fuse;

import static dev.tenon.lite.ops.TflArray.RESHAPE;
import static dev.tenon.lite.ops.TflArray.TRANSPOSE;

import dev.tenon.ir.Draft;
import dev.tenon.ir.Input;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflOp;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * f(layout(x)) = layout(f(x)) for an element-wise f. Reshapes and transposes thus sink until they meet and cancel,
 * and f rises to an op that it can fuse with.
 */
final class SinkLayouts {
    static final List<TflOp> ELEMENTWISE = List.of(
            TflMath.ADD,
            TflMath.SUB,
            TflMath.MUL,
            TflMath.DIV,
            TflMath.MAXIMUM,
            TflMath.MINIMUM,
            TflMath.SQUARED_DIFFERENCE,
            TflMath.NEG,
            TflMath.ABS,
            TflMath.SQUARE,
            TflMath.SQRT,
            TflMath.RSQRT,
            TflMath.EXP,
            TflMath.TANH,
            TflMath.LOGISTIC,
            TflMath.RELU,
            TflMath.RELU6,
            TflMath.RELU_N1_TO_1,
            TflMath.RELU_0_TO_1,
            TflMath.LEAKY_RELU,
            TflMath.ELU,
            TflMath.GELU,
            TflMath.HARD_SWISH);

    /** Passing a longer run of layouts that do not merge would make the work quadratic. */
    private static final int LONGEST_RUN = 3;

    /** Kernels are slower above this rank, and delegates refuse them. */
    static final int FAST_RANK = 4;

    static final Rule RESHAPES = Rule.of("sink-reshape", ELEMENTWISE, SinkLayouts::sinkReshape);
    static final Rule TRANSPOSES = Rule.of("sink-transpose", ELEMENTWISE, SinkLayouts::sinkTranspose);

    private SinkLayouts() {}

    /** The op of this kind that gives an operand and would go with the root. */
    static @Nullable Operation exclusive(Match m, TflOp kind) {
        for (Value operand : m.root().operands()) {
            Operation layout = operand.producer(kind);
            boolean onlyHere = operand.hasOneUse() || isUsedTwiceBy(operand, m.root());
            if (layout != null && onlyHere && !endsLongRun(layout)) return layout;
        }
        return null;
    }

    private static boolean isUsedTwiceBy(Value value, Operation op) {
        return op.operandCount() == 2 && op.operand(0) == op.operand(1) && value.hasUses(2);
    }

    private static boolean endsLongRun(Operation last) {
        Operation op = last;
        for (int i = 0; i < LONGEST_RUN; i++) {
            op = op.operand(0).producer();
            if (op == null || !(op.is(RESHAPE) || op.is(TRANSPOSE))) return false;
        }
        return true;
    }

    private static Outcome sinkTranspose(Match m) {
        long[] order = Layouts.permutation(exclusive(m, TRANSPOSE));
        if (order == null) return m.decline("no operand is a transpose that only this op uses");
        Draft moved = m.edit(m.root());
        for (int i = 0; i < m.root().operandCount(); i++) moved.setOperand(i, untransposed(m, m.operand(i), order));
        return m.replaceWith(Layouts.transpose(m, moved.value(), order));
    }

    /** What gives {@code value} when transposed by {@code order}, at no cost. */
    static Input untransposed(Match m, Value value, long[] order) {
        Operation op = value.producer();
        if (op != null && Arrays.equals(Layouts.permutation(op), order)) return op.operand(0);
        Tensor constant = m.requireConstant(value, "an operand that is not transposed alike");
        m.require(constant.rank() <= order.length, "the constant raises the rank");
        if (constant.rank() == 0) return constant;
        Tensor full = constant.reshape(padded(constant.shape(), order.length));
        return m.evaluate(TRANSPOSE, full, Tensor.ints(Layouts.inverse(order)));
    }

    private static Outcome sinkReshape(Match m) {
        Operation reshape = exclusive(m, RESHAPE);
        if (reshape == null) return m.decline("no operand is a reshape that only this op uses");
        Shape from = reshape.operand(0).shape();
        Shape to = reshape.result().shape();
        m.require(from.isRanked() && to.isRanked(), "the rank is unknown");
        m.require(from.rank() <= Math.max(to.rank(), FAST_RANK), "the op would have a higher rank");
        Draft moved = m.edit(m.root());
        for (int i = 0; i < m.root().operandCount(); i++) {
            Operation other = m.operand(i).producer(RESHAPE);
            if (other != null && (other == reshape || isSameReshape(other, from, to))) {
                moved.setOperand(i, other.operand(0));
            } else {
                Tensor constant = m.requireConstant(m.operand(i), "an operand that is not reshaped alike");
                moved.setOperand(i, unreshaped(m, constant, from, to));
            }
        }
        return m.replaceWith(
                m.op(RESHAPE, moved.value(), reshape.operand(1)).type(m.result().type()));
    }

    /** Two unknown sizes may differ and be broadcast, so only a batch that both shapes keep may be unknown. */
    private static boolean isSameReshape(Operation op, Shape from, Shape to) {
        return (from.isStatic() || keepsBatch(from, to))
                && op.operand(0).shape().equals(from)
                && op.result().shape().equals(to);
    }

    private static boolean keepsBatch(Shape from, Shape to) {
        if (from.rank() < 1 || to.rank() < 1) return false;
        long item = from.remove(0).size();
        return item > 0 && item == to.remove(0).size();
    }

    /** A constant that meets the same elements of a tensor of shape {@code from} as it did under shape {@code to}. */
    private static Tensor unreshaped(Match m, Tensor constant, Shape from, Shape to) {
        m.require(constant.shape().broadcastsTo(to), "the constant is larger than the reshaped value");
        if (constant.size() == 1) return constant.reshape(Shape.SCALAR);
        long[] own = padded(constant.shape(), to.rank()).dims();
        long[] dims = new long[from.rank()];
        Arrays.fill(dims, 1);
        // From the back, pair up groups of axes of equal size. The constant must fill a group, or not vary in it.
        long left = constant.size();
        int f = from.rank();
        int t = to.rank();
        while (left > 1) {
            int groupEnd = f;
            long fromSize = 1;
            long toSize = 1;
            long ownSize = 1;
            while (toSize == 1 || fromSize != toSize) {
                boolean takeTo = toSize <= fromSize;
                m.require((takeTo ? t : f) > 0, "the constant does not follow the reshape");
                long size = takeTo ? to.dim(--t) : from.dim(--f);
                m.require(size > 0, "a size is unknown");
                if (takeTo) ownSize *= own[t];
                if (takeTo) toSize *= size;
                else fromSize *= size;
            }
            m.require(ownSize == 1 || ownSize == toSize, "the constant does not follow the reshape");
            if (ownSize > 1) for (int axis = f; axis < groupEnd; axis++) dims[axis] = from.dim(axis);
            left /= ownSize;
        }
        return constant.reshape(Arrays.copyOfRange(dims, f, dims.length));
    }

    static Shape padded(Shape shape, int rank) {
        Shape padded = shape;
        while (padded.rank() < rank) padded = padded.insert(0, 1);
        return padded;
    }
}
