package dev.tenon.runtime.recurrent;

import dev.tenon.lite.ops.TflRecurrent;

/** Where the operands of one direction of an LSTM are. Its weights lie {@code shift} later than in a one-way layer. */
record LstmOperands(int shift, int outputState, int secondWeights, int normWeights) {
    static final int INPUT = 0;
    static final int FORGET = 1;
    static final int CELL = 2;
    static final int OUTPUT = 3;

    /** Beyond all operands. */
    private static final int NONE = 1 << 30;

    static final LstmOperands ONLY = new LstmOperands(0, TflRecurrent.OUTPUT_STATE, NONE, 20);
    static final LstmOperands FORWARD = new LstmOperands(0, 35, 40, NONE);
    static final LstmOperands BACKWARD = new LstmOperands(17, 37, 44, NONE);

    Gate.Weights weights(int gate) {
        return new Gate.Weights(
                shift + TflRecurrent.INPUT_WEIGHTS + gate,
                shift + TflRecurrent.RECURRENT_WEIGHTS + gate,
                secondWeights + gate);
    }

    /** By these a gate looks at the cell state. */
    int peephole(int gate) {
        return gate == CELL ? NONE : shift + 9 + Math.min(gate, CELL);
    }

    int bias(int gate) {
        return shift + TflRecurrent.GATE_BIASES + gate;
    }

    int norm(int gate) {
        return normWeights + gate;
    }

    int projection() {
        return shift + 16;
    }

    int projectionBias() {
        return shift + 17;
    }

    int cellState() {
        return outputState + 1;
    }
}
