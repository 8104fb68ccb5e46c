package dev.tenon.stablehlo.quant;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Folding;
import dev.tenon.ir.Inference;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloLinear;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.types.QuantTypes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Recognises int8 products that are written out in f32 or i32 between calls of {@code uniform_quantize} and
 * {@code uniform_dequantize} functions, and states them with quantized types. The forms are
 * {@code (q1 * q2 - z1 * q2) * s} with constant weights, and {@code (q1 - z1) * (q2 - z2) * s}.
 */
public final class ComposeQuantizedTypes implements Pass {
    private static final List<OpDef> SPREADS = List.of(HloMath.CONVERT, HloArray.RESHAPE, HloArray.BROADCAST_IN_DIM);

    /** A constant is looked for behind at most this many converts, reshapes and broadcasts. */
    private static final int MOST_SPREADS = 6;

    private final boolean trustsNames;

    /** Unless it {@code trustsNames}, the pass runs each function to see that it does what its name says. */
    public ComposeQuantizedTypes(boolean trustsNames) {
        this.trustsNames = trustsNames;
    }

    /** An operand of the product: quantized integers in a wider type, with or without their zero point. */
    private record Side(RecodingCall call, boolean centred) {}

    @Override
    public String name() {
        return "compose-uniform-quantized-type";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        Map<String, Operation> symbols = module.symbols();
        Predicate<RecodingCall> trusted = call -> trustsNames || call.keepsItsWord(symbols);
        List<Operation> replaced = new ArrayList<>();
        for (Operation op : module.walk()) {
            RecodingCall last = RecodingCall.dequantizing(op);
            if (last != null && compose(last, trusted)) replaced.add(op);
        }
        replaced.forEach(ComposeQuantizedTypes::eraseWithSources);
    }

    private static boolean compose(RecodingCall last, Predicate<RecodingCall> trusted) {
        RecodingCall rounding = RecodingCall.quantizing(last.op().operand(0).producer());
        if (rounding == null || !rounding.type().equals(last.type())) return false;
        Operation scaling = rounding.op().operand(0).producer(HloMath.MULTIPLY);
        if (scaling == null) return false;
        int scaleAt = constantOf(scaling.operand(1)) != null ? 1 : 0;
        Tensor scales = constantOf(scaling.operand(scaleAt));
        Operation toFloats = scaling.operand(1 - scaleAt).producer(HloMath.CONVERT);
        Value sum = toFloats == null ? scaling.operand(1 - scaleAt) : toFloats.operand(0);
        Operation correcting = sum.producer(HloMath.SUBTRACT);
        Operation product = (correcting == null ? sum : correcting.operand(0)).producer();
        if (scales == null
                || !holdsSums(sum)
                || product == null
                || !(product.is(HloLinear.CONVOLUTION) || product.is(HloLinear.DOT_GENERAL))) return false;
        Side left = sideOf(product.operand(0)), right = sideOf(product.operand(1));
        if (left == null || !isCorrected(left, product, correcting)) return false;
        Tensor weights = right == null ? weightsOf(product, scales, left.call.type()) : null;
        if (right == null ? weights == null : correcting != null || !multiplies(left, right, scales)) return false;
        if (!Stream.of(left.call, rounding, last).allMatch(trusted) || (right != null && !trusted.test(right.call)))
            return false;

        Builder builder = new Builder(Hlo.CONSTANT, last.op());
        builder.setLocation(product.location());
        QuantMath b = new QuantMath(builder);
        Value lhs = quantized(b, left);
        Value rhs = right != null ? quantized(b, right) : b.constant(Objects.requireNonNull(weights));
        Type type = product.result().tensorType().with(last.type());
        Value result = b.insert(new Operation(
                        product.def(), product.location(), List.of(lhs, rhs), List.of(type), product.attributes()))
                .result();
        last.op().result().replaceAllUsesWith(b.emit(HloMath.UNIFORM_DEQUANTIZE, DType.F32, result));
        return true;
    }

    private static Value quantized(QuantMath b, Side side) {
        return b.emit(HloMath.UNIFORM_QUANTIZE, side.call.type(), side.call.op().operand(0));
    }

    private static @Nullable Side sideOf(Value operand) {
        Operation centring = operand.producer(HloMath.SUBTRACT);
        Operation widening = (centring == null ? operand : centring.operand(0)).producer(HloMath.CONVERT);
        RecodingCall call = widening == null
                ? null
                : RecodingCall.quantizing(widening.operand(0).producer());
        if (call == null || !holdsSums(operand)) return null;
        if (centring == null) return new Side(call, call.zero() == 0);
        return isAll(centring.operand(1), call.zero()) ? new Side(call, true) : null;
    }

