package dev.tenon.kernels;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Resamples NHWC images to the height and width in the second operand. Only the nearest neighbour keeps the type. */
public record Resize(Method method) implements Semantics {
    /** How a result pixel follows from the input's. */
    public enum Method {
        NEAREST,
        BILINEAR,
        BICUBIC,
        AREA
    }

    /** Along one axis, the input positions that one result position reads, and their weights. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Taps(long[] positions, double[] weights) {}

    public static final Attr<Boolean> ALIGN_CORNERS = Attr.bool("align_corners").orElse(false);
    public static final Attr<Boolean> HALF_PIXEL_CENTERS =
            Attr.bool("half_pixel_centers").orElse(false);

    /** TensorFlow looks cubic weights up in a table of this many steps, so its positions are rounded to them. */
    private static final int CUBIC_STEPS = 1024;

    @Override
    public void infer(Inference op) {
        Shape x = op.shape(0, 4);
        Shape size = Shape.ofRank(2).merge(op.shapeFrom(1));
        op.require(size.dim(0) != 0 && size.dim(1) != 0, "the new size must be positive");
        op.require(!op.get(ALIGN_CORNERS) || !op.get(HALF_PIXEL_CENTERS), "align_corners excludes half_pixel_centers");
        op.result(
                method == Method.NEAREST || op.element(0) instanceof QuantizedType ? op.element(0) : DType.F32,
                Shape.of(x.dim(0), size.dim(0), size.dim(1), x.dim(3)));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return op.element(0) instanceof DType type
                && (type.isFloat() || (type.isInteger() && type.bytes() < 8))
                && op.shape(0).size() != 0;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        TensorType type = op.resultType(0);
        Shape shape = op.shape(0);
        double[] values = op.tensor(0).doubles();
        for (int axis = 1; axis <= 2; axis++) {
            List<Taps> taps = taps(op, shape.dim(axis), type.shape().dim(axis));
            values = resample(values, shape, axis, taps);
            shape = shape.withDim(axis, taps.size());
        }
        return List.of(Tensor.ofDoubles(type.dtype(), shape, values));
    }

    /** Resamples one axis of NHWC images. */
    public static double[] resample(double[] x, Shape shape, int axis, List<Taps> taps) {
        double[] y = new double[Tensor.lengthOf(shape.withDim(axis, taps.size()))];
        int inner = (int) shape.slice(axis + 1, 4).size();
        int at = 0;
        for (int start = 0; start < x.length; start += inner * (int) shape.dim(axis)) {
            for (Taps each : taps) {
                for (int t = 0; t < each.weights.length; t++) {
                    int from = start + (int) each.positions[t] * inner;
                    for (int i = 0; i < inner; i++) y[at + i] += x[from + i] * each.weights[t];
                }
                at += inner;
            }
        }
        return y;
    }

    /** The taps of each result position. Positions are computed in float, as TensorFlow does, to round the same way. */
    public List<Taps> taps(Inference op, long from, long to) {
        boolean corners = op.get(ALIGN_CORNERS);
        boolean centers = op.get(HALF_PIXEL_CENTERS);
        float scale = corners && to > 1 ? (float) (from - 1) / (float) (to - 1) : (float) from / (float) to;
        List<Taps> all = new ArrayList<>();
        for (int i = 0; i < to; i++) {
            float middle = (centers ? i + 0.5f : (float) i) * scale;
            float at = centers ? middle - 0.5f : middle;
            long low = (long) Math.floor(at);
            float fraction = at - (float) low;
            Taps taps = switch (method) {
                case NEAREST -> run(corners ? Math.round(middle) : (long) middle, 1);
                case BILINEAR -> run(low, 1 - fraction, fraction);
                case BICUBIC -> cubic(low, Math.rint(fraction * CUBIC_STEPS) / CUBIC_STEPS, centers, from);
                case AREA -> area(at, (i + 1) * scale, scale);
            };
            for (int t = 0; t < taps.positions.length; t++)
                taps.positions[t] = Math.clamp(taps.positions[t], 0, from - 1);
            all.add(taps);
        }
        return all;
    }

    static Taps run(long first, double... weights) {
        return new Taps(LongStream.range(first, first + weights.length).toArray(), weights);
    }

    /** With half-pixel centres, this is Keys' kernel, and taps beyond the edge are dropped instead of moved onto it. */
    private static Taps cubic(long low, double fraction, boolean centers, long length) {

        double[] weights = new double[4];
        double sum = 0;
        for (int t = 0; t < 4; t++) {
            double d = Math.abs(t - 1 - fraction);
            if (centers && (low + t - 1 < 0 || low + t - 1 >= length)) continue;
            weights[t] = Sampler.cubic(0, centers ? 0.5 : 0.75, d);
            sum += weights[t];
        }
        for (int t = 0; t < 4; t++) weights[t] /= sum;
        return run(low - 1, weights);
    }

    private static Taps area(float start, float end, float scale) {
        long first = (long) start;
        double[] weights = new double[(int) (Math.ceil(end) - (double) first)];
        for (int t = 0; t < weights.length; t++) {
            weights[t] = (Math.min(end, first + t + 1.0) - Math.max(start, (double) (first + t))) / scale;
        }
        return run(first, weights);
    }
}
