package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.Arrays;
import java.util.List;

/** A convolution of (images, filter, optional bias), or its transpose, of (result shape, filter, images, optional bias). */
public record Convolution(int rank, Filter layout, Window.Source window, boolean transposed) implements Window.Sliding {
    /** The order of a filter's axes. For a transposed convolution, "in" is the result and "out" the operand. */
    public enum Filter {
        SPACE_IN_OUT,
        OUT_SPACE_IN,
        IN_SPACE_OUT,
        /** Depthwise: each channel has as many filters as the last axis says. */
        SPACE_IN_MULTIPLIER,
        /** Depthwise, with the channels and their multiplier in one axis. */
        ONE_SPACE_OUT;

        /** The input channels that each output channel reads. */
        long depth(Shape filter) {
            return switch (this) {
                case SPACE_IN_OUT -> filter.dim(-2);
                case OUT_SPACE_IN -> filter.dim(-1);
                case IN_SPACE_OUT -> filter.dim(0);
                case SPACE_IN_MULTIPLIER, ONE_SPACE_OUT -> 1;
            };
        }

        long outputs(Shape filter) {
            return switch (this) {
                case OUT_SPACE_IN -> filter.dim(0);
                case SPACE_IN_MULTIPLIER ->
                    filter.slice(filter.rank() - 2, filter.rank()).size();
                default -> filter.dim(-1);
            };
        }
    }

    public static Convolution of(int rank, Filter layout, Window.Source window) {
        return new Convolution(rank, layout, window, false);
    }

    public static Convolution transposed(int rank, Filter layout, Window.Source window) {
        return new Convolution(rank, layout, window, true);
    }

    private int images() {
        return transposed ? 2 : 0;
    }

    private int bias() {
        return transposed ? 3 : 2;
    }

    @Override
    public void infer(Inference op) {
        Window slides = window.of(op);
        Shape x = op.shape(images(), rank);
        Shape filter = op.shape(1, rank);
        int channelAxis = slides.channelAxis();
        Shape wide = transposed ? resultOfTranspose(op, slides, x) : x;
        long channels = wide.dim(channelAxis);
        long depth = layout.depth(filter);
        long outputs = layout.outputs(filter);
        if (layout == Filter.SPACE_IN_MULTIPLIER)
            op.requireSame("the input depth", channels, "the filter's", filter.dim(-2));
        if (channels > 0
                && depth >= 0
                && (depth == 0 || channels % depth != 0 || (outputs > 0 && outputs % (channels / depth) != 0))) {
            throw new InvalidOpException("a filter of shape " + filter + " does not fit " + channels + " channels");
        }
        Shape narrow = slides.slide(wide).withDim(channelAxis, outputs);
        if (transposed && !narrow.isCompatibleWith(x)) {
            throw new InvalidOpException(
                    "a result of shape " + wide + " needs an input of shape " + narrow + ", not " + x);
        }
        Shape result = transposed ? wide : narrow;
        if (op.hasOperand(bias())) {
            op.requireSame("the bias length", op.shape(bias(), 1).dim(0), "the result depth", result.dim(channelAxis));
        }
        op.result(op.element(images()), result);
    }

    private Shape resultOfTranspose(Inference op, Window slides, Shape x) {
        long[] sizes = op.ints(0);
        op.require(
                sizes == null || Arrays.stream(sizes).allMatch(size -> size >= 0),
                "the result cannot have a negative size");
        Shape given = op.shapeFrom(0);
        Shape known = Shape.ofRank(rank).withDim(0, x.dim(0));
        boolean spatialOnly = given.rank() == rank - 2;
        if (spatialOnly) {
            for (int i = 0; i < given.rank(); i++) known = known.withDim(slides.imageAxis(i), given.dim(i));
        } else {
            known = known.merge(given);
        }
        // Only a given depth can make the convolution a grouped one.
        if (known.dim(slides.channelAxis()) != Shape.UNKNOWN) return known;
        Shape filter = op.shape(1, rank);
        return known.withDim(
                slides.channelAxis(), layout == Filter.SPACE_IN_MULTIPLIER ? filter.dim(-2) : layout.depth(filter));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return op.element(images()) == DType.F32
                && op.element(1) == DType.F32
                && !window.of(op).channelsFirst();
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Shape shape = op.resultType(0).shape();
        double[] y = new double[Tensor.lengthOf(shape)];
        if (op.hasOperand(bias())) {
            double[] bias = op.tensor(bias()).doubles();
            for (int at = 0; at < y.length; at += bias.length) System.arraycopy(bias, 0, y, at, bias.length);
        }
        Tensor x = op.tensor(images());
        if (y.length > 0 && x.size() > 0)
            accumulate(window.of(op), transposed ? shape : x.shape(), x.floats(), op.tensor(1), y);
        return List.of(Tensor.ofDoubles(DType.F32, shape, y));
    }

    /** Visits every product of the forward convolution of images of shape {@code wide}; the transpose reverses each. */
    private void accumulate(Window slides, Shape wide, float[] x, Tensor filter, double[] y) {
        int taps = slides.taps();
        int channels = (int) wide.dim(-1);
        int depth = (int) layout.depth(filter.shape());
        int outputs = (int) layout.outputs(filter.shape());
        int groups = channels / depth;
        int perGroup = outputs / groups;
        float[] weights = byTapInOut(filter.floats(), taps, depth, outputs);
        int places = (transposed ? x.length : y.length) / outputs;
        for (int tap = 0; tap < taps; tap++) {
            for (int place = 0; place < places; place++) {
                int pixel = slides.pixelUnder(place, tap, wide);
                for (int group = 0; pixel >= 0 && group < groups; group++) {
                    int wideAt = pixel * channels + group * depth;
                    int narrowAt = place * outputs + group * perGroup;
                    int row = tap * depth * outputs + group * perGroup;
                    int in = 0;
                    for (; !transposed && in + 4 <= depth; in += 4, row += 4 * outputs) {
                        addFourRows(x, wideAt + in, weights, row, outputs, y, narrowAt, perGroup);
                    }
                    for (; in < depth; in++, row += outputs) {
                        for (int out = 0; out < perGroup; out++) {
                            double weight = weights[row + out];
                            if (transposed) y[wideAt + in] += x[narrowAt + out] * weight;
                            else y[narrowAt + out] += x[wideAt + in] * weight;
                        }
                    }
                }
            }
        }
    }

    /** Nearly all the time goes here, and four rows at once spare most loads and stores of the sums. */
    private static void addFourRows(
            float[] x, int from, float[] weights, int row, int pitch, double[] y, int to, int count) {
        double a = x[from];
        double b = x[from + 1];
        double c = x[from + 2];
        double d = x[from + 3];
        for (int at = row; at < row + count; at++, to++) {
            y[to] += a * weights[at]
                    + b * weights[at + pitch]
                    + c * weights[at + 2 * pitch]
                    + d * weights[at + 3 * pitch];
        }
    }

    private float[] byTapInOut(float[] weights, int taps, int depth, int outputs) {
        if (layout != Filter.OUT_SPACE_IN && layout != Filter.IN_SPACE_OUT) return weights;
        boolean outFirst = layout == Filter.OUT_SPACE_IN;
        float[] ordered = new float[weights.length];
        int at = 0;
        for (int tap = 0; tap < taps; tap++) {
            for (int in = 0; in < depth; in++) {
                for (int out = 0; out < outputs; out++) {
                    ordered[at++] =
                            weights[outFirst ? (out * taps + tap) * depth + in : (in * taps + tap) * outputs + out];
                }
            }
        }
        return ordered;
    }
}
