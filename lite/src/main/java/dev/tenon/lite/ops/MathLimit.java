package dev.tenon.lite.ops;

import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Operation;
import dev.tenon.kernels.FakeQuant;
import org.jspecify.annotations.Nullable;

/** What single kernels of {@link TflMath} demand beyond their operands' types. */
enum MathLimit implements TflOp.Limit {
    SEVERAL_OPERANDS,
    INDEX_RESULT,
    CAST_TYPES,
    /** The kernel fails, and only when it runs, on ids that skip a segment. */
    CONSECUTIVE_IDS,
    FULL_RANGE;

    @Override
    public @Nullable String refusal(Operation op) {
        return switch (this) {
            case SEVERAL_OPERANDS -> op.operandCount() > 1 ? null : "which needs two operands or more";
            case INDEX_RESULT ->
                op.result().element() == DType.I32 || op.result().element() == DType.I64
                        ? null
                        : "whose result cannot be " + op.result().element();
            case CAST_TYPES ->
                castVersion(op) != Integer.MAX_VALUE
                        ? null
                        : "which cannot turn " + op.operand(0).element() + " into "
                                + op.result().element();
            case CONSECUTIVE_IDS ->
                areConsecutive(op.operand(1).constantInts()) ? null : "whose ids must be constant and skip no segment";
            case FULL_RANGE -> op.get(FakeQuant.NARROW_RANGE) ? "which cannot have a narrow range" : null;
        };
    }

    /** {@link Integer#MAX_VALUE} if no version converts between the two types. */
    static int castVersion(Operation op) {
        return Math.max(
                castVersion(op.operand(0).element()), castVersion(op.result().element()));
    }

    private static int castVersion(ElementType element) {
        if (!(element instanceof DType type)) return Integer.MAX_VALUE;
        return switch (type) {
            case BOOL, U8, I16, I32, I64, F32, C64 -> 1;
            case U32 -> 2;
            case I8 -> 3;
            case U16 -> 4;
            case F16, F64 -> 5;
            case BF16 -> 7;
            case U64, C128, STRING -> Integer.MAX_VALUE;
        };
    }

    private static boolean areConsecutive(long @Nullable [] ids) {
        if (ids == null || ids.length == 0 || ids[0] != 0) return false;
        for (int i = 1; i < ids.length; i++) if (ids[i] != ids[i - 1] && ids[i] != ids[i - 1] + 1) return false;
        return true;
    }
}
