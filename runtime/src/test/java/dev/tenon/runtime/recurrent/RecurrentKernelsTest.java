package dev.tenon.runtime.recurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Diagnostic;
import dev.tenon.runtime.Program;
import dev.tenon.runtime.Session;
import dev.tenon.runtime.quantized.OneOp;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds each recurrent layer against the real interpreter, over two calls. */
public class RecurrentKernelsTest {
    private static final String TANH = "fused_activation_function = \"TANH\"";
    private static final String ASYMMETRIC = TANH + ", asymmetric_quantize_inputs = true";
    private static final String CLIPS = TANH + ", cell_clip = 0.5 : f32, proj_clip = 0.9 : f32";

    /** Five cells on three inputs, as far as the state. W is the type of weights, P of peepholes and B of biases. */
    private static final String PLAIN =
            "c 5x3 W, ".repeat(4) + "c 5x5 W, ".repeat(4) + "none, ".repeat(3) + "c 5 B, ".repeat(4) + "none, none, ";

    /** Without an input gate, but with peepholes and a projection to four numbers. */
    private static final String COUPLED = "none, " + "c 5x3 W, ".repeat(3) + "none, " + "c 5x4 W, ".repeat(3)
            + "none, c 5 P, c 5 P, none, " + "c 5 B, ".repeat(3) + "c 4x5 W, c 4 B, ";

    private static String op(String name, String operands, String attributes, String results) {
        return name + "(" + operands + ") {" + attributes + "} -> " + results;
    }

    private static String typed(String spec, String weights, String peepholes, String biases) {
        return spec.replace(" W", " " + weights).replace(" P", " " + peepholes).replace(" B", " " + biases);
    }

    /**
     * Each with float weights and with 8-bit ones. No bidirectional RNN is time-major: there the interpreter runs 8-bit
     * weights along the whole sequence once for each of its steps.
     */
    public static Stream<String> floats() {
        String rnn = "c 5x3 W, c 5x5 W, c 5 f32, s 2x5 f32";
        String rnns = rnn + ", c 4x3 W, c 4x4 W, c 4 f32, s 2x4 f32, ";
        // The interpreter wants both directions equally wide.
        String lstms = PLAIN + COUPLED.replace("4", "5") + "s 2x5 f32, ".repeat(4);
        return Stream.of(
                        op(
                                "unidirectional_sequence_lstm",
                                "x 2x6x3 f32, " + PLAIN + "s 2x5 f32, s 2x5 f32",
                                ASYMMETRIC,
                                "f32"),
                        op(
                                "unidirectional_sequence_lstm",
                                "x 6x2x3 f32, " + COUPLED + "s 8 f32, s 10 f32",
                                CLIPS + ", time_major = true",
                                "f32"),
                        op(
                                "lstm",
                                "x 2x3 f32, " + COUPLED + "s 2x4 f32, s 2x5 f32, none" + ", c 5 f32".repeat(3),
                                TANH,
                                "f32"),
                        op(
                                "bidirectional_sequence_lstm",
                                "x 6x2x3 f32, " + lstms + "none" + ", none".repeat(8),
                                CLIPS + ", merge_outputs = true",
                                "f32"),
                        op(
                                "bidirectional_sequence_lstm",
                                "x 2x6x3 f32, " + lstms + "x 2x6x3 f32" + ", none".repeat(8),
                                TANH + ", time_major = false",
                                "f32, f32"),
                        op(
                                "bidirectional_sequence_lstm",
                                "x 6x2x3 f32, " + PLAIN.repeat(2) + "s 2x5 f32, ".repeat(4) + "x 6x2x3 f32"
                                        + ", c 5x3 W".repeat(8),
                                TANH,
                                "f32, f32"),
                        op("rnn", "x 2x3 f32, " + rnn, "fused_activation_function = \"RELU\"", "f32"),
                        op("unidirectional_sequence_rnn", "x 2x6x3 f32, " + rnn, ASYMMETRIC, "f32"),
                        op(
                                "bidirectional_sequence_rnn",
                                "x 2x6x3 f32, " + rnns + "none, none, none",
                                TANH + ", merge_outputs = true",
                                "f32"),
                        op(
                                "bidirectional_sequence_rnn",
                                "x 2x6x3 f32, " + rnns + "x 2x6x3 f32, c 5x3 W, c 4x3 W",
                                TANH,
                                "f32, f32"),
                        op(
                                "svdf",
                                "x 2x7 f32, c 6x7 W, c 6x4 W, c 3 f32, s 2x24 f32",
                                "rank = 2 : i32, fused_activation_function = \"RELU\"",
                                "f32"))
                .flatMap(spec -> Stream.of("f32", "i8@0.007").map(weights -> typed(spec, weights, weights, "f32")));
    }

