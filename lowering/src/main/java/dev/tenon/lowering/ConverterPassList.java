package dev.tenon.lowering;

import static dev.tenon.lowering.ConverterSteps.declare;
import static dev.tenon.lowering.ConverterSteps.declareLocal;
import static dev.tenon.lowering.ConverterSteps.pass;

import dev.tenon.ir.Operation;
import dev.tenon.ir.pass.MergeCommonOps;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.registry.Action;
import dev.tenon.ir.registry.PassDef;
import dev.tenon.ir.registry.PassOption;
import dev.tenon.ir.registry.PassSettings;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.ir.rewrite.RulePass;
import dev.tenon.lite.fuse.Fusions;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.pass.AdoptText;
import dev.tenon.tensorflow.pipeline.TfPasses;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The steps from {@code tf} to {@code tfl}, by their own names and by those of TensorFlow's converter. */
public final class ConverterPassList {
    private static final PassOption<Boolean> KEEP_ASSERTS =
            PassOption.flag("preserve-assert-op", false, "Keeps `tf.Assert`.");
    private static final PassOption<Boolean> FLEX =
            PassOption.flag("select-tf-ops", true, "Makes Flex operators of TensorFlow's standard ops.");
    private static final PassOption<Boolean> CUSTOM =
            PassOption.flag("allow-custom-ops", false, "Makes custom operators of any others.");
    private static final PassOption<Boolean> ADAPTORS =
            PassOption.flag("emit-quant-adaptor-ops", false, "Keeps the inputs and outputs float.");
    private static final PassOption<List<String>> PURE_CUSTOM = PassOption.list(
            "enable-no-side-effect", "The custom operators that may go if unused, as `CODE` or `CODE=true`.");
    private static final PassOption<List<String>> IO_TYPES = new PassOption<>(
            "test-io-types",
            "The type of the inputs, and that of the outputs.",
            List.of("float32", "float32"),
            "two of float32, int8 and uint8",
            true,
            ConverterPassList::twoTypes);

    public static final List<PassDef> ON_TF = List.of(
            declare(
                    "executor-to-functional",
                    "Replaces each executor graph by its ops, in an order that keeps its control edges."),
            declare(
                    "tf-raise-dataflow",
                    "Turns the Switch, Merge, Enter and Exit of TensorFlow 1 into branches and loops."),
            declare(
                    "tf-control-flow-to-regions",
                    "Turns If, Case and While into the region ops that the lowerings take."),
            declareLocal(
                    "tf-drop-no-ops",
                    "Drops the ops that hand their operands on, and those that only check or print them."),
            declare(
                    "tf-expand-variable-ops",
                    "Reduces every use of a variable to a read or an assignment of its whole value."),
            declare(
                    "tf-settle-control-flow",
                    "Makes constants of the saved variables that nothing writes, and takes the branches that they decide."),
            declare("tf-freeze-tables", "Gives each look-up the contents of its table as constants."),
            declare("tf-lists-to-tensors", "Replaces each list whose elements share a shape by one tensor."),
            declare(
                    "tf-stacks-to-variables",
                    "Replaces each stack of TensorFlow 1 by a variable with a row for each element."),
            declareLocal(
                    "tf-hoist-loop-invariant",
                    "Moves in front of a loop the pure ops that give the same in every iteration."),
            declare(
                    "tf-initialize-variables",
                    "Moves the saved values of the variables that are left into an initializer."),
            declareLocal(
                    "tf-canonicalize",
                    "Infers shapes, folds constants, recognises idioms such as GELU, and expands ops that have no builtin."),
            declare("fix-batch-size", "Makes each input's unknown first size 1."),
            PassDef.onModule(
                            "tf-standard-pipeline",
                            "Flattens executor graphs, makes regions of control flow, inlines calls, and freezes variables and tables.",
                            _ -> Pipeline.of(new AdoptText(true), pass("executor-to-functional"), TfPasses.standard()))
                    .differs("It is what `convert` runs: it also drops assertions, and makes tensors of lists."));

