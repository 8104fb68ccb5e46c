package dev.tenon.quantize.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.testkit.Tensors;
import java.util.Arrays;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JoinsTest {
    private static final String SCALE = "scale-before-concat",
            BYPASS = "bypass-concat",
            WIDEN = "widen-concat-part",
            OUTPUTS = "join-outputs-in-float";

    /** {@code %all} has four coordinates up to this size, and then four scores. */
    private static Example detector(double size, String lines) {
        return new Example("%x: tensor<16x8xf32>", """
                %%u = const random : tensor<4x8xf32>
                %%v = const random : tensor<4x8xf32>
                %%n = tfl.no_value()
                %%size = const dense<%s> : tensor<f32>
                %%a = tfl.fully_connected(%%x, %%u, %%n)
                %%b = tfl.fully_connected(%%x, %%v, %%n)
                %%shares = tfl.logistic(%%a)
                %%boxes = tfl.mul(%%shares, %%size)
                %%scores = tfl.logistic(%%b)
                %%all = tfl.concatenation(%%boxes, %%scores) {axis = -1}
                """.formatted(size) + lines);
    }

    private static String scaled(double boxes) {
        return "%%k = const dense<[%1$s, %1$s, %1$s, %1$s, 1.0, 1.0, 1.0, 1.0]> : tensor<8xf32>\n%%y = tfl.mul(%%k, %%all)"
                .formatted(boxes);
    }

    @Test
    void partsAreScaledBeforeTheyAreJoined() {
        detector(640, scaled(1.0 / 640)).assertGains(SCALE, 40, 30);
    }

    @Test
    void likeFactorsStayAfterTheJoin() {
        detector(2, scaled(0.75)).assertLeftAlone(SCALE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"""
            %begin = const dense<[2, 5]> : tensor<2xi32>
            %count = const dense<[-1, -1]> : tensor<2xi32>
            %y = tfl.slice(%all, %begin, %count)""", """
            %begin = const dense<[0, -4]> : tensor<2xi32>
            %end = const dense<[0, 0]> : tensor<2xi32>
            %step = const dense<[1, 1]> : tensor<2xi32>
            %y = tfl.strided_slice(%all, %begin, %end, %step) {begin_mask = 1, end_mask = 3}""", """
            %begin = const dense<[0, -2]> : tensor<2xi32>
            %end = const dense<[0, -1]> : tensor<2xi32>
            %step = const dense<[-1, 1]> : tensor<2xi32>
            %y = tfl.strided_slice(%all, %begin, %end, %step) {begin_mask = 1, end_mask = 1, shrink_axis_mask = 2}""", """
            %axis = const dense<1> : tensor<i32>
            %first, %y = tfl.split(%axis, %all) {num_splits = 2} : tensor<16x4xf32>, tensor<16x4xf32>""", """
            %axis = const dense<-1> : tensor<i32>
            %counts = const dense<[4, 1, -1]> : tensor<3xi32>
            %first, %second, %y = tfl.split_v(%all, %counts, %axis) {num_splits = 3} : tensor<16x4xf32>, tensor<16x1xf32>, tensor<16x3xf32>"""})
    void aCutOfOnePartGoesRoundTheJoin(String cut) {
        Example example = detector(640, cut);
        Example.Run run = example.assertFires(BYPASS);
        assertThat(run.module().walk()).noneMatch(op -> op.is(TflArray.CONCATENATION));
        assertThat(example.decibels(run)).isGreaterThan(40);
    }

    @Test
    void scoresThatAreCutOutAndUsedKeepTheirPrecision() {
        detector(640, """
                %axis = const dense<1> : tensor<i32>
                %first, %second = tfl.split(%axis, %all) {num_splits = 2} : tensor<16x4xf32>, tensor<16x4xf32>
                %y = tfl.mul(%second, %second)
                """).assertGains(BYPASS, 38, 30);
    }

    @Test
    void aCutAcrossPartsStays() {
        detector(640, """
                %begin = const dense<[0, 3]> : tensor<2xi32>
                %count = const dense<[-1, 2]> : tensor<2xi32>
                %y = tfl.slice(%all, %begin, %count)
                """).assertLeftAlone(BYPASS);
    }

    private static final String RETURNED =
            "%shape = const dense<[1, 16, 8]> : tensor<3xi32>\n%y = tfl.reshape(%all, %shape)";

    @Test
    void anOutputOfUnlikePartsIsJoinedInFloat() {
        Example example = detector(640, RETURNED);
        Example.Run run = example.assertFires(OUTPUTS);
        assertThat(run.floatKinds()).containsExactly("concatenation", "reshape");
        IntPredicate scores = i -> i % 8 >= 4;
        assertThat(example.decibels(run, scores)).isGreaterThan(40);
        assertThat(example.decibels(example.quantize(OUTPUTS), scores)).isLessThan(3);
    }

    @Test
    void likePartsAreJoinedAsIntegers() {
        assertThat(detector(4, RETURNED).assertLeftAlone(OUTPUTS).floatOps()).isEmpty();
    }

    @Test
    void whoeverInsistsOnIntegersIsWarned() {
        Example.Run run = detector(640, RETURNED).strict(Mode.INT8).assertLeftAlone(OUTPUTS);
        assertThat(run.context().warnings()).singleElement().asString().contains("make its parts separate outputs");
    }

    /** A dense layer reads {@code %all}, with weights for the coordinates that are this much smaller than the others. */
    private static Example weighed(double size, double smaller, String last) {
        double[] weights = Tensors.random(1, DType.F32, 8, 8).doubles();
        Arrays.setAll(weights, i -> i % 8 < 4 ? weights[i] / smaller : weights[i]);
        return detector(
                size,
                "%%w = const %s\n%%d = tfl.fully_connected(%%all, %%w, %%n)\n%s"
                        .formatted(Example.literal(Tensors.of(DType.F32, weights, 8, 8)), last));
    }

    @Test
    void aNarrowPartWithLargeWeightsIsWidened() {
        weighed(640, 640, "%y = tfl.abs(%d)").assertGains(WIDEN, 35, 25);
    }

    @Test
    void oneThatIsWideEnoughOrHardlyMattersOrHasOtherReadersIsNot() {
        weighed(4, 4, "%y = tfl.abs(%d)").assertLeftAlone(WIDEN);
        weighed(640, 1, "%y = tfl.abs(%d)").assertLeftAlone(WIDEN);
        weighed(640, 640, "%y = tfl.add(%d, %all)").assertLeftAlone(WIDEN);
    }
}
