package dev.tenon.tensorflow.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tensorflow.proto.OpList;

class OpRegistryTest {
    @Test
    void isCurrent() throws IOException {
        try (InputStream in = OpRegistry.class.getResourceAsStream(OpRegistry.RESOURCE)) {
            assertThat(OpList.parseFrom(in).equals(OpRegistryGenerator.generate()))
                    .as("run OpRegistryGenerator to write %s again", OpRegistry.RESOURCE)
                    .isTrue();
        }
    }

    @Test
    void findsEveryOpAndNoOther() {
        for (var op : OpRegistryGenerator.generate().getOpList()) {
            assertThat(OpRegistry.find(op.getName()).outputs()).hasSize(op.getOutputArgCount());
        }
        assertThat(OpRegistry.find("Conv9D")).isNull();
    }

    @ParameterizedTest
    @CsvSource({"AddV2, false", "RandomUniform, true", "AssignVariableOp, true", "Assign, true"})
    void knowsWhichOpsHaveState(String op, boolean stateful) {
        assertThat(OpRegistry.find(op).isStateful()).isEqualTo(stateful);
    }
}
