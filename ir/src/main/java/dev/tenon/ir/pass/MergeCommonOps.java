package dev.tenon.ir.pass;

import dev.tenon.ir.Block;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Region;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Replaces a pure op by an earlier one that has the same operands and attributes. */
public final class MergeCommonOps implements Pass {
    @Override
    public String name() {
        return "cse";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        merge(module.body(), new HashMap<>());
    }

    /** {@code visible} holds the ops that dominate the block, and is left as it was found. */
    private static void merge(Block block, Map<Key, Operation> visible) {
        List<Key> added = new ArrayList<>();
        for (Operation op : block.ops()) {
            if (!op.has(Trait.GRAPH_REGIONS)) {
                for (Region region : op.regions()) {
                    for (Block nested : region.blocks())
                        merge(nested, op.has(Trait.ISOLATED) ? new HashMap<>() : visible);
                }
            }
            if (!op.has(Trait.PURE) || !op.regions().isEmpty()) continue;
            Key key = new Key(op);
            Operation earlier = visible.putIfAbsent(key, op);
            if (earlier == null) added.add(key);
            else op.replaceWith(earlier.results());
        }
        for (Key key : added) visible.remove(key);
    }

    /** Weights are equal here only if they are the same object: comparing them would read them all. */
    private static final class Key {
        private final Operation op;
        private final List<Value> operands;
        private final @Nullable Tensor weights;
        private final int hash;

        Key(Operation op) {
            this.op = op;
            this.operands = op.operands();
            Tensor constant = op.has(Trait.CONSTANT) ? op.get(OpDef.VALUE) : null;
            this.weights = constant == null || constant.isSmall() ? null : constant;
            int content = weights == null ? op.attributes().hashCode() : System.identityHashCode(weights);
            this.hash = (op.def().hashCode() * 31 + operands.hashCode()) * 31 + content;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key that
                    && op.is(that.op.def())
                    && weights == that.weights
                    && operands.equals(that.operands)
                    && op.attributes().equals(that.op.attributes())
                    && Operation.typesOf(op.results()).equals(Operation.typesOf(that.op.results()));
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }
}
