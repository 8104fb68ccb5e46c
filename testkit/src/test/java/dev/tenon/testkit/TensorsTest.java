package dev.tenon.testkit;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.testkit.Tensors.assertClose;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import org.junit.jupiter.api.Test;

class TensorsTest {
    @Test
    void toleranceFollowsTheLargestFiniteMagnitude() {
        assertClose(vector(F32, 100, 0, NaN, POSITIVE_INFINITY), vector(F32, 100, 0.01, NaN, POSITIVE_INFINITY));
        assertDiffer(vector(F32, 100, 0, POSITIVE_INFINITY), vector(F32, 100, 0.03, POSITIVE_INFINITY));
        assertClose(vector(F32, 0), vector(F32, 1e-7));
        assertDiffer(vector(F32, 0), vector(F32, 1e-6));
    }

    @Test
    void refusesOtherTypesShapesIntegersAndNaN() {
        assertDiffer(vector(F32, 1), vector(I32, 1));
        assertDiffer(vector(F32, 1), Tensors.of(F32, new double[] {1}));
        assertDiffer(vector(I32, 1_000_000), vector(I32, 1_000_001));
        assertDiffer(vector(F32, 1), vector(F32, NaN));
        assertDiffer(vector(F32, NaN), vector(F32, 1));
    }

    private static void assertDiffer(Tensor expected, Tensor actual) {
        assertThrows(AssertionError.class, () -> assertClose(expected, actual));
    }

    private static Tensor vector(DType dtype, double... values) {
        return Tensors.of(dtype, values, values.length);
    }
}
