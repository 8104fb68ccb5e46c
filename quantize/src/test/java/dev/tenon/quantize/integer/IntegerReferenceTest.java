package dev.tenon.quantize.integer;

import dev.tenon.ir.DType;
import dev.tenon.testkit.Generated;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class IntegerReferenceTest {
    @Test
    void theTableOfIntegerOpsIsCurrent() {
        StringBuilder page = new StringBuilder("""
                # Integer operators

                <!-- Generated from the quantizer's table by IntegerReferenceTest. -->

                These operators compute on integers under `--quantize int8` or `int16x8`. Any other stays float, between a
                `dequantize` and a `quantize`, and is named in the summary. See [Quantizing](quantizing.md) for the options.

                | Operator | int8 | int16x8 | Scale of the result | Only if |
                |---|---|---|---|---|
                """);
        Schemes.ALL.stream()
                .sorted(Comparator.comparing(scheme -> scheme.def().shortName()))
                .forEach(scheme -> page.append("| `%s` | %s | %s | %s | %s |\n"
                        .formatted(
                                scheme.def().shortName(),
                                scheme.storages().contains(DType.I8) ? "yes" : "no",
                                scheme.storages().contains(DType.I16) ? "yes" : "no",
                                scheme.kind().resultScale,
                                scheme.limits().stream()
                                        .map(limit -> limit.condition)
                                        .collect(Collectors.joining("; ")))));
        page.append("""

                ## When a listed operator stays float

                - No sample reached it, or one of its values was infinite or NaN.
                - It computes with a tensor's sizes, or leads from the model's inputs to a rounding, a cast to integers or
                  a test for equality, with no weights in between. Identifiers in a float input stay exact this way.
                - Its result would round to zero on its way to a division, `log` or `rsqrt`.
                - It lies between float operators, and integers would spare no float tensor or would only be moved about.

                `--strict-integer` makes an error of the first case. In the others, and for a `log_softmax` that would be
                clipped, it uses integers all the same.

                ## Scales

                | Tensor | Type | Scale |
                |---|---|---|
                | Activation | int8 with a zero point, or symmetric int16 | From its range. It is raised if the kernel could not rescale to it. |
                | Weights | int8 in [-127, 127] | One for each output channel, or one in all with `--per-tensor`. It is raised until the bias fits. |
                | Bias | int32, or int64 for int16x8 | The input's times the weights'. |

                An operator whose operands must share a scale, such as `concatenation`, has them produced in that scale.
                An operand is requantized instead if its own scale is fixed, or if sharing would make the step of the
                result, or of the operand for its other readers, more than 1.41 times as large.
                """);
        Generated.assertCurrent(Path.of("../docs/integer-ops.md"), page.toString());
    }
}
