package dev.tenon.lite.target;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.Tfl;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The reference kernels of TensorFlow Lite for Microcontrollers: what each takes, and how an app registers it. */
final class MicroKernels {
    private static final int MAX_RANK = 6;
    static final int MAX_CONCATENATED = 10;

    /** Each line has element types, or "any", and then the ops whose data may have them. */
    private static final String TYPES = """
            any: assign_variable broadcast_to call_once if read_variable reshape shape squeeze var_handle while
            f32: ceil cos exp floor floor_div floor_mod l2_pool_2d log round sin sqrt square
            f32 i8: add_n arg_max arg_min batch_to_space_nd cumsum depth_to_space elu embedding_lookup gather gather_nd
            f32 i8: hard_swish l2_normalization log_softmax mirror_pad neg resize_bilinear space_to_batch_nd
            f32 i8: space_to_depth svdf
            f32 i8 i16: abs average_pool_2d batch_matmul conv_2d depthwise_conv_2d expand_dims fully_connected
            f32 i8 i16: leaky_relu logistic max_pool_2d mean prelu reduce_max reduce_min relu relu6
            f32 i8 i16: resize_nearest_neighbor rsqrt select_v2 softmax sum tanh transpose transpose_conv
            f32 i8 i16: unidirectional_sequence_lstm
            f32 i8 i32: div
            f32 i8 i16 i32: add dynamic_update_slice fill mul pad padv2 split split_v squared_difference sub unpack
            f32 i8 i16 i32 ui8: quantize
            f32 i8 i16 i32 i1: strided_slice
            f32 i8 i16 i32 i1 ui32: cast
            f32 i8 i16 i32 i64: greater maximum minimum pack
            f32 i8 i16 i32 i64 i1: concatenation slice
            f32 i8 i16 i32 i64 i1 ui8: reverse_v2
            f32 i8 i32 i64: greater_equal less less_equal zeros_like
            f32 i8 i32 i64 i1: equal not_equal
            i8 i16 ui8: dequantize
            i32 i64: broadcast_args
            i1: logical_and logical_not logical_or reduce_all
            """;

    private static final Map<String, List<String>> TYPES_BY_OP = new HashMap<>();

    static {
        for (String line : TYPES.split("\n", -1)) {
            String[] halves = line.split(": ", -1);
            if (halves.length < 2) continue;
            for (String op : halves[1].split(" ", -1)) TYPES_BY_OP.put(op, List.of(halves[0].split(" ", -1)));
        }
    }

    /** The words that the resolver's method names do not simply capitalize. */
    private static final Map<String, String> SPELLINGS =
            Map.of("2d", "2D", "matmul", "MatMul", "cumsum", "CumSum", "padv2", "PadV2", "lstm", "LSTM");

    private MicroKernels() {}

    static boolean has(OpDef def) {
        return TYPES_BY_OP.containsKey(def.shortName());
    }

    /** The method of {@code MicroMutableOpResolver} that registers an op. */
    static String resolverMethod(OpDef def) {
        StringBuilder name = new StringBuilder("Add");
        for (String word : def.shortName().split("_", -1)) {
            name.append(SPELLINGS.getOrDefault(word, Character.toUpperCase(word.charAt(0)) + word.substring(1)));
        }
        return name.toString();
    }

    /** Why the runtime cannot run an operator; null if it can. */
    static @Nullable String refusal(Operation op) {
        if (Tfl.isDetection(op)) return null;
        List<String> types = TYPES_BY_OP.get(op.def().shortName());
        if (types == null) return "tflite-micro has no such op";
        for (Value value : types.contains("any") ? List.<Value>of() : data(op)) {
            if (!types.contains(String.valueOf(Operators.storage(value))))
                return "tflite-micro's kernel does not take " + value.element();
        }
        if (Operators.tensors(op).stream().anyMatch(value -> value.element() == DType.STRING))
            return "tflite-micro has no strings";
        if (Operators.highestRank(op) > maxRank(op))
            return "tflite-micro's kernel takes at most " + maxRank(op) + " dimensions";
        String need = unmetNeed(op);
        return need == null ? null : "tflite-micro's kernel needs " + need;
    }

    static int maxRank(Operation op) {
        return switch (op.def().shortName()) {
            case "strided_slice", "l2_normalization" -> 4;
            case "broadcast_to", "pad", "padv2", "slice", "transpose", "batch_matmul" -> 5;
            default -> MAX_RANK;
        };
    }

    /** The values whose type selects the kernel's code. */
    private static List<Value> data(Operation op) {
        return switch (op.def().shortName()) {
            case "cast" -> Operators.tensors(op);
            case "split", "fill", "select_v2", "transpose_conv", "embedding_lookup" -> op.results();
            default -> List.of(op.operand(0));
        };
    }

    private static @Nullable String unmetNeed(Operation op) {
        return switch (op.def().shortName()) {
            case "conv_2d", "depthwise_conv_2d", "fully_connected", "batch_matmul", "unidirectional_sequence_lstm" ->
                notHybrid(op.operand(0), op.operand(1));
            case "transpose_conv" -> notHybrid(op.operand(2), op.operand(1));
            case "arg_max", "arg_min" ->
                op.result().element() == DType.I32 ? i32(op.operand(1), "axis") : "an i32 result";
            case "gather", "gather_nd" -> i32(op.operand(1), "index");
            case "concatenation" ->
                op.operandCount() <= MAX_CONCATENATED ? null : "at most " + MAX_CONCATENATED + " operands";
            case "broadcast_to",
                    "expand_dims",
                    "pad",
                    "padv2",
                    "resize_bilinear",
                    "resize_nearest_neighbor",
                    "transpose" -> constant(op.operands().subList(1, 2));
            case "strided_slice", "split_v" -> constant(op.operands().subList(1, op.operandCount()));
            case "fill", "split" -> constant(op.operands().subList(0, 1));
            default -> null;
        };
    }

    private static @Nullable String notHybrid(Value input, Value weights) {
        boolean hybrid = input.element() == DType.F32 && weights.element() != DType.F32;
        return hybrid ? "float weights for a float input; quantize the activations too, or nothing" : null;
    }

    private static @Nullable String i32(Value value, String what) {
        return value.element() == DType.I32 ? null : "an i32 " + what;
    }

    private static @Nullable String constant(List<Value> values) {
        return values.stream().allMatch(Operators::isFixed) ? null : "constant axes, sizes and positions";
    }
}
