package dev.tenon.lite.ops;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BuiltinCodesTest {
    private static final int LAST_CODE = 209;

    /** PLACEHOLDER_FOR_GREATER_OP_CODES, which is no operator. */
    private static final int PLACEHOLDER = 127;

    private static final int FIRST_STABLEHLO = 162;

    /** DILATE and REDUCE_WINDOW are the only codes after the first STABLEHLO_* that are not of that kind too. */
    private static final Set<Integer> AMONG_STABLEHLO = Set.of(203, 205);

    @Test
    void everyBuiltinOfTheSchemaIsDeclaredOnce() {
        List<Integer> schema = IntStream.rangeClosed(0, LAST_CODE)
                .filter(code -> code < FIRST_STABLEHLO ? code != PLACEHOLDER : AMONG_STABLEHLO.contains(code))
                .boxed()
                .toList();

        List<Integer> declared = Tfl.DIALECT.ops().stream()
                .map(def -> def instanceof TflOp builtin ? builtin.code() : TflOp.NO_CODE)
                .filter(code -> code != TflOp.NO_CODE)
                .toList();

        assertThat(declared).containsExactlyInAnyOrderElementsOf(schema);
    }
}
