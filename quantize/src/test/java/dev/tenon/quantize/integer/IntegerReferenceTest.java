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
                - It decides when a loop ends, or adds to a running total in a loop or a variable.
                - It lies between float operators, and integers would spare no float tensor or would only be moved about.

                `--strict-integer` makes an error of the first case, and of what ends a loop. In the others, and for a
                `log_softmax` that would be clipped, it uses integers all the same.

                ## Loops, branches and variables

                A loop's variable, a branch's result and a model's variable each have one type, in all regions and
                signatures. It is an integer type if integer operators write it, so a recurrent layer converts nothing
                between its steps. What a float operator computed is handed on as a float. A branch that no sample takes
                stays float. A variable's range is what it held while the samples ran, in their order.

                ## Quantization-aware models

                A model with `FakeQuant` or `QuantizeAndDequantize` ops needs no `--calibration`.

                | Tensor | Gets |
                |---|---|
                | An activation with a trained range | Exactly the trained levels. A clamp is added if its type reaches further, as with 4 bits. |
                | Another activation | The range of the samples, if there are any; else a bound that follows from its operands, as for a pool, a sum or a softmax. With neither, its operator stays float. |
                | An image input with no trained range and no samples | [-1, 1], with a warning, if the first layer's weights suit such pixels. |
                | Weights | The trained integers. A channel with levels beyond ±127, which asymmetric training allows, is rounded again. |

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
