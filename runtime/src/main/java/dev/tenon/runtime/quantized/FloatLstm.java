package dev.tenon.runtime.quantized;

import static dev.tenon.lite.ops.TflRecurrent.CELL_STATE;
import static dev.tenon.lite.ops.TflRecurrent.GATE_BIASES;
import static dev.tenon.lite.ops.TflRecurrent.INPUT_WEIGHTS;
import static dev.tenon.lite.ops.TflRecurrent.OUTPUT_STATE;
import static dev.tenon.lite.ops.TflRecurrent.RECURRENT_WEIGHTS;

import dev.tenon.ir.DType;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflRecurrent;
import dev.tenon.runtime.Frame;
import dev.tenon.runtime.Kernel;
import dev.tenon.runtime.Register;
import org.jspecify.annotations.Nullable;

/** A long short-term memory, for one step or along a sequence. It updates its two states in place. */
final class FloatLstm implements Kernel.Step {
    private static final int INPUT = 0;
    private static final int FORGET = 1;
    private static final int CELL = 2;
    private static final int OUTPUT = 3;

    /** The operand by which each gate looks at the cell state; the cell gate has none. */
    private static final int[] PEEPHOLES = {9, 10, Integer.MAX_VALUE, 11};

    private static final int PROJECTION = 16;
    private static final int PROJECTION_BIAS = 17;
    private static final int NORM_WEIGHTS = 20;

    private final Frame frame;
    private final Activation activation;
    private final float cellClip;
    private final float projectionClip;
    private final boolean timeMajor;
    private final int depth;
    private final int cells;
    private final int width;
    private final int batches;
    private final int times;
    private final float[][] gates;

    static @Nullable Kernel compile(Operation op) {
        for (Value operand : op.operands()) if (!operand.isNone() && operand.element() != DType.F32) return null;
        boolean usual = op.get(TflRecurrent.KERNEL_TYPE) == TflRecurrent.Kernel.FULL
                && !op.get(TflRecurrent.DIAGONAL_RECURRENT)
                && op.get(Activation.ACTIVATION) != Activation.SIGN_BIT;
        // Anything else could be a constant, which all sessions share.
        boolean stateful = op.operand(OUTPUT_STATE).producer(Tfl.STATE) != null
                && op.operand(CELL_STATE).producer(Tfl.STATE) != null;
        return usual && stateful ? frame -> new FloatLstm(op, frame) : null;
    }

    private FloatLstm(Operation op, Frame frame) {
        this.frame = frame;
        activation = op.get(Activation.ACTIVATION);
        cellClip = op.get(TflRecurrent.CELL_CLIP);
        projectionClip = op.get(TflRecurrent.PROJ_CLIP);
        Register x = frame.operand(0);
        int rank = x.shape().rank();
        if (rank != 2 && rank != 3) throw new InvalidOpException("the input cannot have the shape " + x.shape());
        timeMajor = rank == 2 || op.get(TflRecurrent.TIME_MAJOR);
        batches = x.dim(timeMajor ? -2 : 0);
        times = rank == 2 ? 1 : x.dim(timeMajor ? 0 : 1);
        depth = x.dim(-1);
        cells = frame.operand(INPUT_WEIGHTS + OUTPUT).dim(0);
        width = frame.result().dim(-1);
        requireSize(OUTPUT_STATE, batches, width);
        requireSize(CELL_STATE, batches, cells);
        for (int gate = frame.hasOperand(INPUT_WEIGHTS) ? INPUT : FORGET; gate <= OUTPUT; gate++) {
            requireSize(INPUT_WEIGHTS + gate, cells, depth);
            requireSize(RECURRENT_WEIGHTS + gate, cells, width);
            requireSize(GATE_BIASES + gate, cells, 1);
            if (frame.hasOperand(PEEPHOLES[gate])) requireSize(PEEPHOLES[gate], cells, 1);
            if (frame.hasOperand(NORM_WEIGHTS + gate)) requireSize(NORM_WEIGHTS + gate, cells, 1);
        }
        if (frame.hasOperand(PROJECTION) || width != cells) requireSize(PROJECTION, width, cells);
        if (frame.hasOperand(PROJECTION_BIAS)) requireSize(PROJECTION_BIAS, width, 1);
        gates = new float[OUTPUT + 1][cells];
    }

