package dev.tenon.lowering;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflArray;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives each output that had a tensor of its own one again, where rewrites have made it the same value as an input or
 * as another output. A tensor has only one name.
 */
record DistinctOutputs(IrModule original) implements Pass {
    @Override
    public String name() {
        return "tfl-distinct-outputs";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        List<Func> before = original.functions();
        List<Func> after = module.functions();
        for (int i = 0; i < after.size(); i++) separate(before.get(i), after.get(i));
    }

    private static void separate(Func before, Func after) {
        Map<Value, Value> successors = new HashMap<>();
        for (Value argument : before.arguments())
            successors.put(argument, after.arguments().get(argument.index()));
        Set<Value> taken = new HashSet<>(after.arguments());
        Operation end = after.body().terminator();
        List<Value> results = before.results();
        for (int i = 0; i < results.size(); i++) {
            Value now = end.operand(i);
            end.setOperand(
                    i,
                    successors.computeIfAbsent(
                            results.get(i), _ -> now.constant() != null || taken.add(now) ? now : copy(now, end)));
        }
    }

    private static Value copy(Value value, Operation before) {
        Builder builder = new Builder(Tfl.CONST, before);
        Value shape = builder.op(TflArray.SHAPE, value).element(DType.I32).value();
        return builder.op(TflArray.RESHAPE, value, shape)
                .type(value.type())
                .build()
                .result();
    }
}
