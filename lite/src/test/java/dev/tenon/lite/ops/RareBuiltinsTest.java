package dev.tenon.lite.ops;

import static dev.tenon.testkit.Tensors.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Folding;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.lite.file.TfliteWriter;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.Rules;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs, in the real interpreter, the operators that no lowering writes. */
class RareBuiltinsTest {
    private static final Rules RULES = new Rules(List.of(Tfl.DIALECT), Tfl.CONST);

    private static final Tensor TABLE = Tensor.ofFloats(Shape.of(3, 2), 1, 2, 3, 4, 5, 6);

    @Test
    void embeddingLookupTakesRows() {
        assertGives(Tensor.ofFloats(Shape.of(2, 2), 5, 6, 1, 2), """
                %ids = tfl.pseudo_const dense<[2, 0]> : tensor<2xi32>
                %y = tfl.embedding_lookup(%ids, %x)
                """);
    }

    @Test
    void sparseLookupCombinesRows() {
        assertGives(Tensor.ofFloats(Shape.of(2, 2), 3, 4, 3, 4), """
                %ids = tfl.pseudo_const dense<[2, 0, 1]> : tensor<3xi32>
                %at = tfl.pseudo_const dense<[[0, 0], [0, 1], [1, 0]]> : tensor<3x2xi32>
                %shape = tfl.pseudo_const dense<[2, 5]> : tensor<2xi32>
                %weights = tfl.pseudo_const dense<1.0> : tensor<3xf32>
                %y = tfl.embedding_lookup_sparse(%ids, %at, %shape, %weights, %x) {combiner = "MEAN"}
                """);
    }

    @Test
    void sparseLookupDividesByTheWeightsLength() {
        assertGives(Tensor.ofFloats(Shape.of(2, 2), 0, 0, 3.8f, 5.2f), """
                %ids = tfl.pseudo_const dense<[2, 0]> : tensor<2xi32>
                %at = tfl.pseudo_const dense<[[1, 0], [1, 1]]> : tensor<2x2xi32>
                %shape = tfl.pseudo_const dense<[2, 5]> : tensor<2xi32>
                %weights = tfl.pseudo_const dense<[3.0, 4.0]> : tensor<2xf32>
                %y = tfl.embedding_lookup_sparse(%ids, %at, %shape, %weights, %x) {combiner = "SQRTN"}
                """);
    }

    @Test
    void hashtableLookupGivesZerosForAMissingKey() {
        assertGives(Tensor.ofFloats(Shape.of(3, 2), 5, 6, 0, 0, 1, 2), """
                %queries = tfl.pseudo_const dense<[40, 8, -3]> : tensor<3xi32>
                %keys = tfl.pseudo_const dense<[-3, 7, 40]> : tensor<3xi32>
                %y, %hits = tfl.hashtable_lookup(%queries, %keys, %x)
                """);
    }

    @Test
    void reduceWindowStridesAndDilates() {
        assertGives(Tensor.ofFloats(Shape.of(1, 1), 16), """
                %first = tfl.pseudo_const dense<10.0> : tensor<f32>
                %window = tfl.pseudo_const dense<[2, 1]> : tensor<2xi64>
                %twos = tfl.pseudo_const dense<2> : tensor<2xi64>
                %y = tfl.reduce_window(%x, %first, %window, %twos, %twos) {reduce_function = "ADD"}
                """);
    }

    @Test
    void dilateSpreadsElements() {
        assertGives(Tensor.ofFloats(Shape.of(3, 3), 1, 9, 2, 3, 9, 4, 5, 9, 6), """
                %steps = tfl.pseudo_const dense<[1, 2]> : tensor<2xi32>
                %filler = tfl.pseudo_const dense<9.0> : tensor<f32>
                %y = tfl.dilate(%x, %steps, %filler)
                """);
    }

    @Test
    void reduceWindowFindsItsFunctionInTheSecondUnion() {
        assertGives(Tensor.ofFloats(Shape.of(2, 2), 3, 8, 15, 24), """
                %first = tfl.pseudo_const dense<1.0> : tensor<f32>
                %window = tfl.pseudo_const dense<[2, 1]> : tensor<2xi64>
                %ones = tfl.pseudo_const dense<1> : tensor<2xi64>
                %y = tfl.reduce_window(%x, %first, %window, %ones, %ones) {reduce_function = "MUL"}
                """);
    }

    @Test
    void dequantizeWidensHalves() {
        assertGives(Tensor.ofFloats(Shape.of(3, 2), 1.5f, 0, 3.5f, 2, 5.5f, 4), """
                %halves = tfl.pseudo_const dense<[0.5, -2.0]> : tensor<2xf16>
                %floats = tfl.dequantize(%halves)
                %y = tfl.add(%x, %floats)
                """);
    }

    @Test
    void aFieldIsLeftOutOnlyWhereTheSchemaMeansTheSame() {
        assertThat(TflNn.CONV_2D.defaultsToFallback(TflNn.DILATION_H)).isTrue();
        assertThat(TflNn.CONV_2D.defaultsToFallback(Activation.ACTIVATION)).isTrue();
        assertThat(TflNn.CONV_2D.defaultsToFallback(TflNn.STRIDE_H)).isFalse();
        assertThat(TflNn.CONV_2D.defaultsToFallback(TflNn.PADDING)).isFalse();
    }

    @ParameterizedTest
    @EnumSource(names = {"TANH", "SIGN_BIT"})
    void anActivationThatIsNoClampHasNoRange(Activation activation) {
        assertThat(activation.isClamp()).isFalse();
        assertThatThrownBy(activation::low).isInstanceOf(InvalidOpException.class);
    }

    private static void assertGives(Tensor expected, String body) {
        IrModule module = RULES.parse("func.func @f(%x: tensor<3x2xf32>) {\n" + body + "return %y\n}");
        assertThat(module.entryPoints()
                        .getFirst()
                        .body()
                        .terminator()
                        .operand(0)
                        .type())
                .isEqualTo(expected.type());
        try (LiteRt interpreter = LiteRt.load(TfliteWriter.of(module).toByteArray(), LiteRt.Kernels.BUILTIN)) {
            assertClose(List.of(expected), interpreter.run(List.of(TABLE)));
        }
        Operation op = Objects.requireNonNull(
                module.entryPoints().getFirst().results().getFirst().producer());
        // The runtime has kernels for these.
        if (op.is(TflEmbedding.EMBEDDING_LOOKUP) || op.is(TflMath.ADD)) return;
        List<Tensor> operands = op.operands().stream()
                .map(each -> Objects.requireNonNullElse(each.constant(), TABLE))
                .toList();
        assertClose(
                expected,
                Folding.evaluate(Inference.of(op.def(), op.attributes(), operands, List.of()))
                        .getFirst());
    }
}
