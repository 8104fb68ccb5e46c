package dev.tenon.quantize.repair;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflMath;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** An op with weights, which can undo the factors of its input's channels and give its result's channels others. */
final class Layer {
    /** With a scale for each row, this many rows or weights tell what all would. */
    private static final int ENOUGH_ROWS = 64, ENOUGH_WEIGHTS = 1 << 15;

    /** Larger weights are not worth the memory. */
    private static final long MOST_WEIGHTS = 1 << 24;

    private static final double STEPS = 127;

    final Track input;
    final Track output;

    private final Operation op;
    private final Linear linear;
    private final Tensor weights;
    private final boolean perTensor;

    /** A row makes one channel of the result, from so many columns. */
    private final int columns;

    private final int rowsPerGroup;
    private final int taps;
    private final int stride;

    /** For every {@code stride}th row: the largest weight in each column. */
    private final float[][] peaks;

    private Layer(Operation op, Tensor weights, Track input, Track output, boolean perTensor) {
        this.op = op;
        this.weights = weights;
        this.input = input;
        this.output = output;
        this.perTensor = perTensor;
        linear = Linear.of(op);
        int rows = output.size();
        columns = linear == Linear.DEPTHWISE ? 1 : (int) weights.shape().dim(linear.inputAxis);
        rowsPerGroup = linear == Linear.DENSE ? rows : rows / (input.size() / columns);
        taps = weights.length() / rows / columns;
        stride = perTensor || rowsPerGroup < rows
                ? 1
                : Math.max(1, rows / Math.max(ENOUGH_ROWS, ENOUGH_WEIGHTS / columns));
        peaks = new float[Math.ceilDiv(rows, stride)][];
    }

    /** Null if the op's weights or bias cannot be changed. */
    static @Nullable Layer of(Operation op, Track input, Track output, boolean perTensor) {
        Linear linear = Linear.of(op);
        Tensor weights = op.operand(Linear.WEIGHTS).constant();
        Value bias = Linear.biasOf(op);
        if (weights == null
                || weights.dtype() != DType.F32
                || !op.operand(Linear.WEIGHTS).hasOneUse()) return null;
        if (weights.size() == 0 || weights.size() > MOST_WEIGHTS || (bias != null && bias.constant() == null))
            return null;
        long depth = weights.shape().dim(linear.inputAxis);
        // A dense layer may flatten its input; a convolution may have groups, or several filters for a channel.
        boolean fits = switch (linear) {
            case DENSE, DEPTHWISE -> depth % input.size() == 0;
            case CONV -> input.size() % depth == 0;
            default -> input.size() == depth;
        };
        return fits ? new Layer(op, weights, input, output, perTensor) : null;
    }

    private int channel(int row, int column) {
        int index = row / rowsPerGroup * columns + column;
        return index < input.size() ? index : index % input.size();
    }

    private double importance(int row) {
        return output.importance[row] * output.activity[row] * stride;
    }

    /** Reads the weights, and passes the result's importance, which must be complete, back to the input. */
    void weigh() {
        float[] all = weights.floats();
        Shape shape = weights.shape();
        int rowRun = Tensor.lengthOf(shape.slice(linear.outputAxis + 1, shape.rank()));
        int columnRun = Tensor.lengthOf(shape.slice(linear.inputAxis + 1, shape.rank()));
        // The taps lie between the two axes if the rows come first, and else in front of both.
        int tapRun = linear.outputAxis == 0 ? columns : all.length / taps;
        for (int k = 0; k < peaks.length; k++) {
            int row = k * stride;
            double importance = importance(row);
            peaks[k] = new float[columns];
            for (int column = 0; column < columns; column++) {
                double energy = 0;
                for (int tap = 0; tap < taps; tap++) {
                    float weight = Math.abs(all[row * rowRun + column * columnRun + tap * tapRun]);
                    if (weight > peaks[k][column]) peaks[k][column] = weight;
                    energy += weight * weight;
                }
                input.importance[channel(row, column)] += importance * energy;
            }
        }
    }

