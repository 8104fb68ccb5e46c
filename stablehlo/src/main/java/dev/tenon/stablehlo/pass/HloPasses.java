package dev.tenon.stablehlo.pass;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.pass.Inliner;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.pass.RemoveDeadSymbols;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.ops.HloControl;
import java.util.List;
import java.util.Map;

/** The pipelines over the {@code stablehlo} dialect. */
public final class HloPasses {
    private static final List<Rule> REFINE =
            List.of(CustomCalls.RULE, ChloCalls.RECOMPOSE, StaticForms.RULE, ConstantBranches.RULE);

    private HloPasses() {}

    /**
     * Leaves only the public functions, on tensors alone, with no calls, composites or annotations. Their shapes are as
     * static as those of their arguments allow.
     */
    public static Pipeline standard() {
        return standard(List.of());
    }

    /** The rules get a go at each composite, before it is replaced by its decomposition. */
    public static Pipeline standard(List<Rule> forComposites) {
        return Pipeline.of(
                new RemoveDeadSymbols(),
                flattenTuples(),
                new DropAnnotations(),
                new Inliner(Map.of(Builtin.CALL, Builtin.CALLEE)),
                new RemoveDeadSymbols(),
                new Rewrite("stablehlo-refine-shapes", Hlo.CONSTANT, Rule.all(REFINE, forComposites)),
                new Inliner(Map.of(Builtin.CALL, Builtin.CALLEE, HloControl.COMPOSITE, HloAttrs.DECOMPOSITION)),
                new RemoveDeadSymbols(),
                new Rewrite("stablehlo-canonicalize-dynamism", Hlo.CONSTANT, REFINE),
                DropChecks.OF_SHAPES,
                new RemoveDeadSymbols());
    }

    /** Passes the tensors of each tuple one by one, and drops tokens. */
    public static Pass flattenTuples() {
        return new FlattenTuples();
    }

    /** For a module without calls, in which weights of types such as i4 are only moved and converted. */
    public static Pass widenNarrowWeights() {
        return new WidenNarrowWeights();
    }

    /** Drops the {@code check} ops by which a program tests itself. */
    public static Pass dropChecks() {
        return DropChecks.OF_RESULTS;
    }
}
