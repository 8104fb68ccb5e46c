package dev.tenon.lowering.math;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import java.util.List;

/** Computes in a wider type what a kernel lacks a narrow one for. Casting back wraps and rounds as TensorFlow does. */
final class WiderTypes {
    private WiderTypes() {}

    /** For ops whose own lowering has declined, and whose operands of the computed type are all data. */
    static Rule forAllOperands(List<OpDef> ops) {
        return Rule.of("widen-element-wise", ops, m -> widen(m, m.root().operandCount()));
    }

    /** For ops whose other operands are axes or ids. */
    static Rule forFirstOperand(List<OpDef> ops) {
        return Rule.of("widen-reduction", ops, m -> widen(m, 1));
    }

    private static Outcome widen(Match m, int dataOperands) {
        if (!(m.operand(dataOperands - 1).element() instanceof DType narrow)) return m.decline("");
        DType wide = wider(narrow);
        if (wide == narrow) return m.decline("");
        Draft draft = m.edit(m.root());
        for (int i = 0; i < dataOperands; i++) {
            if (m.operand(i).element() == narrow)
                draft.setOperand(i, Term.of(m, i).as(wide).value());
        }
        DType result = m.result().dtype();
        return m.replaceWith(
                new Term(m, draft.element(result == narrow ? wide : result).value())
                        .as(result)
                        .value());
    }

    private static DType wider(DType type) {
        return switch (type) {
            case I8, I16, U8, U16 -> DType.I32;
            case U32 -> DType.I64;
            case F16, BF16 -> DType.F32;
            default -> type;
        };
    }
}
