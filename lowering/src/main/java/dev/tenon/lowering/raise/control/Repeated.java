package dev.tenon.lowering.raise.control;

import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.ops.HloReduce;
import dev.tenon.stablehlo.semantics.Combiner;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value as another that broadcasts and reshapes have repeated or given axes of size 1.
 *
 * @param places for each axis of the source, the axis that it has become, or {@link #GONE}
 */
record Repeated(Value source, List<Integer> places) {
    /** An axis of size 1 has no place of its own. */
    static final int GONE = -1;

    static Repeated of(Value value) {
        List<Integer> places = new ArrayList<>();
        for (int axis = 0; axis < value.rank(); axis++) places.add(value.shape().dim(axis) == 1 ? GONE : axis);
        return new Repeated(value, places).further();
    }

    /** The operand of the source, which works element by element, as what it repeats. */
    Repeated through(Operation op) {
        return new Repeated(op.operand(0), places).further();
    }

    private Repeated further() {
        Repeated last = this;
        for (Repeated next = step(); next != null; next = next.step()) last = next;
        return last;
    }

    private @Nullable Repeated step() {
        Operation op = source.producer();
        if (op == null
                || op.operandCount() == 0
                || source.rank() < 0
                || op.operand(0).rank() < 0) return null;
        Value operand = op.operand(0);
        List<Integer> axes;
        if (broadcasts(op)) axes = op.get(HloAttrs.BROADCAST_DIMENSIONS);
        else if (op.is(HloArray.RESHAPE) || op.is(HloArray.DYNAMIC_RESHAPE))
            axes = reshaped(operand.shape(), source.shape());
        else return op.is(HloMath.MAXIMUM) ? withoutLeast(op) : null;
        if (axes == null) return null;
        List<Integer> earlier = new ArrayList<>();
        for (int axis = 0; axis < operand.rank(); axis++)
            earlier.add(operand.shape().dim(axis) == 1 ? GONE : places.get(axes.get(axis)));
        return new Repeated(operand, earlier);
    }

    private static boolean broadcasts(Operation op) {
        return op.is(HloArray.BROADCAST_IN_DIM) || op.is(HloArray.DYNAMIC_BROADCAST_IN_DIM);
    }

    /** JAX takes the maximum of a reduction and its initial value once more. */
    private @Nullable Repeated withoutLeast(Operation maximum) {
        for (int i = 0; i < 2; i++) {
            Value bound = maximum.operand(i);
            for (Operation op = bound.producer(); op != null && broadcasts(op); op = bound.producer())
                bound = op.operand(0);
            if (Combiner.MAXIMUM.isIdentity(bound)) return new Repeated(maximum.operand(1 - i), places);
        }
        return null;
    }

    /** Where each axis goes, if a reshape only adds and removes axes of size 1. */
    private static @Nullable List<Integer> reshaped(Shape from, Shape to) {
        if (from.unknownDims() > 1) return null;
        List<Integer> axes = new ArrayList<>();
        int at = 0;
        for (int axis = 0; axis < from.rank(); axis++) {
            while (at < to.rank() && to.dim(at) == 1) at++;
            if (from.dim(axis) != 1 && (at == to.rank() || to.dim(at) != from.dim(axis))) return null;
            axes.add(from.dim(axis) == 1 ? GONE : at++);
        }
        while (at < to.rank() && to.dim(at) == 1) at++;
        return at == to.rank() ? axes : null;
    }

    /** The source's op, if that is a reduce which combines in this way and starts from nothing. */
    @Nullable
    Operation reduce(Combiner combiner) {
        Operation op = source.producer(HloReduce.REDUCE);
        return op != null
                        && Combiner.of(op.body(0)) == combiner
                        && combiner.isIdentity(op.operand(1))
                        && op.operand(0).element().equals(source.element())
                        && op.operand(0).rank() >= 0
                ? op
                : null;
    }

    /** Whether each axis that a reduce keeps is back where it was. */
    boolean restores(Operation reduce) {
        List<Integer> reduced = reduce.get(HloAttrs.DIMENSIONS);
        int kept = 0;
        for (int axis = 0; axis < reduce.operand(0).rank(); axis++) {
            if (reduced.contains(axis)) continue;
            int place = places.get(kept++);
            if (place != axis && !(place == GONE && reduce.operand(0).shape().dim(axis) == 1)) return false;
        }
        return true;
    }
}
