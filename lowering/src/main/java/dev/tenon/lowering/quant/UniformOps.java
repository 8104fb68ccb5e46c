package dev.tenon.lowering.quant;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Bytes;
import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Legalize;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.stablehlo.attr.ConvAxes;
import dev.tenon.stablehlo.attr.DotAxes;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloLinear;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.quant.QuantMath;
import dev.tenon.stablehlo.types.QuantTypes;
import dev.tenon.tensorflow.io.ConvolutionLayouts;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfQuantized;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Lowers the {@code tf.Uniform*} ops to StableHLO on quantized types. Between them, values are plain integers. */
final class UniformOps {
    static final List<Rule> RULES = List.of(
            Rule.of("uniform-quantize", TfQuantized.QUANTIZE, m -> recode(m, m.operand(0), 1, "")),
            Rule.of(
                    "uniform-requantize",
                    TfQuantized.REQUANTIZE,
                    m -> recode(m, quantized(m, 0, 1, "input_"), 3, "output_")),
            Rule.of(
                    "uniform-dequantize",
                    TfQuantized.DEQUANTIZE,
                    m -> give(m, m.call(HloMath.UNIFORM_DEQUANTIZE, quantized(m, 0, 1, "")))),
            Rule.of("uniform-add", TfQuantized.ADD, UniformOps::add),
            Rule.of("uniform-clip", TfQuantized.CLIP, UniformOps::clip),
            Rule.of("uniform-dot", List.of(TfQuantized.DOT, TfQuantized.DOT_HYBRID), UniformOps::dot),
            Rule.of(
                    "uniform-convolution",
                    List.of(TfQuantized.CONVOLUTION, TfQuantized.CONVOLUTION_HYBRID),
                    UniformOps::convolution),
            Rule.of("cancel-qint-casts", TfMath.CAST, UniformOps::cancelCasts));

    private static final Attr<Bytes> DIMENSION_NUMBERS =
            Attr.plain("dimension_numbers", Bytes.class).orElse(Bytes.of(""));

    private UniformOps() {}

    private static Outcome cancelCasts(Match m) {
        Operation inner = m.operand(0).producer(TfMath.CAST);
        boolean cancels = inner != null
                && TfQuantized.isQint(inner.result())
                && inner.operand(0).element()
                        == TfQuantized.stored(inner.result().element())
                && inner.operand(0).element() == m.result().element();
        return inner != null && cancels ? m.replaceWith(inner.operand(0)) : m.decline("");
    }

    /** The type of a value whose scales are this operand, whose zero points are the next, and whose attributes start so. */
    private static QuantizedType type(Match m, Value of, int scalesAt, String prefix) {
        if (!(TfQuantized.stored(of.element()) instanceof DType storage && storage.isInteger()))
            throw new InvalidOpException("it cannot have the type " + of.element());
        Tensor scales = m.requireConstant(m.operand(scalesAt), "the scales");
        Tensor zeros = m.requireConstant(m.operand(scalesAt + 1), "the zero points");
        int axis = m.get(Attr.i32(prefix + "quantization_axis").orElse(QuantizedType.PER_TENSOR));
        m.require(axis >= QuantizedType.PER_TENSOR, "the axis of the scales cannot be " + axis);
        m.require(
                scales.size() == zeros.size() && (axis >= 0 ? scales.size() > 0 : scales.size() == 1),
                "there must be one scale and one zero point, or one of each for each index of an axis");
        long min = m.get(Attr.i64(prefix + "quantization_min_val"));
        long max = m.get(Attr.i64(prefix + "quantization_max_val"));
        m.require(
                QuantizedType.lowest(storage) <= min && min < max && max <= QuantizedType.highest(storage),
                "the range from " + min + " to " + max + " is not one of " + storage);
        return new QuantizedType(
                storage,
                min,
                max,
                DType.F32,
                Arrays.stream(scales.doubles()).boxed().toList(),
                Arrays.stream(zeros.longs()).boxed().toList(),
                axis);
    }

    private static Value quantized(Match m, int operand, int scalesAt, String prefix) {
        return as(m, type(m, m.operand(operand), scalesAt, prefix), integers(m, operand));
    }

