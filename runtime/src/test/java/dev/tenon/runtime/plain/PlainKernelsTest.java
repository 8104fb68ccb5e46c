package dev.tenon.runtime.plain;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Diagnostic;
import dev.tenon.runtime.quantized.OneOp;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds each plain loop against the real interpreter. */
public class PlainKernelsTest {
    public static Stream<String> models() {
        return Stream.of(
                "add(x 4x1x5 i64, c 3x1 i64) -> i64",
                "sub(x 5 i64, c 4x5 i64) -> i64",
                "mul(x 4x5 i64, c 5 i64) -> i64",
                "maximum(x 4x5 i64, x 5 i64) -> i64",
                "floor_mod(x 4x5 f32, x 5 f32) -> f32",
                "floor_div(x 4x5 f32, x 5 f32) -> f32",
                "atan2(x 4x5 f32, x 4x5 f32) -> f32",
                "bitwise_xor(x 4x5 i32, c 5 i32) -> i32",
                "right_shift(c 4x5 i32, x 5 i32) -> i32",
                "less_equal(x 4x5 i64, x 5 i64) -> i1",
                "cast(x 20 ui8) -> f32",
                "cast(x 20 i64) -> i1",
                "cast(x 20 i16) -> i8",
                "mean(x 3x4x5 f32, [0,-1]) -> f32",
                "reduce_prod(x 3x4x5 f32, [1]) {keep_dims = true} -> f32",
                "reduce_max(x 3x4x5 f32, [0,2,0]) -> f32",
                "sum(x 3x4x5 i64, [1]) -> i64",
                "mean(x 2x9x2 i32, [0,2]) -> i32",
                "space_to_batch_nd(x 2x3x4x2 f32, [2,3], [[1,0],[1,1]]) -> f32",
                "batch_to_space_nd(x 6x3x4x2 f32, [2,3], [[1,0],[2,1]]) -> f32",
                "arg_min(x 3x9x4 i32, 1) -> i64",
                "matrix_diag(x 2x3 i32) -> i32",
                "gather_nd(c 5x4x3 f32, x 7x2 i32) -> f32",
                "one_hot(x 2x5 i32, 3, 7, -1) {axis = 1 : i32} -> i32",
                "topk_v2(x 3x17 f32, 5) -> f32, i32",
                "topk_v2(x 3x9 i32, 9) -> i32, i32");
    }

    @ParameterizedTest
    @MethodSource("models")
    void matchesWithoutAllocating(String spec) {
        OneOp model = new OneOp(spec);
        model.assertMatchesInterpreter(0);
        model.assertAllocatesNothing();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            floor_mod(c 40 i64, x 40 i64) -> i64      | divided by zero
            gather_nd(c 2x2 f32, x 20x2 i32) -> f32   | is not in an axis of size 2
            """)
    void aBadValueIsNamed(String spec, String why) {
        OneOp model = new OneOp(spec);
        assertThatThrownBy(() -> model.run(model.newSession(), model.inputs(0)))
                .isInstanceOf(Diagnostic.class)
                .hasMessageContaining(why);
    }
}
