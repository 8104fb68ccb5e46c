package dev.tenon.lite.fuse;

import dev.tenon.ir.rewrite.Rule;
import java.util.List;

/** The rewrites within {@code tfl} that make a file shorter or faster. Of the rules for one op, the first wins. */
public final class Fusions {
    /** The rules that leave every op where it is. */
    public static final List<Rule> IN_PLACE = Rule.all(
            List.of(new FuseHardSwish(), new FusePrelu(), new FuseLeakyRelu(), new FuseSoftmax(), new FuseL2Norm()),
            Algebra.RULES,
            List.of(
                    new FoldIntoWeights(),
                    new MergeArithmetic(),
                    new FoldIntoNextWeights(),
                    new FusePadding(),
                    new MergePads(),
                    Clamps.FUSE,
                    Clamps.MERGE,
                    Layouts.MERGE_RESHAPES,
                    Layouts.MERGE_TRANSPOSES,
                    MatMuls.RESHAPE_BEFORE,
                    MatMuls.RESHAPE_AFTER,
                    MatMuls.TRANSPOSE_BEFORE,
                    MatMuls.TRANSPOSE_AFTER,
                    Layouts.TRANSPOSE_TO_RESHAPE,
                    Layouts.RESHAPE_INTO_TRANSPOSE,
                    Layouts.RESHAPE_BEFORE_TRANSPOSE,
                    Reductions.DROP_IDLE,
                    Reductions.RESHAPE_AFTER));

    /** Those, and the rules that move layouts. They run second, since a move can part two ops that would have fused. */
    public static final List<Rule> MOVING =
            Rule.all(IN_PLACE, List.of(SinkLayouts.RESHAPES, SinkLayouts.TRANSPOSES), SinkTransposes.RULES);

    /** For passes that put reshapes round an op, and want no other fusion to undo their work. */
    public static final Rule MERGE_RESHAPES = Layouts.MERGE_RESHAPES;

    private Fusions() {}
}
