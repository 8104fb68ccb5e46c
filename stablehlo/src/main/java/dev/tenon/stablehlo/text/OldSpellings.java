package dev.tenon.stablehlo.text;

import static dev.tenon.stablehlo.attr.HloAttrs.*;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.text.Lexer;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.ops.HloControl;
import java.util.List;

/** What older front ends wrote, and their users still have in files. */
final class OldSpellings {
    private static final List<Attr<?>> ARRAYS = List.of(
            BASE_DILATIONS,
            BROADCAST_DIMENSIONS,
            BROADCAST_SIZES,
            DIMENSIONS,
            EDGE_PADDING_HIGH,
            EDGE_PADDING_LOW,
            FFT_LENGTH,
            INTERIOR_PADDING,
            LHS_DILATION,
            LIMIT_INDICES,
            PERMUTATION,
            RHS_DILATION,
            SLICE_SIZES,
            START_INDICES,
            STRIDES,
            WINDOW_DILATIONS,
            WINDOW_DIMENSIONS,
            WINDOW_REVERSAL,
            WINDOW_STRIDES,
            Attr.axes("known_expanding_dimensions"),
            Attr.axes("known_nonexpanding_dimensions"));

    private OldSpellings() {}

    /** StableHLO began as a copy of MHLO, and the ops that both have mean the same. */
    static String rename(String name) {
        if (!name.startsWith("mhlo.")) return name;
        return Hlo.STABLEHLO.find("stable" + name.substring(1)) == null ? name : "stable" + name.substring(1);
    }

    /** Lists of sizes and axes were tensors, where today's MLIR takes only arrays. */
    static void upgrade(Operation op) {
        // The attributes of a custom call are its target's business.
        if (!Hlo.owns(op.def()) || op.is(HloControl.CUSTOM_CALL)) return;
        for (Attr<?> attr : ARRAYS) {
            if (!(op.attributes().find(attr.name()) instanceof Tensor old)) continue;
            DType type = attr == WINDOW_REVERSAL ? DType.BOOL : DType.I64;
            if (old.rank() > 1 || old.size() > Lexer.MAX_DEPTH || old.type().element() != type) continue;
            op.setAttributes(op.attributes().with(attr.name(), Attribute.DenseArray.of(type, old.longs())));
        }
    }
}
