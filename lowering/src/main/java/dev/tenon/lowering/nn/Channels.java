package dev.tenon.lowering.nn;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import dev.tenon.tensorflow.ops.TfWindows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;

/** Lowers the ops that scale and shift each channel, to plain arithmetic that later fuses with its neighbours. */
final class Channels {
    private Channels() {}

    static Outcome biasAdd(Match m) {
        return m.replaceWith(m.call(TfMath.ADD_V2, m.operand(0), alongChannels(m, m.operand(1))));
    }

    static Outcome batchNorm(Match m) {
        List<Value> results = m.root().results();
        for (Value scratch : results.subList(3, results.size()))
            m.require(scratch.isUnused(), "its gradient is needed");
        Value x = m.operand(0);
        Value mean = m.operand(3);
        Value variance = m.operand(4);
        if (m.get(TfNn.IS_TRAINING)) return training(m, x);
        Value gain = gain(m, variance);
        Value shift = m.call(TfMath.SUB, m.operand(2), m.call(TfMath.MUL, mean, gain));
        return replace(m, scaleAndShift(m, x, gain, shift), mean, variance);
    }

    /** Of (x, mean, variance, offset, scale). */
    static Outcome globalNorm(Match m) {
        Input scale = m.get(TfNn.SCALES) ? m.operand(4) : m.call(TfMath.ONES_LIKE, m.operand(4));
        return m.replaceWith(m.op(TfNn.FUSED_BATCH_NORM, m.operand(0), scale, m.operand(3), m.operand(1), m.operand(2))
                .set(TfNn.EPSILON, m.get(TfNn.VARIANCE_EPSILON))
                .set(TfNn.IS_TRAINING, false)
                .value());
    }

    private static Outcome training(Match m, Value x) {
        int rank = m.result().rank();
        int channels = channelsFirst(m) ? 1 : rank - 1;
        long[] others =
                LongStream.range(0, rank).filter(axis -> axis != channels).toArray();
        Value mean = m.call(TfMath.MEAN, x, Tensor.ints(others));
        Value centered = m.call(TfMath.SUB, x, alongChannels(m, mean));
        Value variance = m.call(TfMath.MEAN, m.call(TfMath.SQUARE, centered), Tensor.ints(others));
        Value y = scaleAndShift(m, centered, gain(m, variance), m.operand(2));

        // The variance that is handed out is the unbiased one.
        Length samples = Length.ONE;
        for (long axis : others) samples = samples.times(Length.of(x, (int) axis));
        Value count = Moves.cast(m, samples.emit(m), DType.F32);
        Value freedom = m.call(
                TfMath.MAXIMUM, m.call(TfMath.SUB, count, Tensor.scalar(DType.F32, 1)), Tensor.scalar(DType.F32, 1));
        Value unbiased = m.call(TfMath.MUL, variance, m.call(TfMath.REAL_DIV, count, freedom));
        return replace(m, y, movingAverage(m, m.operand(3), mean), movingAverage(m, m.operand(4), unbiased));
    }

    private static Value movingAverage(Match m, Value old, Value fresh) {
        float factor = m.get(TfNn.AVERAGE_FACTOR);
        if (factor == 1) return fresh;
        return m.call(
                TfMath.ADD_V2,
                m.call(TfMath.MUL, old, Tensor.scalar(DType.F32, 1 - factor)),
                m.call(TfMath.MUL, fresh, Tensor.scalar(DType.F32, factor)));
    }

    private static Value gain(Match m, Value variance) {
        Value damped = m.call(TfMath.ADD_V2, variance, Tensor.scalar(variance.dtype(), m.get(TfNn.EPSILON)));
        return m.call(TfMath.MUL, m.operand(1), m.call(TfMath.RSQRT, damped));
    }

    private static Value scaleAndShift(Match m, Value x, Value gain, Value shift) {
        return m.call(TfMath.ADD_V2, m.call(TfMath.MUL, x, alongChannels(m, gain)), alongChannels(m, shift));
    }

    private static Outcome replace(Match m, Value y, Value mean, Value variance) {
        List<Value> results = new ArrayList<>(List.of(y, mean));
        results.addAll(Collections.nCopies(m.root().resultCount() - 2, variance));
        return m.replaceWith(results);
    }

    private static boolean channelsFirst(Match m) {
        return TfWindows.isChannelsFirst(m.get(TfWindows.DATA_FORMAT));
    }

    private static Value alongChannels(Match m, Value vector) {
        if (!channelsFirst(m)) return vector;
        m.require(m.result().rank() >= 2, "the rank must be known if the channels come first");
        List<Length> shape = new ArrayList<>(Collections.nCopies(m.result().rank() - 1, Length.ONE));
        shape.set(0, Length.of(vector, 0));
        return Moves.reshape(m, vector, shape);
    }
}
