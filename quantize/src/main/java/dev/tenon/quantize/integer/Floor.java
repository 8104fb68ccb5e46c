package dev.tenon.quantize.integer;

import dev.tenon.ir.DType;
import java.util.Collections;
import java.util.List;

/**
 * A kernel rescales by the ratio of its operands' steps to its result's. Beyond some ratio it overflows or aborts, or
 * XNNPACK rejects the model. A result that fine would hold only its operands' rounding, so nothing is lost by giving it
 * a coarser step.
 */
enum Floor {
    NONE,
    /** By the coarsest operand. */
    OPERAND,
    /** By the product of both operands. */
    PRODUCT,
    /** By the square of the coarsest operand. */
    SQUARE,
    /** By the first operand, and by its product with the second. */
    SLOPE;

    /** The least step of the result, given the steps of the operands. */
    double of(List<Double> steps, DType storage) {
        if (this == NONE) return 0;
        double coarsest = Collections.max(steps);
        double product = steps.getFirst() * steps.getLast();
        boolean wide = storage == DType.I16;
        // A product of 16-bit values fills 30 bits, and so cannot be shifted up.
        if (this == PRODUCT) return wide ? product : product / 64;
        if (this == SQUARE) return coarsest * coarsest / 2048;
        if (this == SLOPE) return Math.max(steps.getFirst(), product) / 64;
        return coarsest / (wide ? 4096 : 120);
    }
}
