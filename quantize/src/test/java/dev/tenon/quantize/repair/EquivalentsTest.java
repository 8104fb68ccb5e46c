package dev.tenon.quantize.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.DType;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Settings;
import dev.tenon.testkit.Tensors;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EquivalentsTest {
    /** Lines are parted by semicolons. {@code %p} lies between 1 and 2. */
    private static Example example(String lines) {
        return new Example("%x: tensor<8x16xf32>, %z: tensor<8x16xf32>", """
                %one = const dense<1.0> : tensor<f32>
                %three = const dense<3.0> : tensor<f32>
                %k = const random : tensor<16xf32>
                %size = tfl.abs(%z)
                %p = tfl.add(%size, %one)
                """ + lines.replace(';', '\n'))
                .feeding(0, seed -> Tensors.uniform(seed, DType.F32, -4, 4, 8, 16));
    }

    private static Example example(String lines, Mode mode, boolean strict) {
        return strict ? example(lines).strict(mode) : example(lines).with(Settings.of(mode));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            square             | INT8    | false | 38 | %y = tfl.square(%x)
            neg                | INT8    | false | 38 | %y = tfl.neg(%x)
            pow                | INT8    | false | 35 | %y = tfl.pow(%x, %three)
            add-n              | INT8    | false | 38 | %y = tfl.add_n(%x, %z, %p)
            div                | INT8    | false | 38 | %y = tfl.div(%x, %three) {fused_activation_function = "RELU"}
            div                | INT8    | false | 38 | %r = tfl.sqrt(%p); %y = tfl.div(%x, %r)
            div                | INT8    | true  | 35 | %y = tfl.div(%x, %p)
            sqrt               | INT8    | true  | 38 | %y = tfl.sqrt(%p)
            squared-difference | INT16X8 | true  | 70 | %y = tfl.squared_difference(%x, %z)
            hard-swish         | INT16X8 | true  | 70 | %y = tfl.hard_swish(%x)
            prelu              | INT16X8 | true  | 70 | %y = tfl.prelu(%x, %k)
            elu                | INT16X8 | true  | 70 | %y = tfl.elu(%x)
            relu-0-to-1        | INT16X8 | true  | 70 | %y = tfl.relu_0_to_1(%x)
            relu-n1-to-1       | INT16X8 | true  | 70 | %y = tfl.relu_n1_to_1(%x)
            """)
    void anOpWithoutAKernelBecomesInteger(String op, Mode mode, boolean strict, double least, String lines) {
        Example example = example(lines, mode, strict);
        Example.Run run = example.assertFires("spell-" + op);
        assertThat(run.floatOps()).isEmpty();
        assertThat(example.decibels(run)).isGreaterThan(least);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            square             | DYNAMIC | false | %y = tfl.square(%x)
            neg                | INT8    | false | %i = tfl.cast(%x) : tensor<8x16xi32>; %y = tfl.neg(%i)
            pow                | INT8    | false | %y = tfl.pow(%p, %k)
            pow                | INT8    | false | %e = const dense<2.5> : tensor<f32>; %y = tfl.pow(%p, %e)
            add-n              | DYNAMIC | false | %y = tfl.add_n(%x, %z, %p)
            div                | INT8    | false | %y = tfl.div(%x, %p)
            div                | INT8    | false | %q = tfl.div(%x, %three); %s = tfl.add(%q, %one); %y = tfl.floor(%s)
            sqrt               | INT8    | false | %y = tfl.sqrt(%p)
            squared-difference | INT16X8 | false | %y = tfl.squared_difference(%x, %z)
            hard-swish         | INT8    | true  | %y = tfl.hard_swish(%x)
            prelu              | INT8    | true  | %y = tfl.prelu(%x, %k)
            elu                | INT16X8 | false | %y = tfl.elu(%x)
            relu-0-to-1        | INT8    | true  | %y = tfl.relu_0_to_1(%x)
            relu-n1-to-1       | INT8    | true  | %y = tfl.relu_n1_to_1(%x)
            """)
    void anOpStaysIfItsSpellingIsNeedlessOrLessExact(String op, Mode mode, boolean strict, String lines) {
        example(lines, mode, strict).assertLeftAlone("spell-" + op);
    }

    /** As the first output of a masked recurrent layer whose batch is unknown. */
    @Test
    void zerosOfAnUnknownShapeBecomeInteger() {
        Example example = new Example("%x: tensor<?x16xf32>, %z: tensor<?x16xf32>", """
                %zeros = tfl.zeros_like(%x)
                %mask = tfl.greater(%z, %x)
                %y = tfl.select_v2(%mask, %x, %zeros)""")
                .feeding(
                        1,
                        seed -> Tensors.of(
                                DType.F32,
                                DoubleStream.iterate(2, z -> -z).limit(128).toArray(),
                                8,
                                16));
        Example.Run run = example.strict(Mode.INT8).assertFires("spell-zeros-like");
        assertThat(run.floatOps()).isEmpty();
        assertThat(example.decibels(run)).isGreaterThan(38);
        example.with(Settings.of(Mode.DYNAMIC)).assertLeftAlone("spell-zeros-like");
    }

    /** The integer rsqrt stops the model at a negative number, and the root of zero would be 0 * infinity. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            %d = tfl.add(%z, %three); %y = tfl.div(%x, %d)
            %y = tfl.sqrt(%size)
            """)
    void anOperandWhoseSignIsNotProvenIsRefused(String lines) {
        assertThatThrownBy(() -> example(lines).strict(Mode.INT8).quantize())
                .hasMessageContaining("cannot compute on integers");
    }
}
