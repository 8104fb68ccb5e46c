package dev.tenon.runtime.quantized;

import dev.tenon.ir.ElementType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Input;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflQuantization;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rewrites quantized ops into ones that have kernels already. */
public final class QuantizedRules {
    public static final OpDef RELABEL =
            new OpDef("runtime.relabel", "The same integers, with or without a scale.", new Relabel(), Trait.PURE);

    /** The ops that move or order stored values, and never look at a scale. */
    private static final List<OpDef> INDIFFERENT = List.of(
            TflArray.TRANSPOSE,
            TflArray.REVERSE_V2,
            TflArray.CONCATENATION,
            TflArray.PACK,
            TflArray.UNPACK,
            TflArray.SPLIT,
            TflArray.SPLIT_V,
            TflArray.SLICE,
            TflArray.STRIDED_SLICE,
            TflArray.GATHER,
            TflArray.GATHER_ND,
            TflArray.TILE,
            TflArray.BROADCAST_TO,
            TflArray.FILL,
            TflArray.PADV2,
            TflArray.MIRROR_PAD,
            TflArray.REVERSE_SEQUENCE,
            TflArray.TOPK_V2,
            TflArray.SPACE_TO_DEPTH,
            TflArray.DEPTH_TO_SPACE,
            TflArray.BATCH_TO_SPACE_ND,
            TflArray.RANK,
            TflArray.MATRIX_DIAG,
            TflArray.MATRIX_SET_DIAG,
            TflArray.SCATTER_ND,
            TflArray.SPARSE_TO_DENSE,
            TflArray.WHERE,
            TflMath.MAXIMUM,
            TflMath.MINIMUM,
            TflMath.REDUCE_MAX,
            TflMath.REDUCE_MIN,
            TflMath.ARG_MAX,
            TflMath.ARG_MIN,
            TflMath.SELECT,
            TflMath.SELECT_V2,
            TflNn.RESIZE_NEAREST_NEIGHBOR);

    static final List<Rule> ALL = List.of(
            // The reader has already unpacked the constant.
            Rule.of("drop-densify", TflQuantization.DENSIFY, m -> m.replaceWith(m.operand(0))),
            Rule.of("dequantize-constant", TflQuantization.DEQUANTIZE, QuantizedRules::dequantizeConstant),
            Rule.of("pad-with-zero-point", TflArray.PAD, QuantizedRules::padWithZeroPoint),
            Rule.of("pad-before-batching", TflArray.SPACE_TO_BATCH_ND, QuantizedRules::padBeforeBatching),
            Rule.of("requantize-before-joining", TflArray.CONCATENATION, QuantizedRules::requantizeBeforeJoining),
            Rule.of(
                    "use-stored-values",
                    INDIFFERENT,
                    m -> onStoredValues(m, m.root().operands())),
            Rule.of("transpose-left-factor", TflNn.BATCH_MATMUL, QuantizedRules::transposeLeftFactor),
            Rule.of(
                    "compute-in-float",
                    List.of(TflNn.LOG_SOFTMAX, TflNn.L2_NORMALIZATION, TflMath.DIV),
                    QuantizedRules::computeInFloat));

    private static final class Relabel implements Semantics {
        @Override
        public void infer(Inference op) {
            op.result(op.declared(0).element(), op.shape(0));
        }
    }

    private QuantizedRules() {}

    private static Outcome dequantizeConstant(Match m) {
        Tensor constant = m.operand(0).constant();
        Tensor floats = constant == null ? null : Recoding.floatsOf(m.operand(0), constant);
        return floats == null ? m.decline("the operand is not a constant of a known kind") : m.replaceWith(floats);
    }

    private static Outcome padWithZeroPoint(Match m) {
        Grid grid = Grid.of(m.result());
        if (grid == null) return m.decline("the result has no single zero point");
        return m.replaceWith(
                m.op(TflArray.PADV2, m.operand(0), m.operand(1), Tensor.scalar(grid.storage(), grid.zero()))
                        .type(m.result().type()));
    }

    private static Outcome padBeforeBatching(Match m) {
        Tensor border = m.operand(2).constant();
        if (Grid.of(m.operand(0)) == null || border == null)
            return m.decline("the input is not quantized, or the border is computed");
        long[] widths = new long[border.length() + 4];
        System.arraycopy(border.longs(), 0, widths, 2, border.length());
        Value padded = m.call(TflArray.PAD, m.operand(0), Tensor.ints(widths).reshape(widths.length / 2, 2));
        return onStoredValues(
                m, List.of(padded, m.operand(1), m.constant(Tensor.splat(border.shape(), Tensor.ints(0)))));
    }

    /** The interpreter does this for unsigned values only, and requires one scale of the others. */
    private static Outcome requantizeBeforeJoining(Match m) {
        ElementType common = m.result().element();
        if (Grid.of(m.result()) == null
                || m.root().operands().stream().allMatch(part -> part.element().equals(common))) {
            return m.decline("the scales agree");
        }
        List<Value> parts = new ArrayList<>();
        for (Value part : m.root().operands()) {
            parts.add(
                    part.element().equals(common)
                            ? part
                            : m.op(TflQuantization.QUANTIZE, part)
                                    .element(common)
                                    .value());
        }
        return onStoredValues(m, parts);
    }

    private static Outcome onStoredValues(Match m, List<Value> operands) {
        Operation op = m.root();
        if (operands.stream().noneMatch(operand -> Grid.of(operand) != null))
            return m.decline("no operand has a single scale");
        List<Input> stored = new ArrayList<>();
        for (Value operand : operands)
            stored.add(Grid.of(operand) == null ? operand : relabel(m, operand, operand.dtype()));
        List<Type> types = new ArrayList<>();
        for (Value result : op.results()) types.add(result.tensorType().with(result.dtype()));
        List<Value> results =
                m.op(op.def(), stored).attributes(op.attributes()).types(types).values();
        List<Input> labelled = new ArrayList<>();
        for (Value result : op.results()) labelled.add(relabel(m, results.get(result.index()), result.element()));
        return m.replaceWith(labelled);
    }

    private static Input relabel(Match m, Value value, ElementType element) {
        if (value.element().equals(element)) return value;
        Tensor constant = value.constant();
        if (constant != null) return constant.reinterpret(constant.type().with(element));
        return m.op(RELABEL, value).element(element).value();
    }

    private static Outcome transposeLeftFactor(Match m) {
        int rank = m.operand(0).rank();
        if (!m.get(TflNn.ADJ_X) || Grid.of(m.operand(1)) == null || rank < 2)
            return m.decline("no quantized product is flipped");
        long[] order = new long[rank];
        Arrays.setAll(order, axis -> axis < rank - 2 ? axis : 2 * rank - 3 - axis);
        Value flipped = m.call(TflArray.TRANSPOSE, m.operand(0), Tensor.ints(order));
        return m.replaceWith(m.edit(m.root())
                .setOperand(0, flipped)
                .set(TflNn.ADJ_X, false)
                .type(m.result().type()));
    }

    private static Outcome computeInFloat(Match m) {
        if (Grid.of(m.operand(0)) == null) return m.decline("the input is not quantized");
        List<Value> operands = new ArrayList<>();
        for (Value operand : m.root().operands()) operands.add(m.call(TflQuantization.DEQUANTIZE, operand));
        Value reals =
                m.op(m.root().def(), operands).attributes(m.root().attributes()).value();
        return m.replaceWith(
                m.op(TflQuantization.QUANTIZE, reals).type(m.result().type()));
    }
}
