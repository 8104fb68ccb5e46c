package dev.tenon.tensorflow.pass;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Func;
import dev.tenon.ir.HandleType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.pass.Inliner;
import dev.tenon.ir.pass.MergeCommonOps;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.pass.RemoveDeadSymbols;
import dev.tenon.ir.pass.Symbols;
import dev.tenon.ir.registry.Action;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.tensorflow.executor.ExecutorToFunctional;
import dev.tenon.tensorflow.io.Resources;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfCalls;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfState;
import dev.tenon.tensorflow.ops.TfTables;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Prunes, freezes and folds a model that goes back to TensorFlow. Unlike the way to .tflite, it leaves alone all
 * that TensorFlow runs well as it is: lists, tables, checks, updates of variables, and calls that compile or batch.
 */
public final class ServingPasses {
    /** The ops that only matter to gradients, or to the order that an executor graph had. */
    private static final Set<String> IDLE = Set.of(
            "tf.Identity",
            "tf.IdentityN",
            "tf.RefIdentity",
            "tf.Snapshot",
            "tf.StopGradient",
            "tf.PreventGradient",
            "tf.PlaceholderWithDefault",
            "tf.DisableCopyOnRead",
            "tf.NoOp");

    public static final Attr<Boolean> MUST_COMPILE =
            Attr.bool("_XlaMustCompile").orElse(false);
    private static final Set<String> KEPT_INTERNALS = Set.of(MUST_COMPILE.name(), "_kernel");

    private ServingPasses() {}

    /** Leaves control flow as region ops. The variables that are left keep their global tensors. */
    public static Pipeline pipeline() {
        return Pipeline.of(
                new ExecutorToFunctional(),
                new RemoveDeadSymbols(),
                new RaiseDataflow(),
                new ControlFlowToRegions(),
                new Action("tf-inline-plain-calls", ServingPasses::inline),
                new RemoveDeadSymbols(),
                new Action("tf-drop-identities", (module, _) -> tidy(module)),
                ExpandVariableOps.ofReferences(),
                new Action("tf-freeze-unwritten-variables", ServingPasses::freeze),
                new Rewrite("tf-fold", Tf.CONST, BranchRules.RULES),
                new Action("tf-drop-passed-checks", (module, _) -> dropPassedChecks(module)),
                new Action("tf-hoist-shared-values", (module, _) -> hoist(module)),
                new MergeCommonOps(),
                new RemoveDeadSymbols(),
                new Action("tf-check-resources", (module, _) -> requireContents(module)));
    }

    /** A call that XLA compiles may use ops and layouts that have no other kernel, so it stays. */
    private static void inline(IrModule module, PassContext context) {
        for (Operation op : module.walk()) {
            if (TfCalls.PLAIN.get(op.def()) != TfControl.F || op.get(MUST_COMPILE)) continue;
            redefine(op, Builtin.CALL, Attributes.EMPTY.with(Builtin.CALLEE, op.get(TfControl.F)));
        }
        Set<String> kept = new HashSet<>();
        for (Operation op : module.walk())
            if (!op.is(Builtin.CALL) && op.regions().isEmpty()) kept.addAll(Symbols.usedIn(op));
        // The inliner starts from public functions.
        List<Func> callees = module.functions().stream()
                .filter(each -> !each.isPublic() && kept.contains(each.name()))
                .toList();
        for (Func callee : callees) callee.op().set(Func.VISIBILITY, "public");
        new Inliner(Map.of(Builtin.CALL, Builtin.CALLEE)).run(module, context);
        callees.forEach(Func::makePrivate);
    }

