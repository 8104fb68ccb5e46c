package dev.tenon.lowering.quant;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.DType;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.stablehlo.quant.SymmetricWeights;
import dev.tenon.stablehlo.types.QuantTypes;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stores float weights as int8 with one scale, and widens them in a function of their own. */
public final class TfWeights implements Pass {
    private static final List<OpDef> MOVES = List.of(
            Tf.IDENTITY,
            TfMath.CAST,
            TfArray.RESHAPE,
            TfArray.EXPAND_DIMS,
            TfArray.SQUEEZE,
            TfArray.TRANSPOSE,
            TfArray.CONCAT_V2,
            TfArray.SLICE,
            TfArray.STRIDED_SLICE);

    private final long leastSize;

    public TfWeights(long leastSize) {
        this.leastSize = leastSize;
    }

    @Override
    public String name() {
        return "quant-quantize-weights";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        Map<String, Operation> symbols = module.symbols();
        Set<Value> weights = weightsIn(module, symbols);
        StringBuilder name = new StringBuilder("composite_dequantize_uniform");
        for (Operation op : module.walk().reversed()) {
            if (!op.is(Tf.CONST) || op.result().element() != DType.F32 || !weights.contains(op.result())) continue;
            Tensor floats = op.get(OpDef.VALUE);
            Tensor steps = floats.size() < Math.max(leastSize, 1)
                    ? null
                    : SymmetricWeights.of(floats, QuantizedType.PER_TENSOR);
            if (steps == null) continue;
            while (symbols.containsKey(name.toString())) name.append('_');
            Func widen = widening(
                    module, name.toString(), (QuantizedType) steps.type().element());
            symbols.put(widen.name(), widen.op());
            Builder b = new Builder(Tf.CONST, op);
            // Without it, TensorFlow would fold the weights back into floats.
            Value held =
                    b.op(Tf.IDENTITY, QuantTypes.as(DType.I8, steps)).build().result();
            op.replaceWith(
                    TfSpots.call(b, widen.name(), List.of(held), floats.type()).results());
        }
    }

    /** The values that reach an op as its weights, found by going back from those ops. */
    private static Set<Value> weightsIn(IrModule module, Map<String, Operation> symbols) {
        Map<Value, List<Value>> sources = new HashMap<>();
        Deque<Value> pending = new ArrayDeque<>();
        for (Operation op : module.walk()) {
            pending.addAll(TfSpots.weightsOf(op));
            if (MOVES.contains(op.def())) sources.put(op.result(), op.operands());
            Block entered = entered(op, symbols);
            for (int i = 0;
                    entered != null
                            && i
                                    < Math.min(
                                            op.operandCount(),
                                            entered.arguments().size());
                    i++)
                sources.computeIfAbsent(entered.argument(i), _ -> new ArrayList<>())
                        .add(op.operand(i));
        }
        Set<Value> weights = new HashSet<>();
        while (!pending.isEmpty()) {
            Value value = pending.pop();
            if (weights.add(value)) pending.addAll(sources.getOrDefault(value, List.of()));
        }
        return weights;
    }

    /** The block whose arguments are the operands of a call or a loop. */
    private static @Nullable Block entered(Operation op, Map<String, Operation> symbols) {
        if (op.is(TfControl.WHILE_REGION)) return op.body(1);
        for (Attr<String> callee : List.of(Builtin.CALLEE, TfControl.F, TfControl.BODY)) {
            if (op.attributes().find(callee.name()) instanceof Attribute.Symbol(String name)) {
                Operation function = symbols.get(name);
                return function != null && new Func(function).hasBody() ? function.body(0) : null;
            }
        }
        return null;
    }

    private static Func widening(IrModule module, String name, QuantizedType type) {
        Func function = module.addFunction(name);
        function.makePrivate();
        Builder b = new Builder(Tf.CONST, function.body(), Location.UNKNOWN);
        Value floats = b.op(TfMath.CAST, function.body().addArgument(TensorType.unranked(DType.I8)))
                .element(DType.F32)
                .value();
        b.op(Builtin.RETURN, b.call(TfMath.MUL, floats, Tensor.scalar(DType.F32, QuantTypes.scale(type))))
                .build();
        return function;
    }
}
