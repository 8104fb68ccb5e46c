package dev.tenon.lowering.math;

import static dev.tenon.ir.DType.*;
import static dev.tenon.lowering.Conversions.assertConverts;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.TestGraph;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.proto.*;

class RareOpsTest {
    private final TestGraph g = new TestGraph();

    @ParameterizedTest
    @CsvSource({
        "MIN_COMBINED, DT_QUINT8, false, -0.7",
        "MIN_COMBINED, DT_QINT8, false, -0.7",
        "MIN_FIRST, DT_QUINT8, false, -0.7",
        "MIN_FIRST, DT_QINT8, false, 0.3",
        "MIN_FIRST, DT_QUINT8, false, 1.1",
        "SCALED, DT_QUINT8, false, 0",
        "SCALED, DT_QINT8, false, -2",
        "SCALED, DT_QINT8, true, -2"
    })
    void quantizedWeightsFold(String mode, DataType type, boolean narrow, float min) {
        TensorProto stored = TensorProto.newBuilder()
                .setDtype(type)
                .setTensorShape(TensorShapeProto.newBuilder()
                        .addDim(TensorShapeProto.Dim.newBuilder().setSize(5)))
                .setTensorContent(ByteString.copyFrom(new byte[] {0, 1, 127, -128, -1}))
                .build();
        var weights = g.op("Dequantize", g.op("Const").attr("dtype", type).attr("value", stored), min, 1.1f)
                .attr("mode", mode)
                .attr("narrow_range", narrow);
        assertThat(assertConverts(g, g.op("Mul", g.input("x", F32, -1, 5), weights))
                        .ops())
                .containsExactly("mul");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7})
    void linSpace(int count) {
        assertConverts(g, g.op("LinSpace", g.input("a", F32), g.input("b", F32), count));
    }

    @Test
    void sparseHintIsDropped() {
        var y = g.op("SparseMatMul", g.input("a", F32, -1, 4), g.random(3, 4))
                .attr("transpose_b", true)
                .attr("a_is_sparse", true);
        assertThat(assertConverts(g, y).ops()).containsExactly("fully_connected");
    }

    @ParameterizedTest
    @CsvSource({"false, false, 4, 2", "true, false, 3, 2", "false, true, 2, 4"})
    void sparseTimesDense(boolean adjointA, boolean adjointB, int rows, int columns) {
        Tensor places = Tensor.ofLongs(I64, Shape.of(4, 2), 0, 1, 2, 0, 2, 3, 0, 3);
        var y = g.op(
                "SparseTensorDenseMatMul",
                places,
                g.input("a", F32, 4),
                Cases.vector(I64, 3, 4),
                g.input("b", F32, rows, columns));
        assertConverts(g, y.attr("adjoint_a", adjointA).attr("adjoint_b", adjointB));
    }

    @Test
    void unravelIndex() {
        var flat = g.input("flat", I32, -1);
        assertConverts(
                g,
                Map.of("flat", Cases.vector(I32, 0, 59, 17, 21)),
                g.op("UnravelIndex", flat, g.ints(3, 4, 5)),
                g.op("UnravelIndex", g.op("Max", flat, 0), g.ints(9, 7)));
    }
}
