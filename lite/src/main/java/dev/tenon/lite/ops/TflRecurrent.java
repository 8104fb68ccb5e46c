package dev.tenon.lite.ops;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.I8;
import static dev.tenon.lite.ops.Activation.ACTIVATION;
import static dev.tenon.lite.ops.TflQuantization.ASYMMETRIC_INPUTS;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.TensorType;
import java.util.Arrays;
import java.util.List;

/** The fused recurrent layers. Each updates the {@link Tfl#STATE} tensors among its operands, so none is pure. */
public final class TflRecurrent {
    public static final Attr<Float> CELL_CLIP = Attr.f32("cell_clip").orElse(0f);
    public static final Attr<Float> PROJ_CLIP = Attr.f32("proj_clip").orElse(0f);
    public static final Attr<Boolean> TIME_MAJOR = Attr.bool("time_major").orElse(false);
    public static final Attr<Boolean> MERGE_OUTPUTS = Attr.bool("merge_outputs").orElse(false);
    public static final Attr<Integer> SVDF_RANK = Attr.i32("rank");

    /** {@link #TIME_MAJOR} as the bidirectional LSTM has it. */
    public static final Attr<Boolean> TIME_MAJOR_BY_DEFAULT = TIME_MAJOR.orElse(true);

    /** Whether the recurrent weights are vectors, which stand for diagonal matrices. */
    public static final Attr<Boolean> DIAGONAL_RECURRENT =
            Attr.bool("diagonal_recurrent_tensors").orElse(false);

    /** The types, with their scales, of the values within an integer layer. A file has them as tensors without data. */
    public static final Attr<List<TensorType>> INTERMEDIATES =
            Attr.type("intermediates", TensorType.class).list().orElse(List.of());

    /** The schema's {@code LSTMKernelType}. */
    public enum Kernel {
        FULL,
        BASIC
    }

    public static final Attr<Kernel> KERNEL_TYPE =
            Attr.enumeration("kernel_type", Kernel.class).orElse(Kernel.FULL);

    /** Where an LSTM's operands are. Weights and biases come four in a row: input, forget, cell and output gate. */
    public static final int INPUT_WEIGHTS = 1;

    public static final int RECURRENT_WEIGHTS = 5;
    public static final int GATE_BIASES = 12;
    public static final int OUTPUT_STATE = 18;
    public static final int CELL_STATE = 19;
    public static final int LSTM_OPERANDS = 24;

    public static final TflOp LSTM = layer("lstm", 16, "One step of a long short-term memory.", new Widths(8))
            .options(14, ACTIVATION, CELL_CLIP, PROJ_CLIP, KERNEL_TYPE, ASYMMETRIC_INPUTS)
            .limit(op -> op.get(KERNEL_TYPE) == Kernel.FULL ? null : "whose basic kernel is not supported yet")
            .quantizedSince(1, I8)
            .needsVersion(QuantizedVersion.LSTM)
            .runtimes("1.7.0", "1.10.0", "1.14.0", "2.3.0");
    public static final TflOp UNIDIRECTIONAL_SEQUENCE_LSTM = layer(
                    "unidirectional_sequence_lstm",
                    44,
                    "Runs a long short-term memory along a sequence.",
                    new Widths(8))
            .options(71, ACTIVATION, CELL_CLIP, PROJ_CLIP, TIME_MAJOR, ASYMMETRIC_INPUTS, DIAGONAL_RECURRENT)
            .needsVersion(op -> op.get(DIAGONAL_RECURRENT) ? 4 : 1)
            .quantizedSince(1, I8)
            .needsVersion(QuantizedVersion.SEQUENCE_LAYER)
            .runtimes("1.13.1", "1.14.0", "2.3.0", "2.12.0");
    public static final TflOp BIDIRECTIONAL_SEQUENCE_LSTM = layer(
                    "bidirectional_sequence_lstm",
                    52,
                    "Runs a long short-term memory each way along a sequence.",
                    new Widths(8, 25))
            .options(69, ACTIVATION, CELL_CLIP, PROJ_CLIP, MERGE_OUTPUTS, TIME_MAJOR_BY_DEFAULT, ASYMMETRIC_INPUTS)
            .nonZeroDefaults(TIME_MAJOR_BY_DEFAULT)
            .needsVersion(QuantizedVersion.SEQUENCE_LAYER)
            .runtimes("1.14.0", "1.14.0", "1.14.0");
    public static final TflOp RNN = layer("rnn", 24, "One step of a plain recurrent layer.", new Widths(2))
            .options(7, ACTIVATION, ASYMMETRIC_INPUTS)
            .needsVersion(QuantizedVersion.SEQUENCE_LAYER)
            .runtimes("1.5.0", "1.14.0", "2.3.0");
    public static final TflOp UNIDIRECTIONAL_SEQUENCE_RNN = layer(
                    "unidirectional_sequence_rnn", 35, "Runs a plain recurrent layer along a sequence.", new Widths(2))
            .options(31, TIME_MAJOR, ACTIVATION, ASYMMETRIC_INPUTS)
            .needsVersion(QuantizedVersion.SEQUENCE_LAYER)
            .runtimes("1.14.0", "1.14.0", "2.3.0");
    public static final TflOp BIDIRECTIONAL_SEQUENCE_RNN = layer(
                    "bidirectional_sequence_rnn",
                    46,
                    "Runs a plain recurrent layer each way along a sequence.",
                    new Widths(2, 6))
            .options(70, TIME_MAJOR, ACTIVATION, MERGE_OUTPUTS, ASYMMETRIC_INPUTS)
            .needsVersion(QuantizedVersion.SEQUENCE_LAYER)
            .runtimes("1.14.0", "1.14.0", "2.3.0");
    public static final TflOp SVDF = layer("svdf", 27, "A low-rank filter over the last few inputs.", new Filters())
            .options(6, SVDF_RANK, ACTIVATION, ASYMMETRIC_INPUTS)
            .quantizedSince(3, I8)
            .needsVersion(QuantizedVersion.SVDF)
            .runtimes("1.5.0", "1.14.0", "2.2.0", "2.3.0");

    private TflRecurrent() {}

    /** Calling this loads the class, which declares the ops. */
    static void declare() {}

    private static TflOp layer(String name, int code, String summary, Semantics semantics) {
        return TflOps.op(name, code, summary, semantics).since(1, F32);
    }

    /** Each result is like the input, but as wide as the rows of one direction's recurrent weights. */
    private static final class Widths implements Semantics {
        private final int[] weights;

        Widths(int... weights) {
            this.weights = weights;
        }

        @Override
        public void infer(Inference op) {
            long[] widths = Arrays.stream(weights)
                    .mapToLong(index -> op.shape(index).rank() < 1
                            ? Shape.UNKNOWN
                            : op.shape(index).dim(-1))
                    .toArray();
            if (widths.length == 2 && op.get(MERGE_OUTPUTS)) {
                widths = new long[] {widths[0] < 0 || widths[1] < 0 ? Shape.UNKNOWN : widths[0] + widths[1]};
            }
            Shape input = op.shape(0);
            for (long width : widths)
                op.result(input.rank() < 1 ? Shape.UNRANKED : input.withDim(input.rank() - 1, width));
        }
    }

    private static final class Filters implements Semantics {
        @Override
        public void infer(Inference op) {
            long filters = op.shape(1, 2).dim(0);
            op.require(op.get(SVDF_RANK) > 0, "its rank is not positive");
            op.result(Shape.of(op.shape(0, 2).dim(0), filters < 0 ? Shape.UNKNOWN : filters / op.get(SVDF_RANK)));
        }
    }
}
