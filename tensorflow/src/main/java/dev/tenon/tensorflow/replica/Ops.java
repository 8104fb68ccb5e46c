package dev.tenon.tensorflow.replica;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.tensorflow.graph.Edits;
import dev.tenon.tensorflow.ops.TfControl;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;

/** Small questions about ops, and edits of them. */
final class Ops {

    private Ops() {}

    static List<Operation> withNested(Operation op) {
        List<Operation> ops = op.walk();
        ops.addFirst(op);
        return ops;
    }

    /** All but the terminator. */
    static List<Operation> in(Block block) {
        List<Operation> ops = block.ops();
        ops.removeLast();
        return ops;
    }

    /** The operands, and what the regions use from outside. */
    static List<Value> inputs(Operation op) {
        List<Value> values = op.operands();
        if (!op.regions().isEmpty()) values.addAll(op.captures());
        return values;
    }

    /** Whether the op neither reads nor changes any state. */
    static boolean isPure(Operation op) {
        return withNested(op).stream()
                .allMatch(each -> each.has(Trait.PURE)
                        || each.has(Trait.TERMINATOR)
                        || each.has(Trait.EFFECTS_OF_REGIONS)
                        || each.is(TfControl.NO_OP));
    }

    static void remove(Operation op, Attr<?> attribute) {
        if (op.has(attribute)) op.setAttributes(op.attributes().without(attribute.name()));
    }

    /** An op in no block, with no location of its own. */
    static Operation create(OpDef def, Operation origin, List<Value> operands, List<? extends Type> types) {
        return new Operation(def, origin.location(), operands, types, Attributes.EMPTY);
    }

    /**
     * Replaces a cluster by one that does not give the values that {@code isElsewhere}. Their uses are redirected to
     * those values themselves, which the caller must make visible there.
     */
    static Operation bypass(Operation cluster, Predicate<Value> isElsewhere) {
        Operation end = cluster.body(0).terminator();
        List<Value> kept = end.operands().stream().filter(isElsewhere.negate()).toList();
        Operation smaller = create(cluster.def(), cluster, List.of(), Operation.typesOf(kept));
        smaller.setAttributes(cluster.attributes());
        Iterator<Value> results = smaller.results().iterator();
        List<Value> replacements = new ArrayList<>();
        for (Value value : end.operands()) replacements.add(isElsewhere.test(value) ? value : results.next());
        end.setOperands(kept);
        Edits.moveRegions(cluster, smaller);
        cluster.block().insert(smaller, cluster);
        cluster.replaceWith(replacements);
        return smaller;
    }
}
