package dev.tenon.stablehlo.quant;

import dev.tenon.ir.Block;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Region;
import dev.tenon.ir.Value;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.math.Elementwise;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloLinear;
import dev.tenon.stablehlo.types.QuantTypes;
import java.util.List;

/** What the specification asks of quantized types. Shape rules leave this out, since they never infer a scale. */
public final class QuantConstraints {
    private QuantConstraints() {}

    /** For an op whose shape rule holds. Throws {@link InvalidOpException}. */
    public static void check(Operation op) {
        op.results().forEach(QuantConstraints::requireFit);
        for (Region region : op.regions())
            for (Block block : region.blocks()) block.arguments().forEach(QuantConstraints::requireFit);
        if (!QuantTypes.areOn(op)) return;
        if (op.is(HloLinear.DOT_GENERAL) || op.is(HloLinear.CONVOLUTION) || op.is(HloLinear.DYNAMIC_CONV)) {
            checkProduct(op);
        } else if (op.is(HloArray.RESHAPE) || op.is(HloArray.DYNAMIC_RESHAPE)) {
            checkReshape(op.operand(0), op.result());
        } else if (op.def().semantics() instanceof Elementwise each) {
            ElementType inferred = each.resultElement(Inference.of(op)),
                    declared = op.result().element();
            require(
                    (inferred instanceof QuantizedType a && declared instanceof QuantizedType b)
                            ? a.expressed() == b.expressed()
                            : inferred.equals(declared),
                    "the result has elements of " + inferred + ", but is declared with " + declared);
        }
    }

    private static void checkProduct(Operation op) {
        QuantizedType left = QuantTypes.of(op.operand(0)), right = QuantTypes.of(op.operand(1));
        if (right == null || (left == null) != (QuantTypes.of(op.result()) == null))
            throw new InvalidOpException("either the right operand alone must be quantized, or both and the result");
        for (Value value : List.of(op.operand(0), op.result())) {
            ElementType real = value.element() instanceof QuantizedType type ? type.expressed() : value.element();
            require(real == right.expressed(), "the right operand stands for " + right.expressed() + ", not " + real);
        }
        if (QuantTypes.isPerTensor(right)) return;
        if (op.is(HloLinear.DOT_GENERAL)) {
            require(
                    !op.get(HloAttrs.DOT_AXES).rhsContracted().contains(right.axis()),
                    "the right operand's scales cannot run along an axis that is contracted");
        } else {
            require(
                    right.axis() == op.get(HloAttrs.CONV_AXES).kernel().batch(),
                    "the kernel's scales must run along its output features");
        }
    }

    private static void checkReshape(Value from, Value to) {
        QuantizedType before = QuantTypes.of(from), after = QuantTypes.of(to);
        if (before == null || after == null) throw new InvalidOpException("both sides must be quantized, or neither");
        if (QuantTypes.isPerTensor(before) && QuantTypes.isPerTensor(after)) return;
        require(QuantTypes.isPerTensor(before) == QuantTypes.isPerTensor(after), "only one side has scales per axis");
        if (!from.shape().isStatic() || !to.shape().isStatic()) return;
        require(
                from.shape().slice(0, before.axis()).size()
                                == to.shape().slice(0, after.axis()).size()
                        && before.scales().size() == after.scales().size(),
                "each element must keep its scale");
    }

    private static void requireFit(Value value) {
        QuantizedType type = QuantTypes.of(value);
        if (type != null) QuantTypes.requireFit(type, value.shape());
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) throw new InvalidOpException(otherwise);
    }
}
