package dev.tenon.lite.target;

import static dev.tenon.kernels.ArrayAttrs.BATCH_DIMS;
import static dev.tenon.lite.ops.TflArray.BROADCAST_TO;
import static dev.tenon.lite.ops.TflArray.EXPAND_DIMS;
import static dev.tenon.lite.ops.TflArray.GATHER;
import static dev.tenon.lite.ops.TflArray.MIRROR_PAD;
import static dev.tenon.lite.ops.TflArray.PAD;
import static dev.tenon.lite.ops.TflArray.PADV2;
import static dev.tenon.lite.ops.TflArray.SLICE;
import static dev.tenon.lite.ops.TflArray.SQUEEZE;
import static dev.tenon.lite.ops.TflArray.TILE;
import static dev.tenon.lite.ops.TflMath.ADD;
import static dev.tenon.lite.ops.TflMath.ADD_N;
import static dev.tenon.lite.ops.TflMath.CEIL;
import static dev.tenon.lite.ops.TflMath.DIV;
import static dev.tenon.lite.ops.TflMath.FLOOR;
import static dev.tenon.lite.ops.TflMath.KEEP_DIMS;
import static dev.tenon.lite.ops.TflMath.MAXIMUM;
import static dev.tenon.lite.ops.TflMath.MUL;
import static dev.tenon.lite.ops.TflMath.NEG;
import static dev.tenon.lite.ops.TflMath.SQRT;
import static dev.tenon.lite.ops.TflMath.SQUARE;
import static dev.tenon.lite.ops.TflMath.SUB;
import static dev.tenon.lite.ops.TflMath.SUM;
import static dev.tenon.lite.ops.TflNn.L2_NORMALIZATION;
import static dev.tenon.lite.target.GpuDelegate.MAX_RANK;
import static dev.tenon.lite.target.Steering.PLAIN_SLICE;
import static dev.tenon.lite.target.Steering.SPLIT_CLAMP;
import static dev.tenon.lite.target.Steering.ints;
import static dev.tenon.lite.target.Steering.padded;
import static dev.tenon.lite.target.Steering.redo;
import static dev.tenon.lite.target.Steering.replaceReshaped;
import static dev.tenon.lite.target.Steering.reshape;
import static dev.tenon.lite.target.Steering.rule;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.fuse.Fusions;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Replaces what the GPU delegate lacks by ops that it has. */
final class GpuRules {
    static final List<Rule> RULES = Rule.all(
            List.of(
                    Fusions.MERGE_RESHAPES,
                    SPLIT_CLAMP,
                    PLAIN_SLICE,
                    rule("relabel-to-reshape", List.of(SQUEEZE, EXPAND_DIMS), m -> replaceReshaped(m, m.operand(0))),
                    rule("broadcast-to-tile", List.of(BROADCAST_TO), GpuRules::broadcast),
                    rule(
                            "ceil-to-floor",
                            List.of(CEIL),
                            m -> m.replaceWith(m.call(NEG, m.call(FLOOR, m.call(NEG, m.operand(0)))))),
                    rule("add-n-to-adds", List.of(ADD_N), GpuRules::addN),
                    rule("expand-l2-normalization", List.of(L2_NORMALIZATION), GpuRules::l2Normalization),
                    rule("unfuse-activation", List.of(TflNn.TRANSPOSE_CONV), GpuRules::unfuse),
                    rule("gather-by-vector", List.of(GATHER), GpuRules::gather)),
            CollapseAxes.RULES,
            List.of(
                    rule("align-ranks", List.of(ADD, SUB, MUL, DIV), GpuRules::alignRanks),
                    rule("raise-dense-rank", List.of(TflNn.FULLY_CONNECTED), GpuRules::raiseDense),
                    rule("raise-slice-rank", List.of(SLICE), GpuRules::raiseSlice),
                    rule("raise-pad-rank", List.of(PAD, PADV2, MIRROR_PAD), GpuRules::raisePad)));

    /** The least norm that the L2_NORMALIZATION kernel divides by. */
    private static final double LEAST_NORM = 1e-6;

