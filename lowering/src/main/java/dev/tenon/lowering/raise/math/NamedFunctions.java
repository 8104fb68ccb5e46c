package dev.tenon.lowering.raise.math;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.Bytes;
import dev.tenon.ir.DType;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.List;
import java.util.Map;

/** Composites whose names say for certain which function of each element they are. */
final class NamedFunctions {
    static final Rule RULE = Rule.of("raise-function-composite", HloControl.COMPOSITE, NamedFunctions::raise);

    private NamedFunctions() {}

    private static Outcome raise(Match m) {
        // Sizes that are unknown on export come first, as scalars.
        List<Value> operands = m.root().operands();
        operands.removeIf(
                x -> x.type() instanceof TensorType type && type.dtype().isInteger() && x.rank() == 0);
        if (operands.size() != 1 || m.root().resultCount() != 1) return m.decline("");
        Value x = operands.getFirst();
        if (x.element() != DType.F32) return m.decline("");
        Map<String, Attribute> attributes = m.root().has(HloAttrs.COMPOSITE_ATTRIBUTES)
                ? m.get(HloAttrs.COMPOSITE_ATTRIBUTES).entries()
                : Map.of();
        Attribute approximate = attributes.get(TflMath.APPROXIMATE.name());
        return switch (m.get(HloAttrs.NAME)) {
            case "aten.hardswish.default" -> m.replaceWith(m.op(TflMath.HARD_SWISH, x));
            case "chlo.erf" -> m.replaceWith(m.op(TfMath.ERF, x));
            case "chlo.erfc" -> m.replaceWith(m.op(TfMath.ERFC, x));
            case "tfl.gelu", "aten.gelu.default" -> {
                boolean tanh = new Attribute.Bool(true).equals(approximate)
                        || Bytes.of("tanh").equals(approximate);
                boolean erf = new Attribute.Bool(false).equals(approximate)
                        || Bytes.of("none").equals(approximate);
                m.require(tanh || erf, "it does not say which GELU it is");
                yield m.replaceWith(m.op(TflMath.GELU, x).set(TflMath.APPROXIMATE, tanh));
            }
            default -> m.decline("");
        };
    }
}