    private void requireSize(int operand, long rows, long columns) {
        if (frame.operand(operand).size() != rows * columns) {
            throw new InvalidOpException("operand " + operand + " must have " + rows * columns
                    + " elements, not the shape " + frame.operand(operand).shape());
        }
    }

    @Override
    public void run() {
        for (int batch = 0; batch < batches; batch++) {
            for (int time = 0; time < times; time++)
                step(batch, timeMajor ? time * batches + batch : batch * times + time);
        }
    }

    private void step(int batch, int row) {
        float[] memory = floats(CELL_STATE);
        // Without an input gate, what is forgotten is replaced.
        boolean coupled = !frame.hasOperand(INPUT_WEIGHTS);
        for (int gate = coupled ? FORGET : INPUT; gate <= CELL; gate++) open(gate, batch, row);
        for (int c = 0, at = batch * cells; c < cells; c++, at++) {
            float admitted = coupled ? 1 - gates[FORGET][c] : gates[INPUT][c];
            memory[at] = clip(memory[at] * gates[FORGET][c] + admitted * gates[CELL][c], cellClip);
        }
        open(OUTPUT, batch, row);
        float[] shown = gates[OUTPUT];
        for (int c = 0; c < cells; c++) shown[c] *= activate(memory[batch * cells + c]);
        float[] state = floats(OUTPUT_STATE);
        if (!frame.hasOperand(PROJECTION)) System.arraycopy(shown, 0, state, batch * width, width);
        else {
            for (int i = 0; i < width; i++) {
                float bias = frame.hasOperand(PROJECTION_BIAS) ? floats(PROJECTION_BIAS)[i] : 0;
                state[batch * width + i] = clip(bias + dot(floats(PROJECTION), i, shown, 0, cells), projectionClip);
            }
        }
        System.arraycopy(state, batch * width, frame.result().floats(), row * width, width);
    }

    private void open(int gate, int batch, int row) {
        float[] sums = gates[gate];
        for (int c = 0; c < cells; c++) {
            sums[c] = dot(floats(INPUT_WEIGHTS + gate), c, floats(0), row, depth)
                    + dot(floats(RECURRENT_WEIGHTS + gate), c, floats(OUTPUT_STATE), batch, width);
            if (frame.hasOperand(PEEPHOLES[gate]))
                sums[c] += floats(PEEPHOLES[gate])[c] * floats(CELL_STATE)[batch * cells + c];
        }
        if (frame.hasOperand(NORM_WEIGHTS + gate)) normalize(sums, floats(NORM_WEIGHTS + gate));
        float[] bias = floats(GATE_BIASES + gate);
        for (int c = 0; c < cells; c++) {
            float sum = sums[c] + bias[c];
            sums[c] = gate == CELL ? activate(sum) : (float) (1 / (1 + Math.exp(-sum)));
        }
    }

    private static void normalize(float[] x, float[] weights) {
        float mean = 0;
        for (float each : x) mean += each / x.length;
        float variance = 0;
        for (float each : x) variance += (each - mean) * (each - mean) / x.length;
        float factor = (float) (1 / Math.sqrt(variance + 1e-8));
        for (int i = 0; i < x.length; i++) x[i] = (x[i] - mean) * factor * weights[i];
    }

    /** Of a row of each of two matrices. Two sums keep the adder busy. */
    private static float dot(float[] a, int rowOfA, float[] b, int rowOfB, int length) {
        int i = rowOfA * length;
        int j = rowOfB * length;
        float even = 0;
        float odd = length % 2 == 0 ? 0 : a[i + length - 1] * b[j + length - 1];
        for (int k = 0; k < length - 1; k += 2) {
            even += a[i + k] * b[j + k];
            odd += a[i + k + 1] * b[j + k + 1];
        }
        return even + odd;
    }

    private float activate(float x) {
        return (float)
                (activation == Activation.TANH ? Math.tanh(x) : Math.clamp(x, activation.low(), activation.high()));
    }

    private static float clip(float x, float limit) {
        return limit > 0 ? Math.clamp(x, -limit, limit) : x;
    }

    private float[] floats(int operand) {
        return frame.operand(operand).floats();
    }
}
