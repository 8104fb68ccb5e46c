package dev.tenon.stablehlo.semantics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.IrModule;
import dev.tenon.stablehlo.text.HloText;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerifyingTest {
    /** In a type, {@code q<} stands for {@code !quant.uniform<i8:}. */
    private static IrModule read(String op, String operands, String result) {
        List<String> types = List.of(operands.split(" & "));
        List<String> arguments = new ArrayList<>();
        for (String type : types) arguments.add("%a" + arguments.size() + ": " + type);
        String text = """
                func.func @main(%s) {
                  %%y = stablehlo.%s : (%s) -> %s
                  return
                }
                func.func private @same(%%x: tensor<2xf32>) -> tensor<2xf32> { return %%x : tensor<2xf32> }
                """.formatted(String.join(", ", arguments), op, String.join(", ", types), result);
        return HloText.read(text.replace("q<", "!quant.uniform<i8:"), "test.mlir");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            composite "my.op" %a0 {decomposition = @same} | tensor<3xf32> | tensor<2xf32> | the function has the type
            composite "my.op" %a0 {decomposition = @same} | tensor<2xf32> | tensor<2xi32> | the function has the type
            abs %a0 | tensor<2xq<f32, 0.5:300>> | tensor<2xq<f32, 0.5>> | the zero point 300 is not a value of i8
            abs %a0 | tensor<2xq<f32, 0.5>> | tensor<2xq<f32, 0.0>> | a scale must be positive
            abs %a0 | tensor<3xq<f32:0, {0.5, 1.0}>> | tensor<3xq<f32, 0.5>> | but there are 2 scales
            abs %a0 | tensor<2xq<f32:1, {0.5, 1.0}>> | tensor<2xq<f32, 0.5>> | axis 1, which is not in shape
            negate %a0 | tensor<2xq<f32, 0.5>> | tensor<2xi32> | is declared with i32
            reshape %a0 | tensor<2x2xq<f32:0, {0.5, 1.0}>> | tensor<2x2xq<f32:1, {0.5, 1.0}>> | must keep its scale
            reshape %a0 | tensor<2xq<f32, 0.5>> | tensor<2xf32> | both sides must be quantized
            dot_general %a0, %a1, contracting_dims = [0] x [0] | tensor<2xq<f32, 0.5>> & tensor<2xf32> | tensor<f32> | the right operand alone
            dot_general %a0, %a1, contracting_dims = [0] x [0] | tensor<2xf32> & tensor<2xq<f16, 0.5>> | tensor<f32> | stands for f16, not f32
            dot_general %a0, %a1, contracting_dims = [0] x [0] | tensor<2xf32> & tensor<2xq<f32:0, {0.5, 1.0}>> | tensor<f32> | an axis that is contracted
            """)
    void showsWhatIsWrong(String op, String operands, String result, String reason) {
        assertThatThrownBy(() -> read(op, operands, result))
                .isInstanceOf(Diagnostic.class)
                .hasMessageContainingAll("test.mlir:", "^", reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            composite "my.op" %a0 {decomposition = @same} | tensor<2xf32> | tensor<2xf32>
            add %a0, %a1 | tensor<2xq<f32, 0.5>> & tensor<2xq<f32, 2.0:3>> | tensor<2xq<f32, 4.0>>
            reshape %a0 | tensor<3x2xq<f32:1, {0.5, 1.0}>> | tensor<1x3x2xq<f32:2, {0.5, 1.0}>>
            dot_general %a0, %a1, contracting_dims = [0] x [0] | tensor<3xf32> & tensor<3x2xq<f32:1, {0.5, 1.0}>> | tensor<2xf32>
            convolution(%a0, %a1) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = []} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} | tensor<1x4x1xf32> & tensor<2x1x1xf32> | tensor<1x3x1xf32>
            """)
    void takesWhatIsValid(String op, String operands, String result) {
        assertThat(read(op, operands, result).functions()).hasSize(2);
    }

    private static final String ASYNC = """
            func.func @main(%x: tensor<4xf32>) {
              %f = "stablehlo.async_start"(%x) ({
              ^bb0(%y: tensor<4xf32>):
                %z = stablehlo.slice %y [0:2] : (tensor<4xf32>) -> tensor<2xf32>
                stablehlo.return %z : tensor<2xf32>
              }) : (tensor<4xf32>) -> !stablehlo.future<tensor<2xf32>>
              %r = "stablehlo.async_done"(%f) : (!stablehlo.future<tensor<2xf32>>) -> tensor<2xf32> // done
              return
            }
            """;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tensor<2xf32> // done | tensor<3xf32> | the operands are
            future<tensor<2xf32>> | future<tensor<2xi32>> | the results are
            stablehlo.return | %n = stablehlo.negate %z : tensor<2xf32> stablehlo.return | one collective or slice
            """)
    void checksAFutureAtBothEnds(String part, String replacement, String reason) {
        assertThat(HloText.read(ASYNC, "test.mlir").functions()).hasSize(1);
        assertThatThrownBy(() -> HloText.read(ASYNC.replace(part, replacement), "test.mlir"))
                .isInstanceOf(Diagnostic.class)
                .hasMessageContaining(reason);
    }
}
