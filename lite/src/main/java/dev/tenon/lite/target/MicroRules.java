package dev.tenon.lite.target;

import static dev.tenon.kernels.ArrayAttrs.AXIS;
import static dev.tenon.lite.ops.TflArray.BROADCAST_TO;
import static dev.tenon.lite.ops.TflArray.CONCATENATION;
import static dev.tenon.lite.ops.TflArray.TILE;
import static dev.tenon.lite.ops.TflMath.ADD;
import static dev.tenon.lite.ops.TflMath.APPROXIMATE;
import static dev.tenon.lite.ops.TflMath.GELU;
import static dev.tenon.lite.ops.TflMath.KEEP_DIMS;
import static dev.tenon.lite.ops.TflMath.LOGICAL_NOT;
import static dev.tenon.lite.ops.TflMath.LOGISTIC;
import static dev.tenon.lite.ops.TflMath.MUL;
import static dev.tenon.lite.ops.TflMath.REDUCE_ALL;
import static dev.tenon.lite.ops.TflMath.REDUCE_ANY;
import static dev.tenon.lite.ops.TflMath.RELU_N1_TO_1;
import static dev.tenon.lite.ops.TflMath.SELECT;
import static dev.tenon.lite.ops.TflMath.SELECT_V2;
import static dev.tenon.lite.ops.TflMath.SQUARE;
import static dev.tenon.lite.target.MicroKernels.MAX_CONCATENATED;
import static dev.tenon.lite.target.Steering.PLAIN_SLICE;
import static dev.tenon.lite.target.Steering.SPLIT_CLAMP;
import static dev.tenon.lite.target.Steering.clamp;
import static dev.tenon.lite.target.Steering.ints;
import static dev.tenon.lite.target.Steering.redo;
import static dev.tenon.lite.target.Steering.reshape;
import static dev.tenon.lite.target.Steering.rule;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.fuse.Fusions;
import dev.tenon.lite.ops.TflControl;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Replaces what tflite-micro lacks by ops that it has. */
final class MicroRules {
    static final List<Rule> RULES = List.of(
            rule("fuse-lstm", List.of(TflControl.WHILE), FuseLstm::rewrite),
            Fusions.MERGE_RESHAPES,
            SPLIT_CLAMP,
            PLAIN_SLICE,
            rule("split-symmetric-clamp", List.of(RELU_N1_TO_1), m -> clamp(m, -1)),
            rule("select-to-select-v2", List.of(SELECT), MicroRules::select),
            rule("any-to-all", List.of(REDUCE_ANY), MicroRules::any),
            rule("tile-to-concatenation", List.of(TILE), MicroRules::tile),
            rule("nest-concatenation", List.of(CONCATENATION), MicroRules::nest),
            rule("expand-gelu", List.of(GELU), MicroRules::gelu));

    /** More copies than this along one axis would take too many operators. */
    private static final int MOST_COPIES = 100;

    private MicroRules() {}

    /** SELECT lines its condition up with the first axes, and SELECT_V2 with the last. */
    private static Outcome select(Match m) {
        Shape shape = m.operand(0).shape();
        while (shape.rank() < m.result().rank()) shape = shape.concat(Shape.of(1));
        return m.replaceWith(m.call(SELECT_V2, reshape(m, m.operand(0), shape), m.operand(1), m.operand(2)));
    }

    private static Outcome any(Match m) {
        Draft none = m.op(REDUCE_ALL, m.call(LOGICAL_NOT, m.operand(0)), m.operand(1))
                .set(KEEP_DIMS, m.get(KEEP_DIMS));
        return m.replaceWith(m.call(LOGICAL_NOT, none.value()));
    }

    private static Outcome tile(Match m) {
        Value x = m.operand(0);
        if (x.shape().broadcastsTo(m.result().shape())) {
            return m.replaceWith(
                    m.call(BROADCAST_TO, x, Tensor.ints(m.result().shape().dims())));
        }
        long[] copies = ints(m, 1);
        for (int axis = 0; axis < copies.length; axis++) {
            m.require(copies[axis] <= MOST_COPIES, "there are too many copies");
            if (copies[axis] > 1)
                x = m.op(CONCATENATION, Collections.nCopies((int) copies[axis], x))
                        .set(AXIS, axis)
                        .value();
        }
        return m.replaceWith(x);
    }

    private static Outcome nest(Match m) {
        List<Value> parts = m.root().operands();
        m.require(parts.size() > MAX_CONCATENATED, "the operands are few enough");
        List<Value> runs = new ArrayList<>();
        for (int start = 0; start < parts.size(); start += MAX_CONCATENATED) {
            List<Value> run = parts.subList(start, Math.min(parts.size(), start + MAX_CONCATENATED));
            runs.add(run.size() == 1 ? run.getFirst() : redo(m, run).value());
        }
        return m.replaceWith(redo(m, runs));
    }

    /** x / 2 * (1 + tanh(u)) = x * logistic(2u), where u = sqrt(2 / pi) * (x + 0.044715 x^3). */
    private static Outcome gelu(Match m) {
        Value x = m.operand(0);
        m.require(m.get(APPROXIMATE) && x.element() == DType.F32, "it needs the error function");
        double scale = 2 * Math.sqrt(2 / Math.PI);
        Value quadratic = m.call(MUL, m.call(SQUARE, x), Tensor.scalar(DType.F32, scale * 0.044715));
        Value twiceU = m.call(MUL, x, m.call(ADD, quadratic, Tensor.scalar(DType.F32, scale)));
        return m.replaceWith(m.call(MUL, x, m.call(LOGISTIC, twiceU)));
    }
}
