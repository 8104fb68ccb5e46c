package dev.tenon.lowering.quant;

import static dev.tenon.lite.ops.TflQuantization.DEQUANTIZE;
import static dev.tenon.lite.ops.TflQuantization.QUANTIZE;

import dev.tenon.ir.DType;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.stablehlo.types.QuantTypes;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lets the float fusions see past rounding and quantized weights. */
final class FloatForms {
    private static final List<OpDef> LAYOUTS = List.of(
            TflArray.RESHAPE,
            TflArray.SQUEEZE,
            TflArray.EXPAND_DIMS,
            TflArray.TRANSPOSE,
            TflArray.REVERSE_V2,
            TflArray.SLICE,
            TflArray.STRIDED_SLICE);

    static final List<Rule> RULES = List.of(
            Rule.of("lay-out-quantized-weights", LAYOUTS, FloatForms::layOut),
            Rule.of("quantized-weights-to-dense", TflNn.BATCH_MATMUL, FloatForms::dense),
            Rule.of("sink-transpose-past-rounding", DEQUANTIZE, FloatForms::sinkTranspose),
            Rule.of("relu-before-rounding", TflMath.RELU, FloatForms::raiseRelu));

    private FloatForms() {}

    /** The op is also applied to the number of each element's channel, which shows where the scales go. */
    private static Outcome layOut(Match m) {
        Tensor weights = IntegerBuiltins.weights(m.operand(0));
        if (weights == null || m.result().shape().size() <= 0) return m.decline("");
        for (int i = 1; i < m.root().operandCount(); i++) m.requireConstant(m.operand(i), "its other operands");
        QuantizedType type = (QuantizedType) weights.type().element();
        Tensor moved = apply(m, QuantTypes.as(type.storage(), weights));
        if (!QuantTypes.isPerTensor(type)) type = follow(type, apply(m, channels(weights.shape(), type.axis())));
        return m.replaceWith(m.call(DEQUANTIZE, QuantTypes.as(type, moved)));
    }

    private static Tensor apply(Match m, Tensor x) {
        return m.edit(m.root()).setOperand(0, x).element(x.dtype()).evaluate();
    }

    private static Tensor channels(Shape shape, int axis) {
        int[] numbers = new int[Tensor.lengthOf(shape)];
        int run = run(shape, axis), count = (int) shape.dim(axis);
        Arrays.setAll(numbers, i -> i / run % count);
        return Tensor.of(new TensorType(DType.I32, shape), MemorySegment.ofArray(numbers));
    }

    private static int run(Shape shape, int axis) {
        return Tensor.lengthOf(shape.slice(axis + 1, shape.rank()));
    }

    private static QuantizedType follow(QuantizedType type, Tensor channels) {
        int[] numbers = channels.data().toArray(ValueLayout.JAVA_INT_UNALIGNED);
        for (int axis = channels.rank() - 1; axis >= 0; axis--) {
            int run = run(channels.shape(), axis),
                    count = (int) channels.shape().dim(axis);
            if (IntStream.range(0, numbers.length).anyMatch(i -> numbers[i] != numbers[i / run % count * run]))
                continue;
            List<Double> scales = IntStream.range(0, count)
                    .mapToObj(i -> type.scales().get(numbers[i * run]))
                    .toList();
            int along = count == 1 ? QuantizedType.PER_TENSOR : axis;
            return QuantTypes.within(type.min(), type.max(), QuantTypes.centred(type.storage(), scales, along));
        }
        throw new InvalidOpException("the scales would vary along more than one axis");
    }

    private static Outcome dense(Match m) {
        Value x = m.operand(0), weights = m.operand(1);
        if (IntegerBuiltins.weights(weights) == null || m.get(TflNn.ADJ_X)) return m.decline("");
        Shape shape = weights.shape();
        m.require(shape.rank() <= x.rank() && shape.slice(0, shape.rank() - 2).size() == 1, "the weights are a batch");
        Value matrix = m.call(TflArray.RESHAPE, weights, Tensor.ints(shape.dim(-2), shape.dim(-1)));
        Value rows = m.get(TflNn.ADJ_Y) ? matrix : m.call(TflArray.TRANSPOSE, matrix, Tensor.ints(1, 0));
        return m.replaceWith(
                m.op(TflNn.FULLY_CONNECTED, x, rows, m.call(Tfl.NO_VALUE)).set(TflNn.KEEP_NUM_DIMS, x.rank() != 2));
    }

    /** The quantize before a dequantize, if it serves nothing else. */
    private static @Nullable Operation rounding(@Nullable Operation dequantize) {
        Operation quantize = dequantize == null ? null : dequantize.operand(0).producer(QUANTIZE);
        return quantize != null && quantize.result().hasOneUse() ? quantize : null;
    }

    private static Value rounded(Match m, Value x, Operation quantize) {
        return m.call(DEQUANTIZE, m.edit(quantize).setOperand(0, x).value());
    }

    private static Outcome sinkTranspose(Match m) {
        Operation quantize = rounding(m.root());
        Operation transpose = quantize == null ? null : quantize.operand(0).producer(TflArray.TRANSPOSE);
        if (quantize == null || transpose == null || !transpose.result().hasOneUse()) return m.decline("");
        return m.replaceWith(m.edit(transpose).setOperand(0, rounded(m, transpose.operand(0), quantize)));
    }

    /** Zero is a level of every type, so the order does not matter. */
    private static Outcome raiseRelu(Match m) {
        Operation quantize = rounding(m.operand(0).producer(DEQUANTIZE));
        if (quantize == null || !m.operand(0).hasOneUse()) return m.decline("");
        return m.replaceWith(rounded(m, m.call(TflMath.RELU, quantize.operand(0)), quantize));
    }
}
