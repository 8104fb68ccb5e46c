package dev.tenon.tensorflow.pass;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builder;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.HandleType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfControl;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;

/** Builds and edits branches and loops. Nothing is inferred here: their operands' types may not be settled yet. */
final class Regions {
    private Regions() {}

    static boolean isControlFlow(Operation op) {
        return op.is(TfControl.IF_REGION) || op.is(TfControl.WHILE_REGION);
    }

    /** The element types of the values, with nothing said of their shapes or of what they hold. */
    static List<Type> unranked(List<Value> values) {
        List<Type> types = new ArrayList<>();
        for (Value value : values) {
            ElementType element = value.element();
            if (element instanceof HandleType handle) element = new HandleType(handle.kind(), List.of());
            types.add(TensorType.unranked(element));
        }
        return types;
    }

    static List<Value> branch(
            Builder b, Value condition, List<Type> types, Supplier<List<Value>> ifTrue, Supplier<List<Value>> ifFalse) {
        List<Block> blocks = List.of(
                b.block(List.of(), TfControl.YIELD, _ -> ifTrue.get()),
                b.block(List.of(), TfControl.YIELD, _ -> ifFalse.get()));
        return insert(b, TfControl.IF_REGION, List.of(condition), types, blocks);
    }

    /** Inserts an op that adopts the blocks as its regions. */
    static List<Value> insert(Builder b, OpDef def, List<Value> operands, List<Type> types, List<Block> blocks) {
        Operation op = b.insert(new Operation(def, b.location(), operands, types, Attributes.EMPTY));
        for (Block block : blocks) op.addRegion().add(block);
        return op.results();
    }

    /** Replaces a branch or loop by one without the dropped results. They, and a loop's arguments for them, are unused. */
    static void dropResults(Operation op, BitSet dropped) {
        if (dropped.isEmpty()) return;
        boolean loop = op.is(TfControl.WHILE_REGION);
        List<Block> blocks = List.of(op.body(0), op.body(1));
        for (Block block : loop ? blocks.subList(1, 2) : blocks) {
            block.terminator().setOperands(without(block.terminator().operands(), dropped));
        }
        List<Value> kept = without(op.results(), dropped);
        List<Value> operands = loop ? without(op.operands(), dropped) : op.operands();
        List<Value> results = insert(new Builder(Tf.CONST, op), op.def(), operands, Operation.typesOf(kept), blocks);
        for (int i = 0; i < kept.size(); i++) kept.get(i).replaceAllUsesWith(results.get(i));
        op.erase();
        if (!loop) return;
        for (int i = dropped.length(); (i = dropped.previousSetBit(i - 1)) >= 0; ) {
            for (Block block : blocks) block.removeArgument(i);
        }
    }

    private static List<Value> without(List<Value> values, BitSet dropped) {
        List<Value> kept = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) if (!dropped.get(i)) kept.add(values.get(i));
        return kept;
    }
}
