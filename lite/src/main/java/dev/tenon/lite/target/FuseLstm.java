package dev.tenon.lite.target;

import static dev.tenon.lite.ops.TflArray.CONCATENATION;
import static dev.tenon.lite.ops.TflArray.RESHAPE;
import static dev.tenon.lite.ops.TflArray.SLICE;
import static dev.tenon.lite.ops.TflMath.MUL;
import static dev.tenon.lite.ops.TflRecurrent.CELL_STATE;
import static dev.tenon.lite.ops.TflRecurrent.GATE_BIASES;
import static dev.tenon.lite.ops.TflRecurrent.INPUT_WEIGHTS;
import static dev.tenon.lite.ops.TflRecurrent.LSTM_OPERANDS;
import static dev.tenon.lite.ops.TflRecurrent.OUTPUT_STATE;
import static dev.tenon.lite.ops.TflRecurrent.RECURRENT_WEIGHTS;
import static dev.tenon.lite.ops.TflRecurrent.TIME_MAJOR;
import static dev.tenon.lite.ops.TflRecurrent.UNIDIRECTIONAL_SEQUENCE_LSTM;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflControl;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Replaces a loop that steps an {@link LstmCell} along a whole sequence by UNIDIRECTIONAL_SEQUENCE_LSTM. */
final class FuseLstm {
    private static final String WARNING = "the fused LSTM keeps its state from one call to the next, unlike the model:"
            + " call Reset() on the interpreter before each Invoke(), or keep the loop with --disable-rule fuse-lstm";

    private FuseLstm() {}

    static Outcome rewrite(Match m) {
        Operation root = m.root();
        Operation parent = root.parent();
        m.require(!root.hasEffects(), "the loop has effects");
        m.require(
                parent != null && parent.is(Builtin.FUNC), "one call could run the loop twice, with no reset between");
        CountedLoop loop = new CountedLoop(m);
        int hidden = 0;
        while (hidden < root.operandCount() && loop.next(hidden).producer(MUL) == null) hidden++;
        m.require(hidden < root.operandCount(), "the loop carries no gated state");
        LstmCell cell = new LstmCell(m, loop, hidden);
        long turns = loop.turns();
        m.require(cell.sequence().shape().dim(0) == turns, "the loop does not cover the sequence");

        Value outputs = fused(m, cell);
        List<Value> results = new ArrayList<>(root.operands());
        for (Value result : root.results()) {
            if (result.isUnused()) continue;
            boolean all = result.index() != hidden && keepsAll(m, loop, result.index(), loop.next(hidden));
            m.require(result.shape().size() == (all ? turns : 1) * cell.state().size(), "the list has another length");
            results.set(result.index(), Steering.reshape(m, all ? outputs : last(m, outputs), result.shape()));
        }
        m.warn(WARNING);
        return m.replaceWith(results);
    }

    /** A variable must be a list of outputs: true if each turn writes its own element, false if all write the first. */
    private static boolean keepsAll(Match m, CountedLoop loop, int variable, Value output) {
        Operation write = loop.producer(loop.next(variable), TflControl.DYNAMIC_UPDATE_SLICE);
        Value element = write.operand(1);
        m.require(
                loop.variableOf(write.operand(0)) == variable
                        && loop.producer(element, RESHAPE).operand(0).equals(output)
                        && element.shape().equals(output.shape().insert(0, 1)),
                "the loop gives more than its outputs");
        if (CountedLoop.isAll(write.operand(2), 0)) return false;
        Operation position = loop.producer(write.operand(2), CONCATENATION);
        m.require(
                loop.isTurn(loop.producer(position.operand(0), RESHAPE).operand(0))
                        && position.operands().stream().skip(1).allMatch(rest -> CountedLoop.isAll(rest, 0))
                        && write.result().shape().slice(1, 3).equals(output.shape()),
                "the outputs are not stored in order");
        return true;
    }

    private static Value fused(Match m, LstmCell cell) {
        List<Input> operands = new ArrayList<>(Collections.nCopies(LSTM_OPERANDS, m.call(Tfl.NO_VALUE)));
        operands.set(0, cell.sequence());
        for (int gate = 0; gate < LstmCell.GATES; gate++) {
            operands.set(INPUT_WEIGHTS + gate, cell.inputWeights(gate));
            operands.set(RECURRENT_WEIGHTS + gate, cell.recurrentWeights(gate));
            operands.set(GATE_BIASES + gate, cell.bias(gate));
        }
        TensorType state = new TensorType(DType.F32, cell.state());
        operands.set(OUTPUT_STATE, m.op(Tfl.STATE).type(state).value());
        operands.set(CELL_STATE, m.op(Tfl.STATE).type(state).value());
        return m.op(UNIDIRECTIONAL_SEQUENCE_LSTM, operands)
                .set(Activation.ACTIVATION, Activation.TANH)
                .set(TIME_MAJOR, true)
                .value();
    }

    private static Value last(Match m, Value outputs) {
        Shape shape = outputs.shape();
        return m.call(
                SLICE,
                outputs,
                Tensor.ints(shape.dim(0) - 1, 0, 0),
                Tensor.ints(shape.withDim(0, 1).dims()));
    }
}
