package dev.tenon.lowering;

import dev.tenon.ir.OpDef;
import dev.tenon.ir.pass.MergeCommonOps;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.rewrite.Legalize;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.ir.rewrite.RulePass;
import dev.tenon.lite.fuse.ChooseLayouts;
import dev.tenon.lite.fuse.Fusions;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.target.Device;
import dev.tenon.lowering.array.ArrayRules;
import dev.tenon.lowering.control.ControlRules;
import dev.tenon.lowering.math.MathRules;
import dev.tenon.lowering.math.TrainedRanges;
import dev.tenon.lowering.nn.NnRules;
import dev.tenon.lowering.quant.QuantPasses;
import dev.tenon.tensorflow.batch.BatchRegions;
import dev.tenon.tensorflow.batch.OutlineBatchRegions;
import dev.tenon.tensorflow.executor.ExecutorToFunctional;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.pipeline.TfPasses;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** From an imported TensorFlow model to a module that the .tflite writer takes. */
public final class TfToTflite {
    private static final Rule LOWER_CONSTANT = Rule.of("lower-const", Tf.CONST, m -> m.replaceWith(m.get(OpDef.VALUE)));

    private static final List<Rule> PREPARE =
            Rule.all(ControlRules.PREPARE, MathRules.PREPARE, ArrayRules.PREPARE, NnRules.PREPARE);

    private static final List<Rule> LOWER =
            Rule.all(List.of(LOWER_CONSTANT), ControlRules.LOWER, MathRules.LOWER, ArrayRules.LOWER, NnRules.LOWER);

    private TfToTflite() {}

    /** For the CPU, with builtins only. */
    public static Pipeline pipeline() {
        return pipeline(Device.CPU, Set.of());
    }

    public static Pipeline pipeline(Device device, Set<Escape> escapes) {
        return pipeline(device, escapes, false);
    }

    /** {@code forIntegers} says that the quantizer will make the activations integer. */
    public static Pipeline pipeline(Device device, Set<Escape> escapes, boolean forIntegers) {
        return pipeline(device, escapes, forIntegers ? Rule.all(TrainedRanges.RULES, PREPARE) : PREPARE, false);
    }

    /** For Tenon's runtime alone: a {@code BatchFunction} is not inlined, but becomes a {@link Batching#CALL}. */
    public static Pipeline batchingPipeline() {
        return pipeline(Device.CPU, Set.of(), PREPARE, true);
    }

    private static Pipeline pipeline(Device device, Set<Escape> escapes, List<Rule> prepare, boolean batches) {
        Rewrite canonicalize = new Rewrite("tf-canonicalize", Tf.CONST, prepare);
        Rewrite lower = new Rewrite("tf-to-tfl", Tfl.CONST, LOWER);
        return Pipeline.of(
                device.prepare(),
                new ExecutorToFunctional(),
                batches ? new BatchRegions() : Pipeline.of(),
                TfPasses.standard(Pipeline.of(QuantPasses.fromTf(), new EmbeddedHlo(HloToTf::pipeline))),
                canonicalize,
                batches ? new OutlineBatchRegions(canonicalize) : Pipeline.of(),
                new MergeCommonOps(),
                escapes.isEmpty() ? Pipeline.of() : Pipeline.of(lower, new WrapLeftovers(escapes)),
                new Legalize(lower, new BuiltinsOnly()),
                new MergeCommonOps(), // before fusing, so that patterns see one value where the model repeated it
                new Rewrite("tfl-fuse", Tfl.CONST, Fusions.IN_PLACE),
                new MergeCommonOps(),
                new ChooseLayouts(),
                new MergeCommonOps(),
                new Legalize(new Rewrite("tfl-move-layouts", Tfl.CONST, Fusions.MOVING), new BuiltinsOnly()),
                new MergeCommonOps(),
                QuantPasses.toIntegers(),
                device.steer(),
                new DequantizeHalves(),
                ControlRules.FINISH);
    }

    /** The names of the rules, for any device. */
    public static SortedSet<String> ruleNames() {
        SortedSet<String> names = new TreeSet<>();
        for (Device device : Device.values()) {
            for (Pass pass : pipeline(device, Set.of(), true).passes())
                for (Rule rule : RulePass.rulesOf(pass)) names.add(rule.name());
        }
        return names;
    }

    /** Every rule of the CPU's pipeline once, in the order in which they are tried. */
    public static List<Rule> rules() {
        Set<Rule> rules = new LinkedHashSet<>();
        for (Pass pass : pipeline().passes()) rules.addAll(RulePass.rulesOf(pass));
        return List.copyOf(rules);
    }
}
