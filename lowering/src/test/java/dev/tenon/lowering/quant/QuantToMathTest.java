package dev.tenon.lowering.quant;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Interpreter;
import dev.tenon.lowering.Raisings;
import dev.tenon.stablehlo.quant.QuantToMath;
import dev.tenon.stablehlo.quant.QuantizedOpsToQdq;
import dev.tenon.stablehlo.types.QuantTypes;
import dev.tenon.testkit.Tensors;
import java.util.List;
import org.junit.jupiter.api.Test;

class QuantToMathTest {
    @Test
    void quantizingClampsAndRoundsTiesToEven() {
        IrModule module = Programs.parse("""
                !q = !quant.uniform<i8<-100:127>:f32:0, {0.5:3, 2.0:-1}>
                func.func @main(%x: tensor<2x4xf32>) -> (tensor<2x4x!q>, tensor<2x4xf32>) {
                  %q = stablehlo.uniform_quantize %x : (tensor<2x4xf32>) -> tensor<2x4x!q>
                  %y = stablehlo.uniform_dequantize %q : (tensor<2x4x!q>) -> tensor<2x4xf32>
                  return %q, %y : tensor<2x4x!q>, tensor<2x4xf32>
                }""");
        Shape shape = Shape.of(2, 4);
        List<Tensor> x = List.of(Tensor.ofFloats(shape, 1.25f, 0.75f, -1.25f, 1e9f, 1, 3, -1e9f, 0));
        List<Tensor> expected = List.of(
                Tensor.ofLongs(DType.I8, shape, 6, 4, 0, 127, 0, 0, -100, -1),
                Tensor.ofFloats(shape, 1.5f, 0.5f, -1.5f, 62, 2, 2, -198, 0));
        assertThat(Programs.inXla(module, x)).isEqualTo(expected);
        List<Tensor> evaluated = Interpreter.run(Raisings.main(module), x);
        assertThat(evaluated.get(0).longs()).isEqualTo(expected.get(0).longs());
        assertThat(evaluated.get(1)).isEqualTo(expected.get(1));
    }

    @Test
    void aProductAndItsBiasAreExactBeyondTheDigitsOfAFloat() {
        IrModule module = Programs.parse("""
                !x = !quant.uniform<i8:f32, 0.5:-3>
                !w = !quant.uniform<i8:f32:1, {0.25:1, 0.125}>
                !s = !quant.uniform<i32:f32:1, {0.125, 0.0625}>
                func.func @main(%x: tensor<1x2x!x>) -> tensor<1x2x!s> {
                  %w = constant dense<[[2,3],[5,7]]> as i8 2x2 !w
                  %b = constant dense<[[100000001,2147483600]]> as i32 1x2 !s
                  %p = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<1x2x!x>, tensor<2x2x!w>) -> tensor<1x2x!s>
                  %y = stablehlo.add %p, %b : tensor<1x2x!s>
                  return %y : tensor<1x2x!s>
                }""");
        Tensor y = Programs.inXla(module, List.of(Tensor.ofLongs(DType.I8, Shape.of(1, 2), 7, 17)))
                .getFirst();
        assertThat(y.longs()).containsExactly(100000001 + 10 + 20 * 4, Integer.MAX_VALUE);
        assertThat(dtypes(Programs.after(module, new QuantToMath()))).noneMatch(DType::isFloat);
    }

    private static List<DType> dtypes(IrModule module) {
        return QuantTypes.values(module).stream().map(Value::dtype).toList();
    }

    @Test
    void regionsComparisonsAndUnknownSizes() {
        IrModule module = Programs.parse("""
                !q = !quant.uniform<i8:f32, 0.01:5>
                !s = !quant.uniform<i32:f32, 0.01>
                func.func @main(%x: tensor<?x8x!q>, %y: tensor<?x8x!q>) -> tensor<?xf32> {
                  %less = stablehlo.compare LT, %x, %y, FLOAT : (tensor<?x8x!q>, tensor<?x8x!q>) -> tensor<?x8xi1>
                  %t = stablehlo.tanh %y : tensor<?x8x!q>
                  %z = stablehlo.select %less, %x, %t : tensor<?x8xi1>, tensor<?x8x!q>
                  %zero = constant dense<5> as i8 !q
                  %sum = stablehlo.reduce(%z init: %zero) across dimensions = [1] : (tensor<?x8x!q>, tensor<!q>) -> tensor<?x!s>
                    reducer(%a: tensor<!s>, %b: tensor<!s>) {
                      %c = stablehlo.add %a, %b : tensor<!s>
                      stablehlo.return %c : tensor<!s>
                    }
                  %r = stablehlo.uniform_dequantize %sum : (tensor<?x!s>) -> tensor<?xf32>
                  return %r : tensor<?xf32>
                }""");
        List<Tensor> inputs = Programs.inputs(module);
        long[] x = inputs.get(0).longs(), y = inputs.get(1).longs();
        float[] sums = new float[3];
        for (int i = 0; i < x.length; i++)
            sums[i / 8] += (float) (x[i] < y[i] ? x[i] - 5 : Math.round(100 * Math.tanh((y[i] - 5) / 100.0))) / 100;
        List<Tensor> expected = List.of(Tensor.ofFloats(Shape.of(3), sums));
        Tensors.assertClose(expected, Programs.inXla(module, inputs));
        Tensors.assertClose(expected, Programs.asSpecified(module, inputs));
    }

    @Test
    void qdqLeavesMovesAlone() {
        IrModule module = Programs.parse("""
                !q = !quant.uniform<i8:f32, 0.01:5>
                func.func @main(%x: tensor<2x4x!q>) -> tensor<8x!q> {
                  %y = stablehlo.negate %x : tensor<2x4x!q>
                  %z = stablehlo.reshape %y : (tensor<2x4x!q>) -> tensor<8x!q>
                  return %z : tensor<8x!q>
                }""");
        assertThat(Programs.ops(Programs.after(module, new QuantizedOpsToQdq())))
                .containsExactly("uniform_dequantize", "negate", "uniform_quantize", "reshape");
        assertThatThrownBy(() -> Programs.after(module, Programs.pass("verify-quant-legalization")))
                .hasMessageContaining("!quant.uniform");
    }

    @Test
    void refusesScalesThatDoNotFitTheAxis() {
        assertThatThrownBy(() -> Programs.parse("""
                        !q = !quant.uniform<i8:f32:0, {0.5, 2.0}>
                        func.func @main(%x: tensor<3xf32>) -> tensor<3x!q> {
                          %q = stablehlo.uniform_quantize %x : (tensor<3xf32>) -> tensor<3x!q>
                          return %q : tensor<3x!q>
                        }""")).hasMessageContaining("2 scales");
    }
}
