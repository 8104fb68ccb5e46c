package dev.tenon.tensorflow.ops;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.OpDef;
import java.util.HashMap;
import java.util.Map;

/** The ops that call one function with their operands, each with the attribute that names the function. */
public final class TfCalls {
    public static final Map<OpDef, Attr<String>> PLAIN = Map.ofEntries(
            Map.entry(Builtin.CALL, Builtin.CALLEE),
            Map.entry(TfControl.LEGACY_CALL, TfControl.F),
            Map.entry(TfControl.PARTITIONED_CALL, TfControl.F),
            Map.entry(TfControl.STATEFUL_PARTITIONED_CALL, TfControl.F));

    /** For where there is one caller, so that a batch is a plain call. */
    public static final Map<OpDef, Attr<String>> PLAIN_OR_BATCHED = plainAnd(TfControl.F, TfControl.BATCH_FUNCTION);

    private TfCalls() {}

    static Map<OpDef, Attr<String>> plainAnd(Attr<String> callee, OpDef... others) {
        Map<OpDef, Attr<String>> calls = new HashMap<>(PLAIN);
        for (OpDef def : others) calls.put(def, callee);
        return Map.copyOf(calls);
    }
}
