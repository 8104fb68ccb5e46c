package dev.tenon.ir.pass;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.Toy;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RemoveDeadOpsTest {
    private static List<String> left(String inner) {
        return Toy.ops(Toy.run(new RemoveDeadOps(), Toy.parse("""
                func.func @f(%%x: !t) {
                  %%a = "toy.neg"(%%x) : (!t) -> !t
                  "toy.scope"() ({
                    %%b = "toy.%s"(%%a) : (!t) -> !t
                    "toy.yield"(%%b) : (!t) -> ()
                  }) : () -> ()
                  return
                }
                """.formatted(inner))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"neg", "noise"})
    void opsWithoutEffectsGoWithAllThatOnlyTheyUse(String inner) {
        assertThat(left(inner)).containsExactly("return");
    }

    @ParameterizedTest
    @ValueSource(strings = {"print", "undeclared"})
    void anEffectKeepsItsOperandsAndItsParent(String inner) {
        assertThat(left(inner)).containsExactly("neg", "scope", inner, "yield", "return");
    }
}
