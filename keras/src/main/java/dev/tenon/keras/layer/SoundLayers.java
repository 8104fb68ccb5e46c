package dev.tenon.keras.layer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.Refusal;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.kernels.Padding;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfLinear;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Layers that turn sound into spectrograms. */
final class SoundLayers {
    static final List<Layer> LAYERS = List.of(
            Layer.droppingMask("MelSpectrogram", SoundLayers::mel),
            Layer.droppingMask("STFTSpectrogram", SoundLayers::stft));

    /** The most elements of a filter bank, which is computed on the heap. */
    private static final long MAX_BANK = 1 << 24;

    private SoundLayers() {}

    private static Value mel(Call call) {
        Graph g = call.graph();
        int length = count(call.option("fft_length"));
        Value bank = g.constant(melBank(call, length / 2 + 1));
        Value frames = centredFrames(g, g.cast(call.input(), DType.F32), length, count(call.option("sequence_stride")));
        Value spectra = g.op(TfLinear.RFFT, g.mul(frames, window(call, length)), Tensor.ints(length))
                .element(DType.C64)
                .value();
        Value y = g.op(TfMath.COMPLEX_ABS, spectra).element(DType.F32).value();
        y = g.matmul(g.call(TfMath.POW, y, Graph.scalar(call.option("mag_exp").number(), y)), bank);
        call.options().ignore("top_db", "min_power", "ref_power");
        if (call.option("power_to_db").bool(true)) y = decibels(call, y);
        return g.cast(
                Layout.moveAxis(g, y, y.rank() - 1, y.rank() - 2), call.policy().compute());
    }

    /** The first frame has its middle at the first sample, and the sound is mirrored beyond its ends. */
    private static Value centredFrames(Graph g, Value sound, int length, int stride) {
        int last = sound.rank() - 1;
        if (last < 0) throw Refusal.invalid("its input has no axes");
        long[] widths = new long[2 * sound.rank()];
        Arrays.fill(widths, 2 * last, widths.length, length / 2);
        Value padded = g.op(TfArray.MIRROR_PAD, sound, Tensor.ints(widths).reshape(sound.rank(), 2))
                .set(ArrayAttrs.MODE, ArrayAttrs.Mirror.REFLECT)
                .value();
        Value starts =
                g.call(TfArray.RANGE, Graph.index(0), g.add(g.size(padded, last), 1 - length), Graph.index(stride));
        Value places =
                g.add(g.expand(starts, 1), g.call(TfArray.RANGE, Graph.index(0), Graph.index(length), Graph.index(1)));
        return g.call(TfArray.GATHER_V2, padded, places, Graph.index(last));
    }

    /** A raised cosine in the middle of a frame. As in TensorFlow, only one of even length is periodic. */
    private static Tensor window(Call call, int length) {
        int span = count(call.option("sequence_length"));
        if (span > length) throw call.option("sequence_length").expected("at most fft_length");
        Json name = call.option("window");
        if (name.isNull()) return Tensor.scalar(DType.F32, 1);
        double mean = switch (name.string("")) {
            case "hann" -> 0.5;
            case "hamming" -> 0.54;
            default -> throw name.unsupported();
        };
        double[] weights = new double[length];
        for (int i = 0; i < span; i++)
            weights[(length - span) / 2 + i] =
                    span == 1 ? 1 : mean - (1 - mean) * Math.cos(2 * Math.PI * i / (span - span % 2));
        return Tensor.ofDoubles(DType.F32, Shape.of(length), weights);
    }

    /** Triangles that are evenly spaced in mels, each reaching to its neighbours' peaks. None takes the bin of 0 Hz. */
    private static Tensor melBank(Call call, int bins) {
        int bands = count(call.option("num_mel_bins"));
        if ((long) bins * bands > MAX_BANK)
            throw Refusal.unsupported("its filter bank has more than " + MAX_BANK + " elements");
        double nyquist = call.option("sampling_rate").number() / 2;
        double lowest = mels(call.option("min_freq").number());
        double spacing = (mels(call.option("max_freq").number()) - lowest) / (bands + 1);
        double[] weights = new double[bins * bands];
        for (int bin = 1; bin < bins; bin++) {
            double place = (mels(nyquist * bin / (bins - 1)) - lowest) / spacing;
            for (int band = 0; band < bands; band++)
                weights[bin * bands + band] = Math.max(0, 1 - Math.abs(place - band - 1));
        }
        return Tensor.ofDoubles(DType.F32, Shape.of(bins, bands), weights);
    }