    private static Value integers(Match m, int operand) {
        Operation cast = m.operand(operand).producer(TfMath.CAST);
        if (cast == null || TfQuantized.isQint(cast.operand(0)))
            throw new InvalidOpException("convert-tf-quant-types must run first");
        return m.op(TfMath.CAST, cast.operand(0))
                .element(TfQuantized.stored(cast.result().element()))
                .value();
    }

    private static Value as(Match m, QuantizedType type, Value integers) {
        m.require(integers.rank() >= 0, "the ranks of its operands must be known");
        Operation cast = integers.producer(TfMath.CAST);
        Value x = cast != null && cast.operand(0).element() == integers.element() ? cast.operand(0) : integers;
        Tensor constant = x.constant();
        return constant != null
                ? m.constant(QuantTypes.as(type, constant))
                : new QuantMath(m).emit(HloMath.BITCAST_CONVERT, type, x);
    }

    private static Outcome give(Match m, Value result) {
        if (QuantTypes.of(result) == null) return m.replaceWith(result);
        Value integers = new QuantMath(m).emit(HloMath.BITCAST_CONVERT, result.dtype(), result);
        return m.replaceWith(m.op(TfMath.CAST, integers).element(m.result().element()));
    }

    private static Outcome recode(Match m, Value x, int scalesAt, String prefix) {
        m.require(x.rank() >= 0, "the rank of its operand must be known");
        QuantizedType type = type(m, m.result(), scalesAt, prefix);
        Value result = m.op(HloMath.UNIFORM_QUANTIZE, x).element(type).value();
        Tensor constant = result.constant();
        if (constant == null) return give(m, result);
        return m.replaceWith(m.op(TfMath.CAST, QuantTypes.as(type.storage(), constant))
                .element(m.result().element()));
    }

    private static Outcome add(Match m) {
        Value lhs = quantized(m, 0, 2, "lhs_"), rhs = quantized(m, 1, 4, "rhs_");
        boolean leftIsWhole = lhs.shape().equals(m.result().shape());
        m.require(leftIsWhole || rhs.shape().equals(m.result().shape()), "one operand must have the shape of the sum");
        Value whole = leftIsWhole ? lhs : rhs, part = leftIsWhole ? rhs : lhs;
        List<Integer> axes = IntStream.range(whole.rank() - part.rank(), whole.rank())
                .boxed()
                .toList();
        Value spread = new QuantMath(m).broadcast(part, axes, whole);
        return give(
                m,
                m.op(HloMath.ADD, whole, spread)
                        .element(type(m, m.result(), 6, "output_"))
                        .value());
    }

    private static Outcome clip(Match m) {
        Value x = quantized(m, 0, 3, "");
        Value atLeast = m.call(HloMath.MAXIMUM, x, bound(m, 1, x));
        return give(m, m.call(HloMath.MINIMUM, atLeast, bound(m, 2, x)));
    }

    /** A bound is a scalar, or has one element for each scale. */
    private static Value bound(Match m, int operand, Value x) {
        QuantizedType type = QuantTypes.get(x);
        QuantMath b = new QuantMath(m);
        Value limit = integers(m, operand);
        boolean perAxis = !QuantTypes.isPerTensor(type);
        if (limit.rank() == 0 && !perAxis) return b.broadcast(as(m, type, limit), List.of(), x);
        if (limit.rank() == 0) return as(m, type, b.broadcast(limit, List.of(), x));
        m.require(limit.rank() == 1 && perAxis, "a bound must be a scalar, or have one element for each scale");
        return b.broadcast(as(m, QuantTypes.along(0, type), limit), List.of(type.axis()), x);
    }

    private static Draft product(Match m, OpDef def) {
        if (m.root().is(TfQuantized.DOT_HYBRID) || m.root().is(TfQuantized.CONVOLUTION_HYBRID))
            return m.op(def, m.operand(0), quantized(m, 1, 2, "rhs_")).element(DType.F32);
        return m.op(def, quantized(m, 0, 2, "lhs_"), quantized(m, 1, 4, "rhs_"))
                .element(type(m, m.result(), 6, "output_"));
    }

