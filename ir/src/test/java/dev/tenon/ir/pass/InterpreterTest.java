package dev.tenon.ir.pass;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Toy;
import java.util.List;
import org.junit.jupiter.api.Test;

class InterpreterTest {
    @Test
    void runsAFunction() {
        IrModule module =
                Toy.function((b, x) -> List.of(b.call(Toy.SUB, b.call(Toy.MUL, x, x), Tensor.scalar(DType.F32, 1))));
        assertThat(Toy.call(module, 2, 3)).containsExactly(3, 8);
    }

    @Test
    void refusesInputsThatDoNotFit() {
        IrModule module = Toy.function((_, x) -> List.of(x));
        assertThatThrownBy(() -> Toy.call(module, 1, 2, 3))
                .hasMessageContaining("expected tensor<2xf32>, not tensor<3xf32>");
        assertThatThrownBy(() -> Interpreter.run(module.functions().getFirst(), List.of()))
                .hasMessageContaining("expected 1 tensor, not 0");
    }

    @Test
    void namesAnOpThatItCannotRun() {
        IrModule module =
                Toy.function((b, x) -> List.of(b.op(Toy.PRINT, x).type(Toy.T).value()));
        assertThatThrownBy(() -> Toy.call(module, 1, 2))
                .hasMessageContainingAll("at node \"node\"", "toy.print cannot be evaluated");
    }
}