    /** The largest weight of each row, with the present factors. */
    private double[] rowPeaks() {
        double[] inverse = new double[input.size()];
        Arrays.setAll(inverse, c -> 1 / input.factor(c));
        double[] largest = new double[peaks.length];
        for (int k = 0; k < peaks.length; k++) {
            int first = channel(k * stride, 0);
            double peak = 0;
            for (int column = 0, c = first; column < columns; column++, c = c + 1 == inverse.length ? 0 : c + 1) {
                double weight = peaks[k][column] * inverse[c];
                if (weight > peak) peak = weight;
            }
            largest[k] = peak * output.factor(k * stride);
        }
        return largest;
    }

    /** What each row's step must cover. */
    private double[] covered() {
        double[] largest = rowPeaks();
        if (perTensor) Arrays.fill(largest, Arrays.stream(largest).max().orElse(0));
        return largest;
    }

    /** What rounding the weights is predicted to cost. */
    double noise() {
        double[] covered = covered();
        double[] groupPower = new double[output.size() / rowsPerGroup];
        for (int group = 0; group < groupPower.length; group++) {
            for (int column = 0; column < columns; column++) {
                int c = channel(group * rowsPerGroup, column);
                groupPower[group] += input.power[c] * input.factor(c) * input.factor(c);
            }
        }
        double sum = 0;
        for (int k = 0; k < covered.length; k++) {
            int row = k * stride;
            double step = covered[k] / STEPS / output.factor(row);
            sum += importance(row) * step * step * groupPower[row / rowsPerGroup];
        }
        return sum * taps / 12;
    }

    /** Tells the result's gains by how much their rows could grow, with the steps as they are. */
    void proposeRows() {
        double[] largest = rowPeaks();
        double[] covered = covered();
        for (int k = 0; k < largest.length; k++) output.gains[k * stride].root().propose(covered[k] / largest[k]);
    }

    /** Tells the input's gains by how much they could shrink, which makes their columns grow, likewise. */
    void proposeColumns() {
        double[] covered = covered();
        double[] share = new double[input.size()];
        for (int k = 0; k < peaks.length; k++) {
            if (covered[k] == 0) continue;
            double unit = output.factor(k * stride) / covered[k];
            for (int column = 0; column < columns; column++) {
                int c = channel(k * stride, column);
                share[c] = Math.max(share[c], peaks[k][column] * unit);
            }
        }
        for (int c = 0; c < share.length; c++) input.gains[c].root().propose(input.factor(c) / share[c]);
    }

    /** Multiplies the factors into the weights and the bias. */
    void apply() {
        Builder b = new Builder(Tfl.CONST, op);
        Tensor given = Tensor.ofFloats(Shape.of(output.size()), output.factors());
        int rows = rowsPerGroup < output.size() ? output.size() : 1;
        float[] undone = new float[rows * columns];
        for (int i = 0; i < undone.length; i++)
            undone[i] = (float) (1 / input.factor(channel(i / columns, i % columns)));
        Shape ones = Shape.of(LongStream.generate(() -> 1).limit(weights.rank()).toArray());
        Tensor taken =
                Tensor.ofFloats(ones.withDim(linear.inputAxis, columns).withDim(linear.outputAxis, rows), undone);
        Tensor scaled =
                times(b, times(b, weights, taken), given.reshape(ones.withDim(linear.outputAxis, output.size())));
        if (!taken.isAll(1) || !given.isAll(1)) op.setOperand(Linear.WEIGHTS, b.constant(scaled));
        Value operand = Linear.biasOf(op);
        Tensor bias = operand == null ? null : operand.constant();
        if (bias != null && !given.isAll(1)) op.setOperand(linear.bias, b.constant(times(b, bias, given)));
    }

    private static Tensor times(Builder b, Tensor x, Tensor factors) {
        return factors.isAll(1) ? x : b.op(TflMath.MUL, x, factors).evaluate();
    }
}