    /** A narrower type would round or wrap around. */
    private static boolean holdsSums(Value value) {
        return value.element() == DType.F32 || value.element() == DType.I32;
    }

    private static boolean multiplies(Side left, Side right, Tensor scales) {
        double product = QuantTypes.scale(left.call.type()) * QuantTypes.scale(right.call.type());
        return right.centred && scales.isSplat() && QuantTypes.areClose(scales.asDouble(), product);
    }

    /** Whether what is subtracted from the product, if anything, is just what the left side's zero point adds to it. */
    private static boolean isCorrected(Side left, Operation product, @Nullable Operation correcting) {
        if (correcting == null) return left.centred;
        long zero = left.centred ? 0 : left.call.zero();
        Tensor weights = constantOf(product.operand(1));
        if (weights == null) return false;
        Operation twin = correcting.operand(1).producer(product.def());
        if (twin != null) {
            return twin.attributes().equals(product.attributes())
                    && twin.operand(0).type().equals(product.operand(0).type())
                    && isAll(twin.operand(0), zero)
                    && weights.equals(constantOf(twin.operand(1)));
        }
        Tensor given = constantOf(correcting.operand(1));
        if (given == null || !product.operand(0).shape().isStatic()) return false;
        Tensor zeros = Tensor.splat(
                product.operand(0).shape(), Tensor.scalar(product.operand(0).dtype(), (double) zero));
        double[] expected = evaluate(product, List.of(zeros, weights)).doubles(), actual = given.doubles();
        return IntStream.range(0, actual.length).allMatch(i -> actual[i] == expected[i]);
    }

    /** The right side as int8, with each channel's share of the scale. Null if it is not constant, or is not int8. */
    private static @Nullable Tensor weightsOf(Operation product, Tensor merged, QuantizedType input) {
        Tensor weights = constantOf(product.operand(1));
        List<Integer> channels = QuantizedOps.channelAxes(product);
        if (weights == null || channels.size() != 1 || merged.size() == 0) return null;
        double[] values = weights.doubles();
        if (Arrays.stream(values).anyMatch(value -> value != (byte) value)) return null;
        int axis = product.is(HloLinear.CONVOLUTION)
                ? product.get(HloAttrs.CONV_AXES).output().feature()
                : merged.rank() - 1;
        int count = (int) merged.shape().dim(axis),
                run = Tensor.lengthOf(merged.shape().slice(axis + 1, merged.rank()));
        double[] all = merged.doubles();
        for (int i = 0; i < all.length; i++)
            if (!(all[i] > 0 && Double.isFinite(all[i])) || all[i] != all[i / run % count * run]) return null;
        List<Double> scales = IntStream.range(0, count)
                .mapToObj(channel -> all[channel * run] / QuantTypes.scale(input))
                .toList();
        return QuantTypes.as(
                QuantTypes.centred(DType.I8, scales, channels.getFirst()),
                Tensor.ofDoubles(DType.I8, weights.shape(), values));
    }

    private static boolean isAll(Value value, long number) {
        Tensor constant = constantOf(value);
        return constant != null && constant.isAll((double) number);
    }

    private static @Nullable Tensor constantOf(Value value) {
        Deque<Operation> spreads = new ArrayDeque<>();
        Value source = value;
        for (Operation op = source.producer();
                op != null && SPREADS.contains(op.def()) && spreads.size() < MOST_SPREADS;
                op = source.producer()) {
            if (QuantTypes.areOn(op)) return null;
            spreads.push(op);
            source = op.operand(0);
        }
        Tensor constant = source.constant();
        if (constant == null) return null;
        for (Operation op : spreads) constant = evaluate(op, List.of(constant));
        return constant;
    }

    private static Tensor evaluate(Operation op, List<Tensor> operands) {
        return Folding.evaluate(Inference.of(op.def(), op.attributes(), operands, Operation.typesOf(op.results())))
                .getFirst();
    }

    /** A call is never dead by itself, since its function might have effects. These have none. */
    private static void eraseWithSources(Operation last) {
        Deque<Operation> pending = new ArrayDeque<>(List.of(last));
        while (!pending.isEmpty()) {
            Operation op = pending.pop();
            if (op.isErased() || !(op.isDead() || op == last || (op.isUnused() && RecodingCall.quantizing(op) != null)))
                continue;
            for (Value operand : op.operands()) if (operand.producer() != null) pending.push(operand.producer());
            op.erase();
        }
    }
}
