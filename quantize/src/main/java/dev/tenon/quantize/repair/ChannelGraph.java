package dev.tenon.quantize.repair;

import static dev.tenon.lite.ops.TflMath.ABS;
import static dev.tenon.lite.ops.TflMath.ADD;
import static dev.tenon.lite.ops.TflMath.LEAKY_RELU;
import static dev.tenon.lite.ops.TflMath.LOGISTIC;
import static dev.tenon.lite.ops.TflMath.MAXIMUM;
import static dev.tenon.lite.ops.TflMath.MEAN;
import static dev.tenon.lite.ops.TflMath.MINIMUM;
import static dev.tenon.lite.ops.TflMath.MUL;
import static dev.tenon.lite.ops.TflMath.PRELU;
import static dev.tenon.lite.ops.TflMath.REDUCE_MAX;
import static dev.tenon.lite.ops.TflMath.REDUCE_MIN;
import static dev.tenon.lite.ops.TflMath.RELU;
import static dev.tenon.lite.ops.TflMath.RELU6;
import static dev.tenon.lite.ops.TflMath.SUB;
import static dev.tenon.lite.ops.TflMath.SUM;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Value;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflOp;
import dev.tenon.quantize.calibrate.Channels;
import dev.tenon.quantize.calibrate.Statistics;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which channels of a module can be multiplied by a positive factor without changing its results, and which must have
 * the same factor. Layers give and take factors, some ops pass them on, and all others hold them at 1.
 */
final class ChannelGraph {
    /** f(x * s) = f(x) * s for the first operand, as long as the number of channels stays. */
    private static final List<TflOp> HOMOGENEOUS = List.of(
            RELU,
            RELU6,
            LEAKY_RELU,
            PRELU,
            ABS,
            TflNn.MAX_POOL_2D,
            TflNn.AVERAGE_POOL_2D,
            TflNn.RESIZE_BILINEAR,
            TflNn.RESIZE_NEAREST_NEIGHBOR,
            TflArray.PAD,
            TflArray.MIRROR_PAD);

    private static final List<TflOp> RESHAPES = List.of(TflArray.RESHAPE, TflArray.SQUEEZE, TflArray.EXPAND_DIMS);
    private static final List<TflOp> REDUCTIONS = List.of(MEAN, SUM, REDUCE_MAX, REDUCE_MIN);
    private static final List<TflOp> PAIRWISE = List.of(ADD, SUB, MAXIMUM, MINIMUM);

    final Map<Value, Track> tracks = new LinkedHashMap<>();
    final Map<Operation, Layer> layers = new LinkedHashMap<>();

    /** Channel {@code start + i} of the result has the factor of channel {@code i % size} of an operand. */
    private record Link(int position, Track operand, int start, int count) {}

    ChannelGraph(IrModule module, Settings settings, Statistics statistics) {
        List<Operation> ops = module.walk();
        for (Operation op : ops) {
            Mode mode = settings.recipe().modeOf(op);
            if (!mode.isInteger()) continue;
            for (Value value :
                    Stream.concat(op.operands().stream(), op.results().stream()).toList()) {
                Channels seen =
                        value.constant() != null || tracks.containsKey(value) ? null : statistics.channels(value);
                if (seen != null) tracks.put(value, new Track(value, seen, mode == Mode.INT8 ? 0xff : 0xffff));
            }
        }
        for (Track track : tracks.values()) if (track.value.producer() == null) fix(track);
        // Backwards, so that a result's importance is complete before it is passed on.
        for (Operation op : ops.reversed()) {
            Track result = op.resultCount() == 1 ? tracks.get(op.result()) : null;
            boolean open = result != null && settings.recipe().modeOf(op).isInteger() && limitByActivation(op, result);
            List<Integer> followed =
                    open ? follow(op, Objects.requireNonNull(result), settings.perTensor()) : List.of();
            if (followed.isEmpty()) for (Value value : op.results()) fix(tracks.get(value));
            for (int i = 0; i < op.operandCount(); i++) {
                Track operand = tracks.get(op.operand(i));
                if (operand == null || followed.contains(i)) continue;
                fix(operand);
                operand.addPlainImportance();
            }
        }
    }

