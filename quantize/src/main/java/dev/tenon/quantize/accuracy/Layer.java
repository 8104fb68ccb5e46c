package dev.tenon.quantize.accuracy;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.kernels.Window;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.quantize.calibrate.Trials;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An op with constant weights, seen as groups of matrix products: at each place of its result, an output channel is the
 * dot product of its filter with a patch of the input, plus a bias. A patch has {@link #depth} channels at each tap.
 */
final class Layer {
    private static final Set<Linear> KINDS = EnumSet.of(Linear.CONV, Linear.DEPTHWISE, Linear.DENSE, Linear.TRANSPOSED);

    final Operation op;
    final Linear kind;
    final Tensor weights;

    /** The type that clips no weight. */
    final QuantizedType covering;

    final int outputs;
    final int depth;
    final int taps;

    private final @Nullable Window window;

    private Layer(Operation op, Tensor weights, QuantizedType covering) {
        this.covering = covering;
        this.op = op;
        this.weights = weights;
        kind = Linear.of(op);
        outputs = (int) weights.shape().dim(kind.outputAxis);
        depth = kind == Linear.DEPTHWISE ? 1 : (int) weights.shape().dim(kind.inputAxis);
        taps = weights.length() / outputs / depth;
        window = kind == Linear.DENSE ? null : windowOf(op, weights.shape());
    }

    /** Null for other ops, and for weights that are not to be fitted. */
    static @Nullable Layer of(Operation op, Destination destination) {
        if (!Linear.OPS.contains(op.def()) || !KINDS.contains(Linear.of(op))) return null;
        Value operand = op.operand(Linear.WEIGHTS);
        Tensor weights = operand.constant();
        if (weights == null || weights.size() == 0 || operand.element() != DType.F32) return null;
        QuantizedType covering = destination.weightsOf(op, weights);
        if (covering == null) return null;
        Layer layer = new Layer(op, weights, covering);
        boolean isPlain = Trials.isActivation(layer.input())
                && layer.input().producer(Tfl.STATE) == null
                && op.get(Activation.ACTIVATION).isClamp();
        return isPlain && (!layer.hasBias() || op.operand(layer.kind.bias).constant() != null) ? layer : null;
    }

    private static Window windowOf(Operation op, Shape filter) {
        Window given = TflNn.WINDOW_2D.of(Inference.of(op));
        List<Window.Axis> axes = new ArrayList<>();
        for (Window.Axis axis : given.axes())
            axes.add(new Window.Axis(filter.dim(axes.size() + 1), axis.stride(), axis.dilation(), axis.padding()));
        return new Window(axes, false);
    }

    Value input() {
        return op.operand(kind.input);
    }

    boolean hasBias() {
        return Linear.biasOf(op) != null;
    }

    /** Zeros if there is none. */
    float[] bias() {
        return hasBias()
                ? Objects.requireNonNull(op.operand(kind.bias).constant()).floats()
                : new float[outputs];
    }

    /** The elements of a patch, and of a filter. */
    int features() {
        return taps * depth;
    }

    int groups(Shape input) {
        return window == null ? 1 : (int) input.dim(-1) / depth;
    }

    /** The weights, with a row for each output channel. */
    float[][] filters() {
        float[] values = weights.floats();
        float[][] filters = new float[outputs][features()];
        for (int output = 0; output < outputs; output++) {
            float[] filter = filters[output];
            if (kind != Linear.DEPTHWISE) System.arraycopy(values, output * filter.length, filter, 0, filter.length);
            else for (int tap = 0; tap < taps; tap++) filter[tap] = values[tap * outputs + output];
        }
        return filters;
    }

    /** Whether the weights have fewer than eight bits. */
    boolean isCoarse() {
        return covering.max() < Byte.MAX_VALUE;
    }

    /** Gives the op a candidate's weights and bias. {@code trial} runs while they are plain floats. */
    void become(Candidate candidate, Runnable trial) {
        float[] values = new float[weights.length()];
        byte[] steps = new byte[values.length];
        int pitch = kind == Linear.DEPTHWISE ? outputs : 1;
        Parallel.each(outputs, Math.ceilDiv(Parallel.ELEMENTS, features()), output -> {
            float[] filter = candidate.filters[output];
            float inverse = 1 / candidate.scales[output];
            for (int k = 0, at = kind == Linear.DEPTHWISE ? output : output * filter.length;
                    k < filter.length;
                    k++, at += pitch) {
                values[at] = filter[k];
                steps[at] = (byte) Math.round(filter[k] * inverse);
            }
        });
        Builder builder = new Builder(Tfl.CONST, op);
        if (candidate.techniques.contains(Technique.CORRECT_BIAS))
            replace(kind.bias, builder.constant(Tensor.ofFloats(Shape.of(outputs), candidate.bias)));
        replace(Linear.WEIGHTS, builder.constant(Tensor.of(weights.type(), MemorySegment.ofArray(values))));
        trial.run();
        List<Double> scales = new ArrayList<>();
        for (int i = 0; i < covering.scales().size(); i++) scales.add((double) candidate.scales[i]);
        QuantizedType type = new QuantizedType(
                covering.storage(),
                covering.min(),
                covering.max(),
                covering.expressed(),
                scales,
                covering.zeroPoints(),
                covering.axis());
        Tensor integers = Tensor.of(weights.type().with(type), MemorySegment.ofArray(steps));
        replace(
                Linear.WEIGHTS,
                builder.op(TflQuantization.DEQUANTIZE, integers)
                        .type(weights.type())
                        .value());
    }

    private void replace(int operand, Value value) {
        Operation old = Objects.requireNonNull(op.operand(operand).producer());
        op.setOperand(operand, value);
        if (old.isUnused()) old.erase();
    }

    /** The index in the input of the first channel under a tap, or -1 if the tap meets nothing at this place. */
    int under(int place, int tap, Shape input, Shape result) {
        if (window == null) return place * depth;
        int pixel = kind == Linear.TRANSPOSED
                ? pixelFeeding(window, place, tap, input, result)
                : window.pixelUnder(place, tap, input);
        return pixel < 0 ? -1 : pixel * (int) input.dim(-1);
    }

    /** The inverse of {@link Window#pixelUnder}, for a window that slides over the result. */
    private static int pixelFeeding(Window window, long place, long tap, Shape input, Shape result) {
        long pixel = 0, pitch = 1;
        for (int i = window.axes().size() - 1; i >= 0; i--) {
            Window.Axis axis = window.axis(i);
            long wide = result.dim(window.imageAxis(i)), narrow = input.dim(window.imageAxis(i));
            long start = place % wide + axis.padBefore(wide) - tap % axis.size() * axis.dilation();
            if (start < 0 || start % axis.stride() != 0 || start / axis.stride() >= narrow) return -1;
            pixel += start / axis.stride() * pitch;
            pitch *= narrow;
            place /= wide;
            tap /= axis.size();
        }
        return (int) (pixel + place * pitch);
    }
}
