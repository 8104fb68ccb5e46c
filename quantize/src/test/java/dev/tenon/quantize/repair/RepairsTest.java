package dev.tenon.quantize.repair;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class RepairsTest {
    @Test
    void theManualNamesEveryRepair() throws IOException {
        assertThat(Files.readString(Path.of("../docs/repairs.md")))
                .contains(Repairs.names().stream().map(name -> "`" + name + "`").toList());
    }
}