    private static Outcome dot(Match m) {
        DotAxes axes = new DotAxes(List.of(), List.of(), List.of(1), List.of(0));
        return give(
                m,
                product(m, HloLinear.DOT_GENERAL).set(HloAttrs.DOT_AXES, axes).value());
    }

    private static Outcome convolution(Match m) {
        int rank = m.operand(1).rank();
        m.require(rank >= 2 && m.operand(0).rank() == rank, "its operands must have one known rank");
        ConvolutionLayouts layouts =
                ConvolutionLayouts.parse(m.get(DIMENSION_NUMBERS).toArray(), rank);
        ConvAxes axes = new ConvAxes(
                layout(m, layouts.input(), 0), layout(m, layouts.kernel(), 1), layout(m, layouts.output(), 0));
        long[] strides = perAxis(m, "window_strides");
        long[] spreads = perAxis(m, "lhs_dilation"), dilations = perAxis(m, "rhs_dilation");
        long[] pads = new long[2 * (rank - 2)];
        String padding = m.get(Attr.string("padding"));
        if (padding.equals("EXPLICIT")) pads = list(m, "explicit_padding");
        m.require(pads.length == 2 * (rank - 2), "explicit_padding must have two numbers for each spatial axis");
        for (int i = 0; padding.equals("SAME") && i < rank - 2; i++) {
            long length = m.operand(0).shape().dim(axes.input().spatial().get(i));
            long window = m.operand(1).shape().dim(axes.kernel().spatial().get(i));
            m.require(length > 0 && window > 0, "SAME padding needs known sizes");
            long spread = (length - 1) * spreads[i] + 1;
            long reach = (Math.ceilDiv(spread, strides[i]) - 1) * strides[i] + (window - 1) * dilations[i] + 1;
            pads[2 * i] = Math.max(reach - spread, 0) / 2;
            pads[2 * i + 1] = Math.max(reach - spread, 0) - pads[2 * i];
        }
        Draft draft = product(m, HloLinear.CONVOLUTION)
                .set(HloAttrs.CONV_AXES, axes)
                .set(HloAttrs.WINDOW_STRIDES, strides)
                .set(HloAttrs.LHS_DILATION, spreads)
                .set(HloAttrs.RHS_DILATION, dilations)
                .set(HloAttrs.PADDING, Tensor.ofLongs(DType.I64, Shape.of(rank - 2, 2), pads));
        for (Attr<Long> groups : List.of(HloAttrs.FEATURE_GROUP_COUNT, HloAttrs.BATCH_GROUP_COUNT))
            draft.set(groups, m.get(groups.orElse(1L)));
        return give(m, draft.value());
    }

    private static ConvAxes.Layout layout(Match m, List<Integer> axes, int batchAt) {
        m.require(axes.size() == m.operand(1).rank(), "its dimension_numbers do not fit the rank of its operands");
        return new ConvAxes.Layout(axes.get(batchAt), axes.get(1 - batchAt), axes.subList(2, axes.size()));
    }

    /** An empty list stands for ones. */
    private static long[] perAxis(Match m, String name) {
        int count = m.operand(1).rank() - 2;
        long[] given = list(m, name);
        if (given.length == 0) return LongStream.generate(() -> 1).limit(count).toArray();
        m.require(
                given.length == count && Arrays.stream(given).allMatch(each -> each > 0),
                name + " must have a positive number for each spatial axis");
        return given;
    }

    private static long[] list(Match m, String name) {
        return m.get(Attr.i64(name).list().orElse(List.of())).stream()
                .mapToLong(Long::longValue)
                .toArray();
    }

    /** Takes anything but the ops that these rules are for. */
    static final class NoneLeft implements Legalize.Target {
        @Override
        public @Nullable String refusal(Operation op) {
            return TfQuantized.UNIFORM.contains(op.def()) ? "it has no lowering" : null;
        }

        @Override
        public String fix(Operation op, String why) {
            return why.contains("known")
                    ? "fix the model's input shapes with --input-tensor NAME=1x224x224x3"
                    : "export the model with constant scales, or in float to quantize it with --quantize";
        }

        @Override
        public String complaint() {
            return "cannot be stated with quantized types";
        }
    }
}
