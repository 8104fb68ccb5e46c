package dev.tenon.lowering.quant;

import static dev.tenon.lite.ops.TflQuantization.DEQUANTIZE;
import static dev.tenon.lite.ops.TflQuantization.QUANTIZE;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.stablehlo.math.Recoding;
import dev.tenon.stablehlo.types.QuantTypes;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An op that only picks elements gives the same before rounding as after. So conversions pass it, until they meet. */
final class IntegerMoves {
    private static final List<OpDef> BY_PLACE = List.of(
            TflArray.RESHAPE,
            TflArray.SQUEEZE,
            TflArray.EXPAND_DIMS,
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
            TflArray.PAD,
            TflArray.PADV2,
            TflArray.MIRROR_PAD,
            TflArray.TILE,
            TflArray.BROADCAST_TO,
            TflArray.SPACE_TO_BATCH_ND,
            TflArray.BATCH_TO_SPACE_ND,
            TflArray.SPACE_TO_DEPTH,
            TflArray.DEPTH_TO_SPACE,
            TflControl.DYNAMIC_UPDATE_SLICE,
            TflMath.SELECT,
            TflMath.SELECT_V2);

    private static final List<OpDef> BY_VALUE = List.of(
            TflMath.MAXIMUM, TflMath.MINIMUM, TflMath.RELU, TflMath.REDUCE_MAX, TflMath.REDUCE_MIN, TflNn.MAX_POOL_2D);

    private static final List<OpDef> PICKING =
            Stream.concat(BY_PLACE.stream(), BY_VALUE.stream()).toList();

    /** How far back it is checked that a value is bounded. */
    private static final int MOST_STEPS = 8;

    /** Requantizing shifts up by the ratio of the steps, within 32 bits. */
    private static final double MOST_REFINEMENT = 0x1p14;

    static final List<Rule> RULES = List.of(
            Rule.of("requantize", QUANTIZE, IntegerMoves::requantize),
            Rule.of("quantize-earlier", QUANTIZE, IntegerMoves::quantizeEarlier),
            Rule.of("dequantize-later", PICKING, IntegerMoves::dequantizeLater),
            Rule.of("measure-quantized", TflArray.SHAPE, IntegerMoves::measure));

    private IntegerMoves() {}

    private static Outcome requantize(Match m) {
        QuantizedType to = QuantTypes.of(m.result());
        if (to == null) return m.decline("");
        Value source = IntegerBuiltins.source(m.operand(0));
        if (source == null) {
            Tensor reals = m.operand(0).constant();
            return reals == null || QuantTypes.of(m.operand(0)) != null
                    ? m.decline("")
                    : m.replaceWith(Recoding.quantize(reals, to));
        }
        QuantizedType from = QuantTypes.get(source);
        if (from.equals(to)) return m.replaceWith(source);
        Tensor stored = source.constant();
        if (stored != null) return m.replaceWith(Recoding.quantize(Recoding.dequantize(stored), to));
        m.require(from.storage().bytes() == 1 && to.storage().bytes() == 1, "it is not between 8-bit types");
        m.require(QuantTypes.scale(from) <= MOST_REFINEMENT * QuantTypes.scale(to), "the kernel would overflow");
        return m.replaceWith(m.edit(m.root()).setOperand(0, source));
    }

    private static boolean picks(Operation op) {
        Activation fused = op.get(Activation.ACTIVATION);
        return PICKING.contains(op.def())
                && op.result().element() == DType.F32
                && (fused == Activation.NONE || fused == Activation.RELU);
    }

    private static Outcome quantizeEarlier(Match m) {
        Operation op = m.operand(0).producer();
        if (op == null || !picks(op) || op.resultCount() != 1 || !op.result().hasOneUse()) return m.decline("");
        if (BY_VALUE.contains(op.def()) && !isBounded(op.result(), MOST_STEPS)) return m.decline("");
        QuantizedType type = QuantTypes.get(m.result());
        m.setLocation(op.location());
        return m.replaceWith(onIntegers(m, op, type, reals -> {
            Tensor constant = reals.constant();
            return constant != null
                    ? m.constant(Recoding.quantize(constant, type))
                    : m.op(QUANTIZE, reals).element(type).value();
        }));
    }

    /**
     * Whether only quantized values and constants lead to this one. The quantize kernel wraps around on an infinity,
     * which a maximum would have hidden from it.
     */
    private static boolean isBounded(Value reals, int steps) {
        Operation op = reals.producer();
        if (op == null || steps == 0) return false;
        if (op.has(Trait.CONSTANT) || op.is(DEQUANTIZE)) return true;
        boolean isPlain = picks(op) || Linear.OPS.contains(op.def()) || op.is(TflMath.ADD) || op.is(TflNn.BATCH_MATMUL);
        return isPlain
                && reals.hasOneUse()
                && op.operands().stream()
                        .allMatch(operand ->
                                operand.isNone() || operand.element() != DType.F32 || isBounded(operand, steps - 1));
    }

    private static Outcome dequantizeLater(Match m) {
        QuantizedType type = m.root().operands().stream()
                .flatMap(operand -> Stream.ofNullable(IntegerBuiltins.source(operand)))
                .map(QuantTypes::get)
                .findFirst()
                .orElse(null);
        if (type == null || !picks(m.root()) || !QuantTypes.isPerTensor(type)) return m.decline("");
        List<Value> results = onIntegers(m, m.root(), type, reals -> exactly(m, reals, type));
        return m.replaceWith(
                results.stream().map(each -> m.call(DEQUANTIZE, each)).toList());
    }

    private static Value exactly(Match m, Value reals, QuantizedType type) {
        Value source = IntegerBuiltins.source(reals);
        if (source != null && source.element().equals(type)) return source;
        Tensor constant = m.requireConstant(reals, "an operand of another type");
        Tensor stored = Recoding.quantize(constant, type);
        m.require(Recoding.dequantize(stored).equals(constant), "a constant is not on the levels");
        return m.constant(stored);
    }

    private static List<Value> onIntegers(Match m, Operation op, QuantizedType type, UnaryOperator<Value> convert) {
        List<Value> operands = op.operands();
        operands.replaceAll(operand -> operand.element() == DType.F32 ? convert.apply(operand) : operand);
        Value unchanged = unchanged(op, operands, type);
        if (unchanged != null) return List.of(unchanged);
        return m.op(op.def(), operands)
                .attributes(op.attributes())
                .types(op.results().stream()
                        .map(result -> result.tensorType().with(type))
                        .toList())
                .values();
    }

    /** The operand of a clamp that no value of the type can pass; null for any other op. */
    private static @Nullable Value unchanged(Operation op, List<Value> operands, QuantizedType type) {
        if (op.is(TflMath.RELU)) return type.zeroPoints().getFirst() == type.min() ? operands.getFirst() : null;
        if (!op.is(TflMath.MAXIMUM) && !op.is(TflMath.MINIMUM)) return null;
        for (int side = 0; side < 2; side++) {
            Tensor bound = operands.get(side).constant();
            Value x = operands.get(1 - side);
            if (bound != null
                    && bound.isAll((double) (op.is(TflMath.MAXIMUM) ? type.min() : type.max()))
                    && bound.shape().broadcastsTo(x.shape())) return x;
        }
        return null;
    }

    private static Outcome measure(Match m) {
        Value source = IntegerBuiltins.source(m.operand(0));
        return source == null ? m.decline("") : m.replaceWith(m.edit(m.root()).setOperand(0, source));
    }
}
