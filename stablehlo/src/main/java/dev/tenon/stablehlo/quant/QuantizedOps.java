package dev.tenon.stablehlo.quant;

import static dev.tenon.stablehlo.ops.HloArray.BROADCAST;
import static dev.tenon.stablehlo.ops.HloArray.BROADCAST_IN_DIM;
import static dev.tenon.stablehlo.ops.HloArray.CONCATENATE;
import static dev.tenon.stablehlo.ops.HloArray.DYNAMIC_BROADCAST_IN_DIM;
import static dev.tenon.stablehlo.ops.HloArray.DYNAMIC_GATHER;
import static dev.tenon.stablehlo.ops.HloArray.DYNAMIC_PAD;
import static dev.tenon.stablehlo.ops.HloArray.DYNAMIC_RESHAPE;
import static dev.tenon.stablehlo.ops.HloArray.DYNAMIC_SLICE;
import static dev.tenon.stablehlo.ops.HloArray.DYNAMIC_UPDATE_SLICE;
import static dev.tenon.stablehlo.ops.HloArray.GATHER;
import static dev.tenon.stablehlo.ops.HloArray.GET_DIMENSION_SIZE;
import static dev.tenon.stablehlo.ops.HloArray.PAD;
import static dev.tenon.stablehlo.ops.HloArray.REAL_DYNAMIC_SLICE;
import static dev.tenon.stablehlo.ops.HloArray.RESHAPE;
import static dev.tenon.stablehlo.ops.HloArray.REVERSE;
import static dev.tenon.stablehlo.ops.HloArray.SCATTER;
import static dev.tenon.stablehlo.ops.HloArray.SET_DIMENSION_SIZE;
import static dev.tenon.stablehlo.ops.HloArray.SLICE;
import static dev.tenon.stablehlo.ops.HloArray.TORCH_INDEX_SELECT;
import static dev.tenon.stablehlo.ops.HloArray.TRANSPOSE;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.math.Recoding;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.stablehlo.ops.HloLinear;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.ops.HloReduce;
import dev.tenon.stablehlo.ops.HloWindow;
import dev.tenon.stablehlo.types.QuantTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an op does to quantized operands. */
public final class QuantizedOps {
    public static final List<OpDef> PRODUCTS =
            List.of(HloLinear.DOT, HloLinear.DOT_GENERAL, HloLinear.CONVOLUTION, HloLinear.DYNAMIC_CONV);

    /** These say by their result's type where the axis of the scales goes. */
    private static final List<OpDef> FOLLOW_THE_AXIS =
            List.of(BROADCAST_IN_DIM, DYNAMIC_BROADCAST_IN_DIM, RESHAPE, DYNAMIC_RESHAPE, TRANSPOSE);

    /** Each element of the result is one of an operand, picked by its place. */
    private static final List<OpDef> MOVES = List.of(
            BROADCAST,
            CONCATENATE,
            DYNAMIC_GATHER,
            DYNAMIC_PAD,
            DYNAMIC_SLICE,
            DYNAMIC_UPDATE_SLICE,
            GATHER,
            PAD,
            REAL_DYNAMIC_SLICE,
            REVERSE,
            SLICE,
            TORCH_INDEX_SELECT,
            SET_DIMENSION_SIZE,
            HloMath.SELECT);

    /** These look only at the order of their operands, which is that of the stored integers. */
    private static final List<OpDef> ORDERINGS =
            List.of(HloMath.MAXIMUM, HloMath.MINIMUM, HloMath.CLAMP, HloMath.COMPARE);

    private static final List<OpDef> CARRIERS = List.of(
            GET_DIMENSION_SIZE,
            HloMath.BITCAST_CONVERT,
            HloControl.TUPLE,
            HloControl.GET_TUPLE_ELEMENT,
            HloControl.OPTIMIZATION_BARRIER);

    private QuantizedOps() {}

    /** Whether the op gives the right result if it is run on the stored integers, or is no business of the scales. */
    public static boolean worksOnStorage(Operation op) {
        if (!Hlo.owns(op.def()) || !op.has(Trait.PURE) || op.has(Trait.CONSTANT)) return true;
        if (CARRIERS.contains(op.def())) return true;
        if (FOLLOW_THE_AXIS.contains(op.def())) return followsTheAxis(op);
        if (ORDERINGS.contains(op.def())) return onlyType(op) != null;
        QuantizedType type = MOVES.contains(op.def()) ? onlyType(op) : null;
        return type != null && QuantTypes.isPerTensor(type);
    }

    private static boolean followsTheAxis(Operation op) {
        QuantizedType from = QuantTypes.of(op.operand(0)), to = QuantTypes.of(op.result());
        if (from == null || to == null) return false;
        return QuantTypes.isPerTensor(from) == QuantTypes.isPerTensor(to)
                && QuantTypes.along(to.axis(), from).equals(to);
    }