    private static void fix(@Nullable Track track) {
        if (track != null) for (Gain gain : track.gains) gain.limit(1, 1);
    }

    /** ReLU6 is a ReLU for a channel that stays clear of 6, both before and after it is scaled. */
    private static boolean limitByActivation(Operation op, Track result) {
        Activation activation = op.is(RELU6) ? Activation.RELU6 : op.get(Activation.ACTIVATION);
        if (activation != Activation.RELU6) return activation == Activation.NONE || activation == Activation.RELU;
        for (int c = 0; c < result.size(); c++) {
            double room = activation.high() / (Math.abs(result.high[c]) * result.margin(c));
            result.gains[c].limit(room > 1 ? 0 : 1, Math.max(room, 1));
        }
        return true;
    }

    /** The positions of the operands whose factors the op takes or passes on. */
    private List<Integer> follow(Operation op, Track result, boolean perTensor) {
        if (Linear.OPS.contains(op.def())) {
            int position = Linear.of(op).input;
            Track input = tracks.get(op.operand(position));
            Layer layer = input == null ? null : Layer.of(op, input, result, perTensor);
            if (layer == null) return List.of();
            layer.weigh();
            layers.put(op, layer);
            return List.of(position);
        }
        List<Link> links = links(op, result);
        for (Link link : links) {
            for (int i = 0; i < link.count; i++) {
                int from = i % link.operand.size();
                int to = link.start + i;
                link.operand.gains[from].join(result.gains[to]);
                double power = link.operand.power[from];
                link.operand.importance[from] +=
                        result.importance[to] * (op.is(MUL) && power > 0 ? result.power[to] / power : 1);
            }
        }
        return links.stream().map(Link::position).toList();
    }

    private List<Link> links(Operation op, Track result) {
        boolean joins = op.is(TflArray.CONCATENATION);
        boolean sideBySide = joins && isLastAxis(op.get(ArrayAttrs.AXIS), op.result());
        List<Link> links = new ArrayList<>();
        int start = 0;
        for (int position : carriers(op)) {
            Track operand = tracks.get(op.operand(position));
            if (operand == null) return List.of();
            boolean flattens = RESHAPES.contains(op.def()) && result.size() % operand.size() == 0;
            if (!sideBySide && !flattens && operand.size() != result.size()) return List.of();
            links.add(new Link(position, operand, start, sideBySide ? operand.size() : result.size()));
            if (sideBySide) start += operand.size();
        }
        return links;
    }

    /** The operands whose channels reach the result. */
    private static int[] carriers(Operation op) {
        if (op.is(TflArray.CONCATENATION) || PAIRWISE.contains(op.def()))
            return IntStream.range(0, op.operandCount()).toArray();
        if (op.is(MUL)) return new int[] {isGate(op.operand(0), op.result()) ? 1 : 0};
        long[] axes = REDUCTIONS.contains(op.def()) ? op.operand(1).constantInts() : null;
        boolean keepsChannels = axes != null && Arrays.stream(axes).noneMatch(axis -> isLastAxis(axis, op.operand(0)));
        return keepsChannels || HOMOGENEOUS.contains(op.def()) || RESHAPES.contains(op.def())
                ? new int[] {0}
                : new int[0];
    }

    /** Either operand of a product can carry its factors; a gate has none to give. */
    private static boolean isGate(Value operand, Value product) {
        return operand.constant() != null
                || operand.producer(LOGISTIC) != null
                || !operand.shape().equals(product.shape());
    }

    private static boolean isLastAxis(long axis, Value value) {
        return axis == -1 || axis == value.rank() - 1;
    }
}
