package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class InputRangeTest {
    private final Model model = Tenon.load(Path.of("../examples/classifier"));

    private ConvertedModel convert(QuantizeOptions options) {
        Calibration data =
                Calibration.of(List.of(model.inspect().signatures().getFirst().randomInputs(0)));
        return model.convert(ConvertOptions.defaults().withQuantization(options.withCalibration(data)));
    }

    @Test
    void aGivenRangeOverridesTheSamples() {
        QuantizeOptions options = QuantizeOptions.of(Precision.INT8)
                .withStrictInteger()
                .withInputType(InterfaceType.UINT8)
                .withInputRange("image", -5, 20.5);
        TensorInfo input = convert(options).signatures().getFirst().inputs().getFirst();
        assertThat(input.scale().orElseThrow()).isCloseTo(0.1, within(1e-7));
        assertThat(input.zeroPoint()).isEqualTo(50);
    }

    @Test
    void aRangeThatCannotHoldIsRefused() {
        QuantizeOptions int8 = QuantizeOptions.of(Precision.INT8);
        assertThatThrownBy(() -> int8.withInputRange("image", 1, 2)).hasMessageContaining("includes 0");
        assertThatThrownBy(() -> int8.withInputRange("image", 0, Double.NaN)).hasMessageContaining("finite");
        assertThatThrownBy(() -> convert(int8.withInputRange("imag", 0, 1)))
                .hasMessageContainingAll("not a float input", "\"image\"");
        assertThatThrownBy(() -> convert(QuantizeOptions.of(Precision.DYNAMIC).withInputRange("image", 0, 1)))
                .hasMessageContaining("does not go with the mode dynamic");
    }
}
