package dev.tenon.quantize.integer;

import dev.tenon.ir.Operation;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.lite.ops.TflMath;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Finds the ops within loops that decide when those end. Rounded, a counter may stop advancing and an error may never
 * fall below its tolerance, so that the loop would run for ever. A choice of class, such as a decoder's next token, is
 * as good from integers, and is not followed.
 */
final class LoopConditions {
    private LoopConditions() {}

    static Set<Operation> in(List<Operation> ops, List<Carrier> all) {
        Set<Operation> deciding = new HashSet<>();
        Map<Value, Carrier> carriers = Carrier.byRead(all);
        for (Operation op : ops) if (op.is(TflControl.WHILE)) follow(op, carriers, deciding);
        return deciding;
    }

    private static void follow(Operation loop, Map<Value, Carrier> carriers, Set<Operation> deciding) {
        Set<Value> seen = new HashSet<>();
        Deque<Value> open = new ArrayDeque<>(loop.body(0).terminator().operands());
        while (!open.isEmpty()) {
            Value value = open.pop();
            if (!loop.contains(value.block().parent()) || !seen.add(value)) continue;
            Operation op = Objects.requireNonNull(
                    value.producer() != null ? value.producer() : value.block().parent());
            if (op.is(TflMath.ARG_MAX) || op.is(TflMath.ARG_MIN) || op.is(TflControl.MULTINOMIAL)) continue;
            if (Islands.measures(op) || (op.is(TflArray.TOPK_V2) && !Types.isFloat(value))) continue;
            if (op.is(TflControl.WHILE) || op.is(TflControl.IF)) {
                Carrier.writesOf(op, value.index()).forEach(write -> open.push(write.value()));
                if (op.is(TflControl.IF)) open.push(op.operand(0));
            } else if (carriers.containsKey(value)) {
                carriers.get(value).writes().forEach(write -> open.push(write.value()));
            } else {
                deciding.add(op);
                open.addAll(op.operands());
            }
        }
    }
}