    private static void tidy(IrModule module) {
        for (Operation op : module.walk()) {
            if (op.is(Builtin.FUNC)) continue;
            if (op.get(Resources.WAS_ANONYMOUS)) {
                // Calls that run at the same time must not share it.
                TensorType content =
                        new TensorType(op.get(Attr.type("dtype", ElementType.class)), op.get(TfControl.SHAPE));
                op.result().setType(TensorType.of(HandleType.RESOURCE.holding(content)));
                redefine(op, TfState.LOCAL_VARIABLE, Attributes.EMPTY);
                continue;
            }
            Map<String, Attribute> attributes = op.attributes().toMap();
            if (attributes.containsKey("_tpu_replicate") || attributes.containsKey("_replication_info")) {
                throw new Diagnostic(
                        "unsupported-op",
                        "a model for TPUs cannot be written back to TensorFlow",
                        List.of(new Diagnostic.Detail(
                                op.describe(), "it is replicated", "convert the model's graph for CPUs")));
            }
            if (attributes
                    .keySet()
                    .removeIf(key -> key.equals("device") || (key.startsWith("_") && !KEPT_INTERNALS.contains(key))))
                op.setAttributes(Attributes.of(attributes));
            // Builders may join one part, and TensorFlow wants two.
            if (IDLE.contains(op.name()) || (op.is(TfArray.CONCAT_V2) && op.operandCount() == 2)) {
                if (op.resultCount() > op.operandCount()) throw Diagnostic.invalid(op, "an operand is missing");
                op.replaceWith(op.operands());
            } else if (op.name().startsWith("tf.CheckNumerics")) {
                // It must run even if nothing reads its result.
                redefine(op, new OpDef(op.name(), "", op.def().semantics()), op.attributes());
            }
        }
    }

    private static void redefine(Operation op, OpDef def, Attributes attributes) {
        Operation twin = new Operation(def, op.location(), op.operands(), Operation.typesOf(op.results()), attributes);
        op.replaceWith(op.block().insert(twin, op).results());
    }

    private static void freeze(IrModule module, PassContext context) {
        do new SettleControlFlow().run(module, context);
        while (PlainReads.in(module));
        // All handles of a variable become one node, so each must state what holds for all.
        for (Operation op : module.walk()) {
            if (op.is(TfState.VAR_HANDLE_OP)
                    && op.result().element() instanceof HandleType handle
                    && handle.contents().size() == 1)
                op.set(TfControl.SHAPE, handle.contents().getFirst().shape());
        }
    }

    private static void dropPassedChecks(IrModule module) {
        for (Operation op : module.walk()) {
            Tensor condition = op.is(TfControl.ASSERT) ? op.operand(0).constant() : null;
            if (condition != null && condition.size() == 1 && condition.isAll(1)) op.erase();
            else if (op.is(TfControl.ENSURE_SHAPE)
                    && op.operand(0).type().equals(op.result().type())) op.replaceWith(op.operands());
        }
        RemoveDeadValues.in(module);
    }

    /** A weight or a handle that stayed in a region would end up in a function, where the others cannot share it. */
    private static void hoist(IrModule module) {
        for (Func function : module.functions()) {
            for (Operation op : function.op().walk()) {
                if (op.operandCount() > 0 || op.resultCount() != 1 || op.block() == function.body()) continue;
                Tensor constant = op.result().constant();
                if (constant != null
                        ? !constant.isSmall()
                        : op.has(TfState.SHARED_NAME) && !Resources.isPrivate(op.get(TfState.SHARED_NAME)))
                    function.body().insert(op, function.body().first());
            }
        }
    }

    /** A graph that stands alone does not say what fills its variables and tables. */
    private static void requireContents(IrModule module) {
        if (Variables.of(module).stream().anyMatch(variable -> variable.saved == null)) {
            IrModule expanded = module.copy();
            for (Operation op : expanded.walk()) ExpandVariableOps.expand(op);
            InitializeVariables.requireValues(Variables.of(expanded), expanded);
        }
        for (List<Operation> users : FreezeTables.usersByTable(module)) {
            if (users.isEmpty() || !users.stream().allMatch(op -> TfTables.FINDS.contains(op.def()))) continue;
            throw new Diagnostic(
                    "uninitialized-variable",
                    "the model reads a table that it has no contents for",
                    List.of(new Diagnostic.Detail(
                            users.getFirst().describe(),
                            "nothing that runs fills the table",
                            "convert a SavedModel whose init op fills it")));
        }
    }
}
