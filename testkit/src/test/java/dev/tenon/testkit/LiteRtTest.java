package dev.tenon.testkit;

import static dev.tenon.testkit.OneOpModel.FLOAT32;
import static dev.tenon.testkit.OneOpModel.LOGISTIC;
import static dev.tenon.testkit.Tensors.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.LiteRt.Kernels;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LiteRtTest {
    @ParameterizedTest
    @EnumSource
    void agreesWithTensorFlowAsInputsAreResized(Kernels kernels) {
        var g = new TestGraph();
        var y = g.op("Sigmoid", g.input("x", DType.F32, -1));
        try (LiteRt model = LiteRt.load(OneOpModel.of(LOGISTIC, FLOAT32), kernels)) {
            assertThat(model.inputNames()).containsExactly("x");
            assertThat(model.outputNames()).containsExactly("y");
            assertThat(model.signatureKeys()).containsExactly("main");
            for (int size : List.of(2, 100, 7)) {
                Tensor x = Tensors.random(size, DType.F32, size);
                List<Tensor> expected = g.run(Map.of("x", x), y);
                assertClose(expected, model.run(List.of(x)));
                assertClose(Map.of("out", expected.getFirst()), model.run("main", Map.of("in", x)));
            }
        }
    }

    @Test
    void theTwoModesRunDifferentKernels() {
        List<Tensor> x = List.of(Tensors.uniform(1, DType.F32, -9, 9, 1000));
        try (LiteRt builtin = LiteRt.load(OneOpModel.of(LOGISTIC, FLOAT32), Kernels.BUILTIN);
                LiteRt xnnpack = LiteRt.load(OneOpModel.of(LOGISTIC, FLOAT32), Kernels.XNNPACK)) {
            assertThat(Tensors.values(xnnpack.run(x).getFirst()))
                    .isNotEqualTo(Tensors.values(builtin.run(x).getFirst()));
        }
    }

    @Test
    void passesEveryKindOfElement() {
        Map.of(
                        DType.STRING,
                        OneOpModel.STRING,
                        DType.BOOL,
                        OneOpModel.BOOL,
                        DType.C64,
                        OneOpModel.COMPLEX64,
                        DType.I8,
                        OneOpModel.INT8)
                .forEach((dtype, code) -> {
                    try (LiteRt model = LiteRt.load(OneOpModel.of(OneOpModel.SQUEEZE, code), Kernels.BUILTIN)) {
                        List<Tensor> x = List.of(Tensors.random(1, dtype, 3, 4));
                        assertClose(x, model.run(x), 0);
                    }
                });
    }

    @ParameterizedTest
    @EnumSource
    void failsWithTheInterpretersMessage(Kernels kernels) {
        assertThatThrownBy(() -> LiteRt.load(new byte[100], kernels)).hasMessageContaining("not a valid model");
        assertThatThrownBy(() -> LiteRt.load(OneOpModel.of(OneOpModel.UNKNOWN_OP, FLOAT32), kernels))
                .hasMessageContaining("out of range: 9999");
        try (LiteRt model = LiteRt.load(OneOpModel.of(LOGISTIC, OneOpModel.BOOL), kernels)) {
            assertThatThrownBy(() -> model.run(List.of(Tensors.random(1, DType.BOOL, 2))))
                    .hasMessageContaining("(LOGISTIC) failed");
        }
    }
}
