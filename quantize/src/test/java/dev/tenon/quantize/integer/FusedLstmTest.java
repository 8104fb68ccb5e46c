package dev.tenon.quantize.integer;

import static dev.tenon.lite.ops.TflRecurrent.*;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Operation;
import dev.tenon.ir.TensorType;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.testkit.Tensors;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FusedLstmTest {
    private static final int WIDTH = 6;

    private static Net lstm(boolean timeMajor, boolean inputGate, Activation activation) {
        Net net = new Net();
        List<Input> operands = new ArrayList<>(Collections.nCopies(LSTM_OPERANDS, net.call(Tfl.NO_VALUE)));
        operands.set(0, timeMajor ? net.x(5, 2, 4) : net.x(2, 5, 4));
        for (int gate = inputGate ? 0 : 1; gate < 4; gate++) {
            operands.set(INPUT_WEIGHTS + gate, Tensors.uniform(gate, DType.F32, -0.6, 0.6, WIDTH, 4));
            operands.set(RECURRENT_WEIGHTS + gate, Tensors.uniform(4 + gate, DType.F32, -0.4, 0.4, WIDTH, WIDTH));
            operands.set(GATE_BIASES + gate, net.w(WIDTH));
        }
        for (int state : List.of(OUTPUT_STATE, CELL_STATE))
            operands.set(
                    state,
                    net.op(Tfl.STATE).type(TensorType.of(DType.F32, 2, WIDTH)).value());
        return net.returning(net.op(UNIDIRECTIONAL_SEQUENCE_LSTM, operands.toArray(Input[]::new))
                .set(Activation.ACTIVATION, activation)
                .set(TIME_MAJOR, timeMajor)
                .value());
    }

    @ParameterizedTest
    @CsvSource({"true, true", "false, true", "true, false"})
    void isIntegerWithAWideCell(boolean timeMajor, boolean inputGate) {
        Net.Quantized quantized =
                lstm(timeMajor, inputGate, Activation.TANH).convert(Mode.INT8).assertDecibels(33);

        assertThat(quantized.floatOps()).isEmpty();
        Operation op = quantized.only(UNIDIRECTIONAL_SEQUENCE_LSTM);
        assertThat(op.operands()).noneMatch(Types::isFloat);
        assertThat(op.operand(CELL_STATE).dtype()).isEqualTo(DType.I16);
    }

    @ParameterizedTest
    @EnumSource(names = {"INT8", "INT16X8", "DYNAMIC", "FLOAT16"})
    void oneFromAFileIsWrittenAnew(Mode mode) {
        Net.Quantized quantized =
                lstm(false, true, Activation.TANH).convertFile(mode).assertDecibels(33);
        assertThat(quantized.only(UNIDIRECTIONAL_SEQUENCE_LSTM).result().dtype())
                .isEqualTo(mode == Mode.INT8 ? DType.I8 : DType.F32);
    }

    @Test
    void staysFloatWithAnActivationThatTheKernelWouldIgnore() {
        Net.Quantized quantized =
                lstm(true, true, Activation.RELU6).convert(Mode.INT8).assertDecibels(33);

        assertThat(quantized.reasons()).singleElement().asString().contains("tanh");
    }

    @Test
    void staysFloatOn16Bits() {
        Net.Quantized quantized =
                lstm(true, true, Activation.TANH).convert(Mode.INT16X8).assertDecibels(33);

        assertThat(quantized.reasons()).containsExactly("it has no int16x8 kernel");
    }
}
