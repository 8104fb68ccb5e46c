package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflRecurrent;
import dev.tenon.stablehlo.attr.ConvAxes;
import dev.tenon.stablehlo.attr.DotAxes;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloLinear;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Sizes are distinct primes where they can be, so that a wrong axis cannot give the right product. */
class MultiplyAddsTest {
    /** Shapes are written as {@code 2x?x3}. The first is the result's. */
    private static Operation op(OpDef def, String shapes) {
        List<TensorType> types = Stream.of(shapes.split(" "))
                .map(shape -> TensorType.of(
                        DType.F32,
                        Stream.of(shape.split("x"))
                                .mapToLong(dim -> dim.equals("?") ? Shape.UNKNOWN : Long.parseLong(dim))
                                .toArray()))
                .toList();
        List<Value> operands =
                types.stream().skip(1).map(new Block()::addArgument).toList();
        return new Operation(def, Location.UNKNOWN, operands, types.subList(0, 1), Attributes.EMPTY);
    }

    private static double count(OpDef def, String shapes) {
        return MultiplyAdds.of(op(def, shapes));
    }

    @Test
    void aConvolutionMeetsOnlyTheChannelsOfItsGroup() {
        assertThat(count(TflNn.CONV_2D, "1x7x11x10 1x7x11x13 10x2x3x13")).isEqualTo(7 * 11 * 10 * 2 * 3 * 13);
        assertThat(count(TflNn.CONV_2D, "1x7x11x10 1x7x11x26 10x2x3x13")).isEqualTo(7 * 11 * 10 * 2 * 3 * 13);
        assertThat(count(TflNn.DEPTHWISE_CONV_2D, "1x7x11x26 1x7x11x13 1x2x3x26"))
                .isEqualTo(7 * 11 * 26 * 2 * 3);
        assertThat(count(TflNn.CONV_3D, "1x5x7x11x17 1x5x7x11x13 1x2x3x13x17")).isEqualTo(5 * 7 * 11 * 17 * 6 * 13);
    }

    @Test
    void aTransposedConvolutionSpreadsEachInput() {
        assertThat(count(TflNn.TRANSPOSE_CONV, "1x14x22x5 4 5x2x3x13 1x7x11x13"))
                .isEqualTo(7 * 11 * 13 * 2 * 3 * 5);
        assertThat(count(TflNn.CONV_3D_TRANSPOSE, "1x2x14x22x5 5 1x2x3x5x13 1x1x7x11x13"))
                .isEqualTo(7 * 11 * 13 * 2 * 3 * 5);
    }

    @Test
    void aProductBroadcastsAndTakesItsDepthFromEitherSide() {
        assertThat(count(TflNn.FULLY_CONNECTED, "?x3x7 ?x3x5 7x5")).isEqualTo(3 * 7 * 5);
        assertThat(count(TflNn.BATCH_MATMUL, "2x3x7 3x? 2x5x7")).isEqualTo(2 * 3 * 7 * 5);
        Operation flipped = op(TflNn.BATCH_MATMUL, "2x11x7 2x5x11 2x7x5");
        flipped.set(TflNn.ADJ_X, true);
        flipped.set(TflNn.ADJ_Y, true);
        assertThat(MultiplyAdds.of(flipped)).isEqualTo(2 * 11 * 7 * 5);
        assertThat(count(TflNn.SOFTMAX, "2x3 2x3")).isZero();
    }

    @Test
    void aRecurrentLayerCountsEveryStepButNotItsState() {
        String gates = " 5x3".repeat(4) + " 5x11".repeat(4), vectors = " 5".repeat(7);
        assertThat(count(
                        TflRecurrent.UNIDIRECTIONAL_SEQUENCE_LSTM,
                        "2x7x11 2x7x3" + gates + vectors + " 11x5 11 2x11 2x5"))
                .isEqualTo(2 * 7 * (4 * 5 * 3 + 4 * 5 * 11 + 11 * 5));
        assertThat(count(TflRecurrent.UNIDIRECTIONAL_SEQUENCE_RNN, "2x7x5 2x7x3 5x3 5x5 5 2x5"))
                .isEqualTo(2 * 7 * (5 * 3 + 5 * 5));
    }

    @Test
    void aBidirectionalLayerCountsBothWaysAndItsAuxiliaryInput() {
        String forward = " 5x3".repeat(4) + " 5x11".repeat(4) + " 5".repeat(7) + " 11x5 11";
        String backward = " 13x3".repeat(4) + " 13x17".repeat(4) + " 13".repeat(7) + " 17x13 17";
        String auxiliary = " 2x7x19" + " 5x19".repeat(4) + " 13x19".repeat(4);
        assertThat(count(
                        TflRecurrent.BIDIRECTIONAL_SEQUENCE_LSTM,
                        "2x7x28 2x7x3" + forward + backward + " 2x11 2x5 2x17 2x13" + auxiliary))
                .isEqualTo(2 * 7 * (4 * 5 * (3 + 11 + 19) + 11 * 5 + 4 * 13 * (3 + 17 + 19) + 17 * 13));
        assertThat(count(
                        TflRecurrent.BIDIRECTIONAL_SEQUENCE_RNN,
                        "2x7x18 2x7x3 5x3 5x5 5 2x5 13x3 13x13 13 2x13 2x7x19 5x19 13x19"))
                .isEqualTo(2 * 7 * (5 * (3 + 5 + 19) + 13 * (3 + 13 + 19)));
    }

    @Test
    void eachFilterOfAnSvdfMeetsTheInputAndItsMemory() {
        assertThat(count(TflRecurrent.SVDF, "2x5 2x3 10x3 10x7 5 2x70")).isEqualTo(2 * 10 * (3 + 7));
    }

    @Test
    void stableHloCountsAsWhatItConvertsTo() {
        Operation dot = op(HloLinear.DOT_GENERAL, "2x3x7 2x5x11x3 2x7x5x11");
        dot.set(HloAttrs.DOT_AXES, new DotAxes(List.of(0), List.of(0), List.of(1, 2), List.of(2, 3)));
        assertThat(MultiplyAdds.of(dot)).isEqualTo(2 * 3 * 7 * 5 * 11);

        var images = new ConvAxes.Layout(0, 2, List.of(1));
        Operation conv = op(HloLinear.CONVOLUTION, "1x14x5 1x7x13 3x13x5");
        conv.set(HloAttrs.CONV_AXES, new ConvAxes(images, new ConvAxes.Layout(2, 1, List.of(0)), images));
        assertThat(MultiplyAdds.of(conv)).isEqualTo(14 * 5 * 3 * 13);
        conv.set(HloAttrs.LHS_DILATION, new long[] {2});
        assertThat(MultiplyAdds.of(conv)).isEqualTo(7 * 13 * 3 * 5);
    }
}
