package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Objects;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.TypeConversionException;

class InputArgumentTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            image               | image   |
            scope/x:0=1x224x3   | scope/x:0 | [1, 224, 3]
            x=1,224,3           | x       | [1, 224, 3]
            x=1X0X3             | x       | [1, 0, 3]
            x=?x-1xNonex8       | x       | [-1, -1, -1, 8]
            x=[-1, 8]           | x       | [-1, 8]
            x=(None, 8)         | x       | [-1, 8]
            x=(8,)              | x       | [8]
            x=[]                | x       | []
            x=scalar            | x       | []
            a=b=2               | a=b     | [2]
            """)
    void readsWhatPeopleType(String text, String name, String shape) {
        InputArgument input = InputArgument.parse(text);
        assertThat(input.name()).isEqualTo(name);
        assertThat(Objects.toString(input.shape(), null)).isEqualTo(shape);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "=1", "x=", "x=1x", "x=1xx2", "x=1.5", "x=[1,2", "x=1 2", "x=big", "x=3000000000"})
    void refusesTheRest(String text) {
        assertThatThrownBy(() -> InputArgument.parse(text)).isInstanceOf(TypeConversionException.class);
    }
}
