package dev.tenon.quantize.integer;

import static dev.tenon.lite.ops.TflRecurrent.CELL_STATE;
import static dev.tenon.lite.ops.TflRecurrent.GATE_BIASES;
import static dev.tenon.lite.ops.TflRecurrent.INPUT_WEIGHTS;
import static dev.tenon.lite.ops.TflRecurrent.OUTPUT_STATE;
import static dev.tenon.lite.ops.TflRecurrent.RECURRENT_WEIGHTS;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflRecurrent;
import dev.tenon.quantize.plan.Range;
import dev.tenon.quantize.plan.Ranges;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The operands of an integer UNIDIRECTIONAL_SEQUENCE_LSTM, whose gates and cell state have 16 bits. */
final class FusedLstm {
    private static final int GATES = 4;

    /** The kernel's cell state reaches a power of two up to this. */
    static final int LARGEST_CELL = 64;

    /** Samples show the cell state only at the end of a sequence, and even this reach leaves it finer than the output. */
    private static final int LEAST_CELL = 16;

    /** What the kernel adds a gate's terms in, when nothing normalizes them. */
    private static final QuantizedType GATE_SUM = Types.of(DType.I16, 0x1p-12, 0);

    private FusedLstm() {}

    /** Whether the op has constant gates, tanh, states of its own, and nothing more. */
    static boolean isPlain(Operation op) {
        if (op.get(Activation.ACTIVATION) != Activation.TANH || op.get(TflRecurrent.DIAGONAL_RECURRENT)) return false;
        for (int i = 1; i < op.operandCount(); i++) {
            Value operand = op.operand(i);
            boolean ofGate = i < RECURRENT_WEIGHTS + GATES || (i >= GATE_BIASES && i < GATE_BIASES + GATES);
            boolean fits = (i == OUTPUT_STATE || i == CELL_STATE)
                    ? operand.producer(Tfl.STATE) != null && operand.hasOneUse()
                    : operand.isNone() || (ofGate && Constant.of(operand) != null);
            if (!fits) return false;
        }
        return true;
    }

    static boolean cellFits(Operation op, Ranges ranges) {
        return reach(ranges.of(List.of(op.operand(CELL_STATE)), DType.I16)) <= LARGEST_CELL;
    }

    private static double reach(@Nullable Range range) {
        return range == null ? 0 : Math.max(-range.low(), range.high());
    }

    /** {@code cell} is the range that the cell state had. */
    static void retype(Operation op, QuantizedType input, QuantizedType output, @Nullable Range cell) {
        for (int gate = 0; gate < GATES; gate++) {
            if (op.operand(INPUT_WEIGHTS + gate).isNone()) continue; // the forget gate stands in for the input gate
            Constant bias = Objects.requireNonNull(Constant.of(op.operand(GATE_BIASES + gate)));
            double least = reach(bias.range()) / Types.step(input) / 0x1p30;
            double sumStep = Types.step(input) * roundWeights(op, INPUT_WEIGHTS + gate, least);
            roundWeights(op, RECURRENT_WEIGHTS + gate, 0);
            float[] values = bias.floats();
            long[] steps = new long[values.length];
            Arrays.setAll(steps, i -> Math.round(values[i] / sumStep));
            Tensor stored = Tensor.ofLongs(DType.I32, bias.stored().shape(), steps);
            set(op, GATE_BIASES + gate, stored.reinterpret(stored.type().with(Types.of(DType.I32, sumStep, 0))));
        }
        int cellReach = LEAST_CELL;
        while (cellReach < Math.min(2 * reach(cell), LARGEST_CELL)) cellReach *= 2;
        setType(op.operand(OUTPUT_STATE), output);
        setType(op.operand(CELL_STATE), Types.of(DType.I16, cellReach * 0x1p-15, 0));
        List<TensorType> intermediates = new ArrayList<>(Collections.nCopies(GATES, TensorType.of(GATE_SUM, 0)));
        intermediates.add(TensorType.of(output, 0));
        op.set(TflRecurrent.INTERMEDIATES, intermediates);
    }

    /** Gives the step, of which the kernel takes one for each matrix. */
    private static double roundWeights(Operation op, int position, double leastStep) {
        Constant weights = Objects.requireNonNull(Constant.of(op.operand(position)));
        double step = (float) Math.max(Math.max(reach(weights.range()) / Weighted.HIGHEST, leastStep), 0x1p-24);
        set(op, position, weights.roundedTo(Weighted.symmetric(List.of(step), QuantizedType.PER_TENSOR)));
        return step;
    }

    private static void set(Operation op, int position, Tensor contents) {
        op.setOperand(position, Conversions.constant(op.operand(position), contents));
    }

    private static void setType(Value state, QuantizedType type) {
        state.setType(state.tensorType().with(type));
    }
}