    private GpuRules() {}

    private static Outcome broadcast(Match m) {
        Shape result = m.result().shape();
        Shape input = padded(m.operand(0).shape(), result.rank());
        if (input.equals(result)) return replaceReshaped(m, m.operand(0));
        long[] copies = new long[result.rank()];
        Arrays.setAll(copies, axis -> result.dim(axis) / input.dim(axis));
        return m.replaceWith(m.call(TILE, reshape(m, m.operand(0), input), Tensor.ints(copies)));
    }

    private static Outcome addN(Match m) {
        Value sum = m.operand(0);
        for (int i = 1; i < m.root().operandCount(); i++) sum = m.call(ADD, sum, m.operand(i));
        return m.replaceWith(sum);
    }

    private static Outcome l2Normalization(Match m) {
        Value x = m.operand(0);
        m.require(x.element() == DType.F32 && x.rank() > 0, "it is not of rows of floats");
        Value squares = m.op(SUM, m.call(SQUARE, x), Tensor.ints(x.rank() - 1))
                .set(KEEP_DIMS, true)
                .value();
        return m.replaceWith(
                m.call(DIV, x, m.call(MAXIMUM, m.call(SQRT, squares), Tensor.scalar(DType.F32, LEAST_NORM))));
    }

    /** A fused activation makes TRANSPOSE_CONV version 4, which the delegate does not parse. */
    private static Outcome unfuse(Match m) {
        OpDef clamp = switch (m.get(Activation.ACTIVATION)) {
            case RELU -> TflMath.RELU;
            case RELU6 -> TflMath.RELU6;
            case RELU_N1_TO_1 -> TflMath.RELU_N1_TO_1;
            default -> null;
        };
        if (clamp == null) return m.decline("it has no clamp");
        return m.replaceWith(m.call(
                clamp,
                m.edit(m.root()).set(Activation.ACTIVATION, Activation.NONE).value()));
    }

    private static Outcome gather(Match m) {
        Value indices = m.operand(1);
        m.require(Operators.isFixed(indices) && m.get(BATCH_DIMS) == 0, "the indices are computed, or differ by batch");
        m.require(indices.rank() != 1 || indices.element() != DType.I32, "the indices fit");
        return replaceReshaped(
                m, redo(m, List.of(m.operand(0), Tensor.ints(ints(m, 1)))).value());
    }

    private static Outcome alignRanks(Match m) {
        m.require(!GpuDelegate.ranksAgree(m.operand(0).shape(), m.operand(1).shape()), "the ranks agree");
        int rank = m.result().rank();
        return m.replaceWith(redo(
                m,
                m.root().operands().stream()
                        .map(x -> reshape(m, x, padded(x.shape(), rank)))
                        .toList()));
    }

    private static Value raised(Match m) {
        Value x = m.operand(0);
        m.require(x.rank() < 3 && x.element() == DType.F32, "a higher rank would not help");
        return reshape(m, x, padded(x.shape(), MAX_RANK));
    }

    private static Outcome raiseSlice(Match m) {
        Value x = raised(m);
        Tensor begin = Tensor.ints(padded(ints(m, 1), MAX_RANK, 0));
        return replaceReshaped(
                m,
                m.call(
                        SLICE,
                        x,
                        begin,
                        Tensor.ints(padded(m.result().shape(), MAX_RANK).dims())));
    }

    /** The delegate takes the one axis of a vector for the batch. */
    private static Outcome raiseDense(Match m) {
        Value x = m.operand(0);
        m.require(x.rank() == 1, "the input is not a vector");
        return replaceReshaped(
                m,
                m.edit(m.root())
                        .setOperand(0, reshape(m, x, padded(x.shape(), 2)))
                        .value());
    }

    private static Outcome raisePad(Match m) {
        List<Input> operands = new ArrayList<>(m.root().operands());
        operands.set(0, raised(m));
        operands.set(1, Tensor.ints(padded(ints(m, 1), 2 * MAX_RANK, 0)).reshape(MAX_RANK, 2));
        return replaceReshaped(m, redo(m, operands).value());
    }
}
