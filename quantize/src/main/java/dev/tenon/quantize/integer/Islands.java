package dev.tenon.quantize.integer;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.quantize.plan.Settings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds integer ops that are better left in float: they would round what float ops hand on, and save nothing. */
final class Islands {
    private final Placement placement;
    private final Settings settings;
    /** As they would be if no island were given up. */
    private final Carriers carriers;

    private final Set<Operation> seen = new HashSet<>();

    /** Integer ops that are connected by their activations, and what lies around them. */
    private static final class Island {
        final List<Operation> ops = new ArrayList<>();
        /** The tensors that are integer only because the island is. */
        final Set<Value> spared = new HashSet<>();

        boolean bordersFloatOp;
        boolean computes;
        boolean needed;
    }

    private Islands(Placement placement, Carriers carriers, Settings settings) {
        this.carriers = carriers;
        this.placement = placement;
        this.settings = settings;
    }

    static List<Operation> needless(Placement placement, Carriers carriers, Settings settings) {
        Islands islands = new Islands(placement, carriers, settings);
        List<Operation> needless = new ArrayList<>();
        for (Operation op : placement.storages().keySet()) {
            if (!islands.seen.add(op)) continue;
            Island island = islands.around(op);
            if (!island.needed && island.bordersFloatOp && (!island.computes || island.spared.isEmpty()))
                needless.addAll(island.ops);
        }
        return needless;
    }

    /** Whether the op reads only the shape of its operand. */
    static boolean measures(Operation op) {
        Scheme scheme = Schemes.find(op);
        return scheme != null && scheme.kind() == Scheme.Kind.MEASURING;
    }

    private Island around(Operation first) {
        Island island = new Island();
        island.ops.add(first);
        for (int i = 0; i < island.ops.size(); i++) {
            Operation op = island.ops.get(i);
            Scheme scheme = Schemes.get(op);
            island.needed |= scheme.kind() == Scheme.Kind.WEIGHTED || scheme.kind() == Scheme.Kind.RECURRENT;
            island.computes |= scheme.kind() != Scheme.Kind.MOVING;
            for (int position : scheme.activations(op)) visitOperand(island, op.operand(position));
            for (Value result : op.results()) if (Types.isFloat(result)) visitResult(island, result);
        }
        return island;
    }

    private void visitOperand(Island island, Value operand) {
        Constant constant = Constant.of(operand);
        Operation producer = operand.producer();
        if (constant != null) {
            island.spared.add(operand);
            island.needed |= !constant.stored().isSmall();
        } else if (producer != null) {
            if (carriers.storageOf(operand) == null) visitNeighbour(island, producer);
        } else {
            island.needed |= settings.inputType() != DType.F32;
        }
    }

    private void visitResult(Island island, Value result) {
        boolean staysInteger = true;
        for (Use use : result.uses()) {
            Operation user = use.user();
            if (measures(user) || carriers.behind(use) != null) continue;
            if (user.is(Builtin.RETURN)) island.needed |= settings.outputType() != DType.F32;
            else visitNeighbour(island, user);
            staysInteger &= placement.storageOf(user) != null;
        }
        if (staysInteger) island.spared.add(result);
    }

    private void visitNeighbour(Island island, Operation op) {
        if (placement.storageOf(op) == null) island.bordersFloatOp = true;
        else if (seen.add(op)) island.ops.add(op);
    }
}
