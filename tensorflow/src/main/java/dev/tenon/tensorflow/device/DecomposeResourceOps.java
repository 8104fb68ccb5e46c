package dev.tenon.tensorflow.device;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builder;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.tensorflow.analysis.Handles;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfDevice;
import dev.tenon.tensorflow.ops.TfState;
import dev.tenon.tensorflow.ops.VariableUpdate;
import dev.tenon.tensorflow.pass.ExpandVariableOps;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Reduces the ops that update or index a resource variable to reads and assignments of its whole value. */
record DecomposeResourceOps(boolean onlyInClusters) implements Pass {
    @Override
    public String name() {
        return "tf-device-decompose-resource-ops" + (onlyInClusters ? "-in-cluster" : "");
    }

    @Override
    public void run(IrModule module, PassContext context) {
        List<Operation> ops = onlyInClusters ? inClusters(module) : module.walk();
        ops.removeIf(op -> !isComposite(op));
        ops.forEach(DecomposeResourceOps::decompose);
    }

    private static List<Operation> inClusters(IrModule module) {
        List<Operation> roots = module.walk();
        roots.removeIf(op -> !op.is(TfDevice.CLUSTER));
        roots.addAll(CallGraph.reachedFrom(roots, module));
        Set<Operation> ops = new LinkedHashSet<>();
        for (Operation root : roots) ops.addAll(root.walk());
        return new ArrayList<>(ops);
    }

    private static boolean isComposite(Operation op) {
        if (op.operandCount() == 0 || !Handles.isResource(op.operand(0))) return false;
        if (op.is(TfState.VARIABLE_SHAPE)) return op.resultCount() == 1 && Variable.content(op.operand(0)) != null;
        return op.def() instanceof VariableUpdate
                || op.is(TfState.RESOURCE_GATHER)
                || op.is(TfState.RESOURCE_GATHER_ND)
                || Optimizers.handles(op);
    }

    private static void decompose(Operation op) {
        Block block = op.block();
        Operation previous = op.previous(), end = op.next();
        Map<String, Attribute> inherited = Placement.inherited(op).toMap();
        try {
            replace(op);
            Operation made = previous == null ? block.first() : previous.next();
            for (; made != null && made != end; made = made.next()) {
                Map<String, Attribute> all = made.attributes().toMap();
                all.putAll(inherited);
                made.setAttributes(Attributes.of(all));
                Inference.of(made).refine(made);
            }
        } catch (InvalidOpException e) {
            throw e.at(op);
        }
    }

    private static void replace(Operation op) {
        Builder b = new Builder(Tf.CONST, op);
        if (op.is(TfState.VARIABLE_SHAPE)) {
            Value value = Variable.read(b, op.operand(0), Objects.requireNonNull(Variable.content(op.operand(0))));
            op.replaceWith(
                    b.op(TfArray.SHAPE, value).type(op.result().type()).build().results());
        } else if (Optimizers.handles(op)) {
            Optimizers.decompose(op);
        } else {
            // The pure op that takes the other attributes has none of these.
            op.setAttributes(op.attributes()
                    .without("use_locking")
                    .without("validate_indices")
                    .without("dtype"));
            ExpandVariableOps.expand(op);
        }
    }
}