    private static double mels(double hertz) {
        return 1127 * Math.log1p(hertz / 700);
    }

    /** The floor lies {@code top_db} below the loudest value of the whole batch. */
    private static Value decibels(Call call, Value power) {
        Graph g = call.graph();
        double least = call.option("min_power").number();
        double reference = Math.max(Math.abs(call.option("ref_power").number()), least);
        Value levels = g.add(
                g.mul(g.call(TfMath.LOG, atLeast(g, power, least)), 10 / Math.log(10)), -10 * Math.log10(reference));
        Value loudest = g.reduce(
                TfMath.MAX, levels, false, LongStream.range(0, levels.rank()).toArray());
        return g.call(
                TfMath.MAXIMUM, levels, g.add(loudest, -call.option("top_db").number()));
    }

    /** Each channel is convolved with the layer's weights, which already hold its window and its scaling. */
    private static Value stft(Call call) {
        Graph g = call.graph();
        call.options().ignore("window", "periodic", "scaling");
        boolean channelsFirst = Layout.of(call, 1).channelsFirst();
        if (call.input().rank() != 3)
            throw Refusal.invalid(
                    "its input needs 3 axes, and is " + call.input().type());
        Value x = channelsFirst ? call.input() : g.transpose(call.input(), 0, 2, 1);
        Value tracks = g.reshape(x, List.of(Graph.index(-1), g.size(x, 2), Graph.index(1)));
        Value spectra = inMode(call, tracks);
        Value channels = g.size(x, 1), steps = g.size(spectra, 1), bins = g.size(spectra, 2);
        Value y = g.reshape(spectra, List.of(Graph.index(-1), channels, steps, bins));
        if (call.option("expand_dims").bool(false)) return channelsFirst ? y : g.transpose(y, 0, 2, 3, 1);
        y = g.reshape(g.transpose(y, 0, 2, 1, 3), List.of(Graph.index(-1), steps, g.mul(channels, bins)));
        return channelsFirst ? g.transpose(y, 0, 2, 1) : y;
    }

    private static Value inMode(Call call, Value tracks) {
        Graph g = call.graph();
        String mode = call.option("mode").string("log");
        if (mode.equals("real") || mode.equals("imag")) return part(call, tracks, mode);
        Value real = part(call, tracks, "real"), imaginary = part(call, tracks, "imag");
        if (mode.equals("angle")) return g.call(TfMath.ATAN2, imaginary, real);
        if (mode.equals("stft")) return g.concat(List.of(real, imaginary), 2);
        Value power = g.add(g.call(TfMath.SQUARE, real), g.call(TfMath.SQUARE, imaginary));
        Value magnitude = g.call(TfMath.SQRT, atLeast(g, power, FeatureLayers.EPSILON));
        return switch (mode) {
            case "psd" -> g.mul(power, bothSides(power));
            case "magnitude" -> magnitude;
            case "log" -> g.call(TfMath.LOG, magnitude);
            default -> throw call.option("mode").unsupported();
        };
    }

    /** Every bin but the first and the last also stands for its negative frequency. */
    private static Tensor bothSides(Value power) {
        double[] factors = new double[Math.toIntExact(power.shape().dim(2))];
        Arrays.setAll(factors, i -> i == 0 || i == factors.length - 1 ? 1 : 2);
        return Tensor.ofDoubles(power.dtype(), Shape.of(factors.length), factors);
    }

    private static Value part(Call call, Value tracks, String name) {
        long span = count(call.option("frame_length"));
        long length = call.option("fft_length").integer(Math.max(1, Long.highestOneBit(span - 1) * 2));
        long step = call.option("frame_step").integer(span / 2);
        Padding padding = switch (call.option("padding").string("valid")) {
            case "valid" -> Padding.VALID;
            case "same" -> Padding.SAME;
            default -> throw call.option("padding").unsupported();
        };
        Sliding frames = new Sliding(new Layout(1, false), List.of(span), List.of(step), List.of(1L), padding, false);
        return frames.convolve(call.graph(), tracks, call.weight(name + "_kernel", span, 1, length / 2 + 1));
    }

    private static Value atLeast(Graph g, Value x, double bound) {
        return g.call(TfMath.MAXIMUM, x, Graph.scalar(bound, x));
    }

    private static int count(Json option) {
        return Math.toIntExact(Sliding.positive(option, 1).getFirst());
    }
}
