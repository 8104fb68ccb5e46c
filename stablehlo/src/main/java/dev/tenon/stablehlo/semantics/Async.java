package dev.tenon.stablehlo.semantics;

import dev.tenon.ir.Block;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Semantics;
import dev.tenon.stablehlo.types.HloTypes;
import java.util.List;
import java.util.Set;

/** The two ends of one op that runs beside the others. */
public enum Async implements Semantics {
    START,
    DONE;

    private static final Set<String> DEFERRABLE = Set.of(
            "all_gather",
            "all_reduce",
            "all_to_all",
            "collective_broadcast",
            "collective_permute",
            "reduce_scatter",
            "slice",
            "dynamic_slice",
            "dynamic_update_slice");

    @Override
    public void infer(Inference op) {
        if (this == START) verifyStart(op);
        else Operands.requireFit("the operands are", Operands.types(op), List.of(HloTypes.future(op.declared())));
        op.declared().forEach(op::result);
    }

    private static void verifyStart(Inference op) {
        op.require(op.regionCount() == 1, "there must be one region");
        Block body = op.body(0);
        List<Operation> ops = body.ops();
        op.require(
                ops.size() == 2 && DEFERRABLE.contains(ops.getFirst().def().shortName()),
                "the region must hold one collective or slice, and nothing else");
        Operands.requireFit("the region takes", Operation.typesOf(body.arguments()), Operands.types(op));
        Operands.requireFit("the results are", op.declared(), List.of(HloTypes.future(Operands.given(body))));
    }
}