    public static final List<PassDef> TFLITE = List.of(
            PassDef.onModule(
                    "tf-to-tfl-pipeline",
                    "The whole conversion of `convert`, for the CPU.",
                    _ -> Pipeline.of(new AdoptText(false), TfToTflite.pipeline())),
            declareLocal("tf-to-tfl", "Lowers `tf` ops to `tfl`, and fails if any is left."),
            PassDef.onFunctions(
                            "tfl-legalize-tf",
                            "Lowers `tf` ops to `tfl`, and leaves those that no builtin takes.",
                            given -> legalize(given.get(KEEP_ASSERTS)))
                    .with(
                            KEEP_ASSERTS,
                            PassOption.flag(
                                    "run-tfl-runtime-verification", true, "Accepted; the check is always made."))
                    .differs(
                            "It has Tenon's lowerings, which may leave an op as simpler `tf` ops. It also infers shapes and folds constants."),
            PassDef.onFunctions(
                            "tfl-identify-dilated-conv",
                            "Makes one dilated convolution of a plain one between SpaceToBatchND and BatchToSpaceND.",
                            _ -> new Rewrite(
                                    "tfl-identify-dilated-conv",
                                    Tf.CONST,
                                    ConverterSteps.rules(Set.of("fuse-dilated-conv"))))
                    .differs("The padding is explicit and exact, where upstream guesses SAME."),
            PassDef.onAny(
                            "tf-to-custom",
                            "Wraps the `tf` ops that are left as custom operators.",
                            ConverterPassList::wrap)
                    .with(FLEX, CUSTOM),
            PassDef.onFunctions(
                            "tfl-lift-tflite-flex-ops",
                            "Turns each Flex operator back into its `tf` op.",
                            _ -> new FlexToTf())
                    .differs("A node that names a function is refused."),
            PassDef.onAny(
                    "tfl-lift-flex",
                    "Replaces each Flex operator by builtins, if its op converts to some.",
                    _ -> new LiftFlexOps()),
            PassDef.onFunctions("tfl-optimize", "Runs all of the fusions and layout passes.", _ -> optimize())
                    .with(PassOption.flag("enable-canonicalization", true, "Accepted, and without effect."))
                    .differs("It has Tenon's fusions, and leaves ops on quantized types alone."),
            PassDef.onAny(
                    "tfl-fuse",
                    "Folds arithmetic into weights, and fuses activations, paddings and idioms.",
                    _ -> Sealed.hidingQuantized(pass("tfl-fuse"))),
            PassDef.onAny(
                    "tfl-choose-layouts",
                    "Transposes each group of ops that work in any layout, if fewer transposes are left.",
                    _ -> Sealed.hidingQuantized(pass("tfl-choose-layouts"))),
            PassDef.onAny(
                    "tfl-move-layouts",
                    "Moves reshapes and transposes towards the outputs, until they cancel.",
                    _ -> Sealed.hidingQuantized(moveLayouts())),
            declareLocal(
                    "tfl-fuse-quantized",
                    "Makes integer builtins of the float ones between a `dequantize` and a `quantize`."),
            declareLocal("steer-gpu", "Rewrites ops into forms that the GPU delegate runs."),
            declareLocal("steer-micro", "Rewrites ops into forms that TFLite Micro runs."),
            declare(
                    "tfl-dequantize-halves",
                    "Widens float16 values with `dequantize`, in a model whose inputs can be resized."),
            declare(
                    "tfl-fit-control-flow",
                    "Steers round the faults of the interpreter's IF, WHILE and READ_VARIABLE."),
            PassDef.onFunctions(
                            "tfl-post-quantize",
                            "Makes inputs and outputs quantized where they are converted at once, and drops idle conversions and"
                                    + " inner `volatile` pairs.",
                            given -> PostQuantize.of(given.get(ADAPTORS), given.get(PURE_CUSTOM)))
                    .with(ADAPTORS, PURE_CUSTOM)
                    .differs("A function that is called keeps its types. Quantized constants are not folded."),
            PassDef.onFunctions(
                    "tfl-post-quantize-remove-qdq",
                    "Drops every `volatile` pair of `quantize` and `dequantize`.",
                    _ -> PostQuantize.removePairs()),
            PassDef.onFunctions(
                            "tfl-modify-io-nodes",
                            "Gives the quantized inputs and outputs of `main`, or of an entry function, an integer type.",
                            given -> new QuantizedEdges(
                                    given.get(IO_TYPES).getFirst(),
                                    given.get(IO_TYPES).getLast()))
                    .with(IO_TYPES)
                    .differs("It also gives int8 edges to a uint8 model. A function that is called keeps its types."));

    private ConverterPassList() {}

    private static List<String> twoTypes(List<String> names) {
        if (names.size() != 2 || !QuantizedEdges.TYPES.keySet().containsAll(names))
            throw new IllegalArgumentException();
        return names;
    }

    static Pipeline legalize(boolean keepsAsserts) {
        Pass dropAsserts = new Action("tf-drop-asserts", (module, _) -> {
            for (Operation op : module.walk()) if (op.is(TfControl.ASSERT)) op.erase();
        });
        return Pipeline.of(
                keepsAsserts ? Pipeline.of() : dropAsserts,
                pass("tf-canonicalize"),
                new Rewrite("tfl-legalize-tf", Tfl.CONST, RulePass.rulesOf(pass("tf-to-tfl"))));
    }

    private static Pass wrap(PassSettings given) {
        Set<Escape> allowed = EnumSet.noneOf(Escape.class);
        if (given.get(FLEX)) allowed.add(Escape.FLEX);
        if (given.get(CUSTOM)) allowed.add(Escape.CUSTOM);
        return new WrapLeftovers(allowed);
    }

    private static Pass moveLayouts() {
        return new Rewrite("tfl-move-layouts", Tfl.CONST, Fusions.MOVING);
    }

    private static Pass optimize() {
        Pass merge = new MergeCommonOps();
        return Sealed.hidingQuantized(
                Pipeline.of(merge, pass("tfl-fuse"), merge, pass("tfl-choose-layouts"), merge, moveLayouts(), merge));
    }
}
