package dev.tenon.lowering.quant;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.MergeCommonOps;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.ir.rewrite.RulePass;
import dev.tenon.lite.fuse.Fusions;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.stablehlo.types.QuantTypes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes integer builtins of the float ones that stand between a {@code dequantize} and a {@code quantize}. */
final class IntegerBuiltins implements RulePass {
    @Override
    public String name() {
        return "tfl-fuse-quantized";
    }

    @Override
    public List<Rule> rules() {
        return Rule.all(FloatForms.RULES, IntegerMoves.RULES, IntegerArithmetic.RULES);
    }

    @Override
    public void run(IrModule module, PassContext context) {
        if (module.walk().stream().noneMatch(QuantTypes::areOn)) return;
        new Rewrite(name(), Tfl.CONST, Rule.all(FloatForms.RULES, Fusions.MOVING)).run(module, context);
        new MergeCommonOps().run(module, context);
        List<Rule> rules = Rule.all(IntegerMoves.RULES, IntegerArithmetic.RULES, List.of(Fusions.MERGE_RESHAPES));
        Map<Operation, List<String>> declined = new Rewrite(name(), Tfl.CONST, rules).apply(module, context);
        for (Operation op : module.walk()) {
            Operation layer = op.is(TflQuantization.QUANTIZE) ? op.operand(0).producer() : null;
            if (layer != null && Linear.OPS.contains(layer.def()) && declined.containsKey(op))
                context.warn(layer.describe() + " computes in float: " + String.join("; ", declined.get(op)));
        }
        new MergeCommonOps().run(module, context);
    }

    /** What a float value is dequantized from, if it is. */
    static @Nullable Value source(Value reals) {
        Operation widening = reals.producer(TflQuantization.DEQUANTIZE);
        return widening == null || QuantTypes.of(widening.operand(0)) == null ? null : widening.operand(0);
    }

    /** The quantized constant that a float value is dequantized from, if it is. */
    static @Nullable Tensor weights(Value reals) {
        Value source = source(reals);
        return source == null ? null : source.constant();
    }
}