    /** The type of all quantized operands and results, if they have just one. */
    private static @Nullable QuantizedType onlyType(Operation op) {
        List<QuantizedType> types = Stream.concat(op.operands().stream(), op.results().stream())
                .flatMap(value -> Stream.ofNullable(QuantTypes.of(value)))
                .distinct()
                .toList();
        return types.size() == 1 ? types.getFirst() : null;
    }

    /** The type in which a product of two 8-bit operands is summed exactly; null for any other op. */
    public static @Nullable QuantizedType sumType(Operation op) {
        if (!PRODUCTS.contains(op.def())) return null;
        QuantizedType left = QuantTypes.of(op.operand(0)), right = QuantTypes.of(op.operand(1));
        if (left == null || right == null || !QuantTypes.isPerTensor(left)) return null;
        if (left.storage().bytes() > 1 || right.storage().bytes() > 1) return null;
        List<Double> scales = right.scales().stream()
                .map(scale -> scale * QuantTypes.scale(left))
                .toList();
        if (QuantTypes.isPerTensor(right)) return QuantTypes.centred(DType.I32, scales, QuantizedType.PER_TENSOR);
        int at = channelAxes(op).indexOf(right.axis());
        if (at < 0) return null;
        int axis = op.has(HloAttrs.CONV_AXES)
                ? op.get(HloAttrs.CONV_AXES).output().feature()
                : op.result().rank() - channelAxes(op).size() + at;
        return QuantTypes.centred(DType.I32, scales, axis);
    }

    /** The axes of a product's right side that only it gives to the result. */
    static List<Integer> channelAxes(Operation product) {
        if (product.has(HloAttrs.CONV_AXES))
            return List.of(product.get(HloAttrs.CONV_AXES).kernel().batch());
        List<Integer> axes = new ArrayList<>(
                IntStream.range(0, product.operand(1).rank()).boxed().toList());
        if (product.is(HloLinear.DOT)) return axes.stream().skip(1).toList();
        axes.removeAll(product.get(HloAttrs.DOT_AXES).rhsBatch());
        axes.removeAll(product.get(HloAttrs.DOT_AXES).rhsContracted());
        return axes;
    }

    /** Whether the op adds or subtracts whole steps of its result, and so need not round. */
    public static boolean addsWholeSteps(Operation op) {
        QuantizedType result = op.is(HloMath.ADD) || op.is(HloMath.SUBTRACT) ? QuantTypes.of(op.result()) : null;
        return result != null
                && op.operands().stream()
                        .map(QuantTypes::of)
                        .allMatch(type -> type != null && QuantTypes.haveSameSteps(type, result));
    }

    /** Gives the operands of a reduction or a scatter the wider quantized types that its body computes in. */
    public static void promoteOperands(Operation op) {
        boolean scatters = op.is(SCATTER);
        if (!scatters && !op.is(HloReduce.REDUCE) && !op.is(HloWindow.REDUCE_WINDOW)) return;
        int count = op.resultCount();
        for (int i = 0; i < 2 * count; i++) {
            int position = scatters && i >= count ? i + 1 : i;
            Value operand = op.operand(position);
            QuantizedType wanted = QuantTypes.of(op.body(0).argument(i));
            if (wanted != null && !wanted.equals(operand.element()))
                op.setOperand(position, new QuantMath(op).emit(HloMath.UNIFORM_QUANTIZE, wanted, operand));
        }
    }

    /** Replaces the op by one on floats, between a dequantize of each operand and a quantize of each result. */
    public static void computeOnFloats(Operation op) {
        QuantMath b = new QuantMath(op);
        List<Value> operands = new ArrayList<>();
        for (Value operand : op.operands()) {
            QuantizedType type = QuantTypes.of(operand);
            operands.add(type == null ? operand : b.emit(HloMath.UNIFORM_DEQUANTIZE, type.expressed(), operand));
        }
        List<Type> types = new ArrayList<>();
        for (Value result : op.results()) {
            QuantizedType type = QuantTypes.of(result);
            types.add(type == null ? result.type() : result.tensorType().with(type.expressed()));
        }
        Operation floats = b.insert(new Operation(op.def(), op.location(), operands, types, op.attributes()));
        List<Value> results = new ArrayList<>();
        for (Value result : floats.results()) {
            QuantizedType type = QuantTypes.of(op.result(result.index()));
            results.add(type == null ? result : b.emit(HloMath.UNIFORM_QUANTIZE, type, result));
        }
        op.replaceWith(results);
    }

    public static boolean recodes(Operation op) {
        return op.def().semantics() instanceof Recoding;
    }

    /** Whether the op computes with the numbers that quantized operands or results stand for. */
    static boolean computes(Operation op) {
        return QuantTypes.areOn(op) && !recodes(op) && !worksOnStorage(op);
    }
}
