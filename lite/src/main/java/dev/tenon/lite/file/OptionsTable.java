package dev.tenon.lite.file;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.tenon.ir.Attr;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Operation;
import dev.tenon.lite.ops.Slot;
import java.util.List;

/** Writes an operator's options from the slots that its declaration lists. */
final class OptionsTable {
    private OptionsTable() {}

    static int write(FlatBufferBuilder out, Subgraph.Operator operator) {
        Operation op = operator.op();
        List<Slot> slots = operator.def().slots();
        // Strings and vectors must be complete before the table that points to them begins.
        int[] children = new int[slots.size()];
        for (int i = 0; i < children.length; i++) {
            if (slots.get(i) instanceof Slot.Stored(Attr<?> attr) && !isLeftOut(slots.get(i), operator)) {
                children[i] = child(out, op.get(attr));
            }
        }
        out.startTable(slots.size());
        for (int i = 0; i < children.length; i++) {
            if (children[i] != 0) out.addOffset(children[i]);
            else if (isLeftOut(slots.get(i), operator)) continue;
            else addScalar(out, valueOf(slots.get(i), operator));
            out.slot(i);
        }
        return out.endTable();
    }

    private static boolean isLeftOut(Slot slot, Subgraph.Operator operator) {
        if (!(slot instanceof Slot.Stored(Attr<?> attr))) return slot == Slot.UNUSED;
        return !operator.op().attributes().has(attr) && operator.def().defaultsToFallback(attr);
    }

    private static Object valueOf(Slot slot, Subgraph.Operator operator) {
        Operation op = operator.op();
        if (slot instanceof Slot.Stored(Attr<?> attr)) return op.get(attr);
        if (slot instanceof Slot.WideEnum wide) return (int) schemaValue(op.get(wide.attr()));
        if (slot instanceof Slot.OperandType(int operand))
            return op.operand(operand).element();
        if (slot instanceof Slot.ResultType(int result))
            return op.result(result).element();
        if (slot instanceof Slot.Subgraph(int region))
            return operator.subgraphs().get(region);
        return slot == Slot.Derived.OPERAND_COUNT ? op.operandCount() : op.resultCount();
    }

    private static int child(FlatBufferBuilder out, Object value) {
        if (value instanceof String text) return out.createString(text);
        if (!(value instanceof List<?> items)) return 0;
        out.startVector(Integer.BYTES, items.size(), Integer.BYTES);
        for (Object item : items.reversed()) {
            if (item instanceof Float real) out.addFloat(real);
            else out.addInt(Math.toIntExact(((Number) item).longValue()));
        }
        return out.endVector();
    }

    private static void addScalar(FlatBufferBuilder out, Object value) {
        if (value instanceof Boolean flag) out.addBoolean(flag);
        else if (value instanceof Integer integer) out.addInt(integer);
        else if (value instanceof Long integer) out.addLong(integer);
        else if (value instanceof Float real) out.addFloat(real);
        else if (value instanceof ElementType element) out.addByte((byte) TensorTypes.code(element));
        else out.addByte(schemaValue((Enum<?>) value));
    }

    @SuppressWarnings("EnumOrdinal") // option enums are declared in the schema's order
    private static byte schemaValue(Enum<?> constant) {
        return (byte) constant.ordinal();
    }
}
