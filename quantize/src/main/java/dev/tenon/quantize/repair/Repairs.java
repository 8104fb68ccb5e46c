package dev.tenon.quantize.repair;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.MergeCommonOps;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.pass.RemoveDeadOps;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.ir.rewrite.RulePass;
import dev.tenon.lite.fuse.Fusions;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflOp;
import dev.tenon.quantize.calibrate.Sample;
import dev.tenon.quantize.calibrate.Statistics;
import dev.tenon.quantize.integer.FloatOp;
import dev.tenon.quantize.integer.TrainedRanges;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Float-to-float rewrites that make a graph fit for integers. They leave ops of other modes alone. */
public final class Repairs {
    /** The fusions that absorb the arithmetic that a repair leaves. Others would undo repairs. */
    private static final Set<String> TIDYING =
            Set.of("drop-neutral-operand", "fold-into-weights", "merge-arithmetic", "fold-into-next-weights");

    static final String NO_NEED = "its mode has no need of it";

    private Repairs() {}

    /** The names by which the repairs can be switched off. */
    public static List<String> names() {
        Stream<String> rules = of(Settings.of(Mode.INT8), List.of()).passes().stream()
                .flatMap(pass -> RulePass.rulesOf(pass).stream())
                .map(Rule::name);
        return Stream.concat(
                        rules.filter(name -> !TIDYING.contains(name)),
                        Stream.of(MaskFloors.NAME, MaskPaths.NAME, UnlikeOutputs.NAME, Equalize.NAME, NarrowParts.NAME))
                .toList();
    }

    /** The repairs that need no statistics. They make new values, so calibration must follow. */
    public static Pipeline of(Settings settings, Iterable<Sample> samples) {
        Recipe recipe = settings.recipe();
        List<Rule> repairs = Rule.all(
                Masks.rules(recipe, new InputLevels(samples)),
                Joins.rules(recipe),
                List.of(new CentreFirst(recipe), new SplitSoftplus(recipe), PoolAsMean.rule(recipe)),
                Equivalents.rules(settings),
                Fusions.IN_PLACE.stream()
                        .filter(rule -> TIDYING.contains(rule.name()))
                        .toList());
        return Pipeline.of(
                new Rewrite("repair", Tfl.CONST, repairs),
                // Only for the constants that no weights took in.
                new Rewrite("repair-constants", Tfl.CONST, List.of(ScaleByDepthwise.rule(settings))),
                new MergeCommonOps());
    }

    /** The repairs that need statistics, which they keep true. Gives the ops that are to stay float. */
    public static List<FloatOp> withData(
            IrModule module, Settings settings, Statistics statistics, Iterable<Sample> samples, PassContext context) {
        long start = System.nanoTime();
        List<FloatOp> kept = new ArrayList<>();
        if (!context.isDisabled(MaskFloors.NAME))
            kept.addAll(new MaskFloors(settings, statistics, new InputLevels(samples), context).run(module));
        new RemoveDeadOps().run(module, context);
        if (!context.isDisabled(MaskPaths.NAME)) kept.addAll(MaskPaths.find(module, settings, statistics, context));
        if (!context.isDisabled(UnlikeOutputs.NAME))
            kept.addAll(UnlikeOutputs.find(module, settings, statistics, context));
        Settings rest = keeping(kept, settings);
        // Weights that were trained for a grid must stay on it.
        if (!TrainedRanges.areIn(module)) {
            if (!context.isDisabled(Equalize.NAME)
                    && Equalize.run(module, rest, statistics, () -> Rehearsal.favoursEqualizing(module, rest, samples)))
                context.fired(Equalize.NAME);
            if (!context.isDisabled(NarrowParts.NAME) && NarrowParts.widen(module, rest, statistics))
                context.fired(NarrowParts.NAME);
            new RemoveDeadOps().run(module, context);
        }
        context.timed("repair-with-data", start);
        return kept;
    }

    /** With these ops in float, both in their module and in its copies. */
    public static Settings keeping(List<FloatOp> kept, Settings settings) {
        if (kept.isEmpty()) return settings;
        Set<List<Object>> looks = kept.stream().map(each -> lookOf(each.op())).collect(Collectors.toSet());
        Predicate<Operation> isKept = op -> looks.contains(lookOf(op));
        return settings.with(settings.recipe().with(List.of(isKept), Mode.FLOAT));
    }

    private static List<Object> lookOf(Operation op) {
        return List.of(
                op.def(), op.location(), op.results().stream().map(Value::type).toList());
    }

    /** A rule for the float ops whose mode passes a test. */
    static Rule rule(
            String name, List<TflOp> roots, Recipe recipe, Predicate<Mode> modes, Function<Match, Outcome> body) {
        return Rule.of(name, roots, m -> applies(m.root(), recipe, modes) ? body.apply(m) : m.decline(NO_NEED));
    }

    static boolean applies(Operation op, Recipe recipe, Predicate<Mode> modes) {
        return op.result().element() == DType.F32 && modes.test(recipe.modeOf(op));
    }

    static Tensor number(double value) {
        return Tensor.scalar(DType.F32, value);
    }

    /** Whether the op has no fused activation. */
    static boolean isPlain(Operation op) {
        return op.get(Activation.ACTIVATION) == Activation.NONE;
    }
}
