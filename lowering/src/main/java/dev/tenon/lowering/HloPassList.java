package dev.tenon.lowering;

import static dev.tenon.lowering.ConverterSteps.declare;
import static dev.tenon.lowering.ConverterSteps.declareLocal;
import static dev.tenon.lowering.ConverterSteps.pass;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.pass.MergeCommonOps;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.registry.Action;
import dev.tenon.ir.registry.PassDef;
import dev.tenon.ir.registry.PassOption;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.ir.rewrite.RulePass;
import dev.tenon.lowering.xla.XlaCallModules;
import dev.tenon.lowering.xla.XlaOps;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.pass.HloPasses;
import dev.tenon.stablehlo.pass.RestoreBroadcasts;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.pass.AdoptText;
import dev.tenon.tensorflow.pipeline.TfPasses;
import java.util.List;

/** The steps to, from and within StableHLO, by their own names and by TensorFlow's. */
public final class HloPassList {
    private static final String NO_EFFECT = "Accepted, and without effect.";

    public static final List<PassDef> ALL = List.of(
            PassDef.onModule(
                            "tf-stablehlo",
                            "Inlines and freezes a `tf` module, lowers it to StableHLO, and leaves the ops that have no lowering.",
                            _ -> Pipeline.of(
                                    new AdoptText(false),
                                    pass("executor-to-functional"),
                                    TfPasses.standard(pass("tf-uniform-ops-to-stablehlo")),
                                    lower(),
                                    new MergeCommonOps()))
                    .differs("Ops on tensors of unknown sizes stay. MatMul gives `dot_general`."),
            PassDef.onModule(
                            "xla-legalize-tf",
                            "Lowers `tf` ops to StableHLO, and leaves those that have no lowering.",
                            _ -> Pipeline.of(pass("tf-drop-no-ops"), lower()))
                    .with(
                            PassOption.flag("legalize-chlo", true, NO_EFFECT),
                            PassOption.flag("use-tf2xla-fallback", false, NO_EFFECT),
                            PassOption.flag("prefer-tf2xla", false, NO_EFFECT),
                            PassOption.text("device-type", "", NO_EFFECT))
                    .differs(
                            "It gives `stablehlo` and `chlo`, with static broadcasts. Ops on tensors of unknown sizes stay."),
            PassDef.onModule(
                            "tf-legalize-hlo",
                            "Raises StableHLO to `tf`, and leaves the ops that have no counterpart.",
                            _ -> raise())
                    .differs("It raises `scatter` too."),
            PassDef.onModule(
                            "tfl-legalize-hlo",
                            "Raises StableHLO to `tfl`, and leaves the ops that have no counterpart.",
                            _ -> Pipeline.of(raise(), ConverterPassList.legalize(true)))
                    .differs("It goes by way of `tf`, so an op that has no builtin may be left as `tf` ops."),
            PassDef.onModule(
                            "stablehlo-legalize-to-hlo",
                            "Changes nothing, since Tenon's passes for `mhlo` take `stablehlo`.",
                            _ -> Pipeline.of())
                    .differs("The ops stay `stablehlo`."),
            PassDef.onModule(
                    "hlo-legalize-to-stablehlo",
                    "Fails on an `mhlo` op that StableHLO does not have; the others are read as their twins.",
                    _ -> new Action("hlo-legalize-to-stablehlo", (module, _) -> requireNoMhlo(module))),
            declare("tf-require-static-inputs", "Fails on an input of strings or of unknown sizes."),
            declareLocal(
                    "tf-prepare-for-stablehlo",
                    "Infers shapes, folds constants, and expands `tf` ops into simpler ones."),
            declareLocal("tf-to-stablehlo", "Lowers `tf` ops to StableHLO, and fails if any is left."),
            declare("rename-entrypoint-to-main", "Names a module's one signature `main`."),
            declareLocal("stablehlo-drop-checks", "Drops the `check` ops by which a program tests itself."),
            PassDef.onAny(
                            "stablehlo-flatten-tuple",
                            "Passes the tensors of each tuple one by one, and drops tokens.",
                            _ -> HloPasses.flattenTuples())
                    .differs("It changes the functions' types too."),
            declareLocal("stablehlo-drop-annotations", "Drops shardings, layouts and barriers."),
            declare(
                            "stablehlo-refine-shapes",
                            "Infers shapes, folds constants, and makes dynamic ops static where it can.")
                    .differs("It does not follow calls; run `inline` first."),
            declareLocal(
                    "stablehlo-canonicalize-dynamism",
                    "The same, under the name that upstream has for its second half."),
            declareLocal(
                    "stablehlo-check-shape-assertions",
                    "Drops the shape assertions that refinement could not decide, with a warning."),
            declareLocal("stablehlo-name-ops", "Names each op that has no name for its kind."),
            declareLocal(
                    "stablehlo-widen-narrow-weights",
                    "Stores weights of types such as i4 in a type that can be computed with."),
            PassDef.onAny(
                    "stablehlo-restore-broadcasts",
                    "Stores a constant that repeats along some axes once, with a broadcast.",
                    _ -> new RestoreBroadcasts()),
            declareLocal(
                    "hlo-canonicalize", "Recognises idioms such as softmax while their parts are still StableHLO."),
            declareLocal("hlo-to-tf", "Raises StableHLO to `tf`, and fails if any op is left."),
            PassDef.onModule(
                    "stablehlo-to-tf-pipeline",
                    "All that `convert` does to StableHLO before it lowers `tf` ops.",
                    _ -> HloToTf.pipeline()),
            declare(
                    "tf-xla-call-module-deserialization",
                    "Moves the functions of each `XlaCallModule` into the outer module."),
            PassDef.onModule(
                    "tf-xla-call-module-serialization",
                    "Moves the functions that each `XlaCallModule` calls into the op, as a portable artifact.",
                    _ -> XlaCallModules.serialization()),
            declare(
                    "tf-xla-call-module-to-call",
                    "Turns the calls into deserialized modules, and out of them, into `func.call`."),
            PassDef.onAny(
                    "tf-xla-ops-to-stablehlo",
                    "Turns ops such as `tf.XlaDotV2` into the StableHLO ops that they are.",
                    _ -> XlaOps.toHlo()),
            declare("tf-embedded-stablehlo", "Inlines each `XlaCallModule`, and raises its ops to `tf`."));

    private HloPassList() {}

    private static Pipeline lower() {
        List<Rule> rules = RulePass.rulesOf(pass("tf-to-stablehlo"));
        return Pipeline.of(
                pass("tf-prepare-for-stablehlo"),
                new Rewrite(
                        "tf-to-stablehlo",
                        Hlo.CONSTANT,
                        rules,
                        op -> HloOnly.givesStrings(op) || BuiltinsOnly.hasUnknownShape(op)));
    }

    private static Pipeline raise() {
        return Pipeline.of(
                pass("hlo-canonicalize"),
                new Rewrite("hlo-to-tf", Tf.CONST, RulePass.rulesOf(pass("hlo-to-tf")), HloToTf::waitsForParent));
    }

    private static void requireNoMhlo(IrModule module) {
        for (Operation op : module.walk())
            if (op.name().startsWith("mhlo.")) throw Diagnostic.invalid(op, "StableHLO has no such op");
    }
}
