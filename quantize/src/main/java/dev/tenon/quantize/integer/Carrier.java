package dev.tenon.quantize.integer;

import dev.tenon.ir.HandleType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Region;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflControl;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A place that hands floats on unchanged, and so has one type: a variable of a loop, a result of a branch, or a
 * variable of the model in all its signatures.
 *
 * @param owner the op whose mode counts
 * @param writes where values go in
 * @param reads the values that come out
 * @param handles for a variable of the model, the values whose types say what it holds
 */
record Carrier(Operation owner, List<Use> writes, List<Value> reads, List<Value> handles) {
    static List<Carrier> in(List<Operation> ops) {
        List<Carrier> carriers = new ArrayList<>();
        Map<List<String>, List<Value>> variables = new LinkedHashMap<>();
        for (Operation op : ops) {
            if (op.is(TflControl.VAR_HANDLE)) {
                List<String> name = List.of(op.get(TflControl.CONTAINER), op.get(TflControl.SHARED_NAME));
                variables.computeIfAbsent(name, _ -> new ArrayList<>()).add(op.result());
            } else if (op.is(TflControl.WHILE) || op.is(TflControl.IF)) {
                for (Value result : op.results()) if (Types.isFloat(result)) carriers.add(ofResult(op, result.index()));
            }
        }
        for (List<Value> handles : variables.values()) {
            Carrier variable = ofVariable(handles);
            if (variable != null) carriers.add(variable);
        }
        return carriers;
    }

    /** By the values that come out of them. */
    static Map<Value, Carrier> byRead(List<Carrier> carriers) {
        Map<Value, Carrier> byRead = new HashMap<>();
        for (Carrier carrier : carriers) for (Value read : carrier.reads) byRead.put(read, carrier);
        return byRead;
    }

    /** Whether an op only takes floats into carriers, or out of them. */
    static boolean handsOn(Operation op) {
        return op.is(TflControl.WHILE)
                || op.is(TflControl.IF)
                || op.is(Tfl.YIELD)
                || op.is(TflControl.READ_VARIABLE)
                || op.is(TflControl.ASSIGN_VARIABLE);
    }

    /** Whether a write only gives a loop its first value. */
    static boolean startsLoop(Use write) {
        return write.user().is(TflControl.WHILE);
    }

    /** The operands that become one result of a loop or a branch. */
    static List<Use> writesOf(Operation op, int index) {
        Operation first = op.is(TflControl.WHILE) ? op : op.body(0).terminator();
        return List.of(first.use(index), op.body(1).terminator().use(index));
    }

    private static Carrier ofResult(Operation op, int index) {
        List<Value> reads = new ArrayList<>(List.of(op.result(index)));
        if (op.is(TflControl.WHILE))
            for (Region region : op.regions()) reads.add(region.entry().argument(index));
        return new Carrier(op, writesOf(op, index), reads, List.of());
    }

    /** Null unless it holds floats, and all that reads and writes it is in sight. */
    private static @Nullable Carrier ofVariable(List<Value> handles) {
        List<Use> writes = new ArrayList<>();
        List<Value> reads = new ArrayList<>();
        for (Value handle : handles) {
            for (Use use : handle.uses()) {
                Operation user = use.user();
                if (user.is(TflControl.READ_VARIABLE) && Types.isFloat(user.result())) reads.add(user.result());
                else if (user.is(TflControl.ASSIGN_VARIABLE) && Types.isFloat(user.operand(1))) writes.add(user.use(1));
                else return null;
            }
        }
        if (reads.isEmpty()) return null;
        return new Carrier(Objects.requireNonNull(reads.getFirst().producer()), writes, reads, handles);
    }

    /** Makes the handles say that they hold this type. */
    void retypeHandles(QuantizedType type) {
        for (Value handle : handles) {
            if (handle.element() instanceof HandleType holder
                    && holder.contents().size() == 1)
                handle.setType(handle.tensorType()
                        .with(holder.holding(holder.contents().getFirst().with(type))));
        }
    }
}
