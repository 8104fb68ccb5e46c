package dev.tenon.quantize.integer;

import dev.tenon.ir.DType;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Value;
import dev.tenon.quantize.plan.Range;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Values that share one type: a set of a union-find. Only the {@link #root} of a set describes it. */
final class Tie {
    final DType storage;
    /** The computed values. */
    final List<Value> values = new ArrayList<>(1);
    /** Covers the members as each would be covered alone. */
    Range range;
    /** Covers the constants, and what is written to a carrier: these must not be clipped. */
    Range constants = new Range(0, 0);
    /** The type that a kernel demands of a member. */
    @Nullable
    QuantizedType fixed;
    /** The type that training gave the set's only reader. Unlike a fixed one, it yields to a {@link Floor}. */
    @Nullable
    QuantizedType trained;
    /** Whether a member's kernel has a {@link Floor}, which a fixed type might not meet. */
    boolean hasFloor;
    /** How many uses of the members lead out of the set. */
    int exits;

    private Tie parent = this;

    Tie(DType storage, Range range) {
        this.storage = storage;
        this.range = range;
    }

    Tie root() {
        Tie tie = this;
        while (tie.parent != tie) tie = tie.parent;
        return tie;
    }

    double step() {
        return fixed != null ? Types.step(fixed) : Types.step(range, storage);
    }

    /** The step that this and another root would have in common; infinite if they can have none. */
    double stepWith(Tie other) {
        if (fixed == null)
            return other.fixed == null ? Types.step(range.union(other.range), storage) : other.stepWith(this);
        boolean fits =
                other.fixed != null ? fixed.equals(other.fixed) : !other.hasFloor && Types.holds(fixed, other.range);
        return fits ? step() : Double.POSITIVE_INFINITY;
    }

    /** Joins two roots. The larger stays one, which keeps paths short. */
    void join(Tie other) {
        if (other == this) return;
        if (other.values.size() > values.size()) {
            other.join(this);
            return;
        }
        other.parent = this;
        values.addAll(other.values);
        range = range.union(other.range);
        constants = constants.union(other.constants);
        exits += other.exits;
        hasFloor |= other.hasFloor;
        if (fixed == null) fixed = other.fixed;
    }
}