    @ParameterizedTest
    @MethodSource("floats")
    void floatLayersMatch(String spec) {
        new OneOp(spec).assertMatchesInterpreter(0);
    }

    public static Stream<String> integers() {
        String state = "i8@0.0078:-3";
        String memory = "s 2x5 i16@0.00048828125";
        String sums = "intermediates = [" + "tensor<0x!quant.uniform<i16:f32, 0.0005>>, ".repeat(4)
                + "tensor<0x!quant.uniform<i8:f32, 0.0078:-3>>], ";
        String square = COUPLED.replace("4", "5");
        return Stream.of(
                        op(
                                "unidirectional_sequence_lstm",
                                "x 2x9x3 i8@0.02:5, " + PLAIN + "s 2x5 " + state + ", " + memory,
                                sums + TANH,
                                state),
                        op(
                                "unidirectional_sequence_lstm",
                                "x 9x2x3 i8@0.02:5, " + square + "s 2x5 " + state + ", " + memory,
                                sums + CLIPS + ", time_major = true",
                                state),
                        op(
                                "lstm",
                                "x 2x3 i8@0.02:5, " + square + "s 2x5 " + state + ", " + memory + ", none"
                                        + ", c 5 i16@0.005".repeat(3),
                                sums + TANH,
                                state),
                        op(
                                "svdf",
                                "x 2x7 i8@0.02:5, c 12x7 W, c 12x2 P, c 6 B, s 2x24 i16@0.001",
                                "rank = 2 : i32, fused_activation_function = \"RELU\"",
                                "i8@0.05:-9"))
                .map(spec -> typed(spec, "i8@0.007", "i16@0.004", "i32@0.00014"));
    }

    @ParameterizedTest
    @MethodSource("integers")
    void integerLayersAreWithinOneStep(String spec) {
        new OneOp(spec).assertMatchesInterpreter(1);
    }

    @ParameterizedTest
    @MethodSource({"floats", "integers"})
    void aRepeatedCallAllocatesNothing(String spec) {
        new OneOp(spec).assertAllocatesNothing();
    }

    @Test
    void eachSessionHasItsOwnState() {
        OneOp model = new OneOp(op("rnn", "x 2x3 f32, c 5x3 f32, c 5x5 f32, c 5 f32, s 2x5 f32", TANH, "f32"));
        Program program = Program.compile(model.module());
        Session first = program.newSession(1);
        float[] fresh = model.run(first, model.inputs(0)).getFirst().floats();
        assertThat(model.run(first, model.inputs(0)).getFirst().floats()).isNotEqualTo(fresh);
        assertThat(model.run(program.newSession(1), model.inputs(0)).getFirst().floats())
                .isEqualTo(fresh);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            c 5x5 f32, c 5 f32, c 2x5 f32 | operand 4 must be a variable tensor
            c 5x5 f32, c 4 f32, s 2x5 f32 | operand 3 must have 5 elements
            c 5x5 f32, c 5 f32, s 3x5 f32 | operand 4 must have 10 elements
            c 5x5 f32, c 5 f32, s 40000x50000 f32 | operand 4 must have 10 elements
            """)
    void anOperandThatDoesNotFitIsNamed(String operands, String why) {
        OneOp model = new OneOp(op("rnn", "x 2x3 f32, c 5x3 f32, " + operands, TANH, "f32"));
        assertThatThrownBy(() -> model.run(model.newSession(), model.inputs(0)))
                .isInstanceOf(Diagnostic.class)
                .hasMessageContaining(why);
    }
}
