package dev.tenon.ir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.pass.MergeCommonOps;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.pass.Verifier;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.ir.text.MlirPrinter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Recursion along the graph would overflow the stack at this size, and quadratic work would not end. */
class LargeGraphTest {
    private static final int SIZE = 100_000;

    private static final Rule CANCEL = Rule.of("cancel", Toy.NEG, m -> {
        Operation inner = m.operand(0).producer(Toy.NEG);
        return inner == null ? m.decline("") : m.replaceWith(inner.operand(0));
    });

    private static Value chain(Builder builder, Value start) {
        Value value = start;
        for (int i = 0; i < SIZE; i++)
            value = builder.op(Toy.NEG, value).build().result();
        return value;
    }

    private static IrModule chain() {
        return Toy.function((b, x) -> List.of(chain(b, x)));
    }

    private static IrModule fan() {
        return Toy.function(
                (b, x) -> Stream.generate(() -> b.call(Toy.NEG, x)).limit(SIZE).toList());
    }

    @Test
    void aChainIsCopiedPrintedParsedAndRun() {
        IrModule read = Toy.parse(MlirPrinter.print(chain().copy(), MlirPrinter.Option.LOCATIONS));
        Verifier.verify(read);
        assertThat(Toy.ops(read)).hasSize(SIZE + 1);
        assertThat(Toy.call(read, 1, 2)).containsExactly(1, 2);
    }

    @Test
    void aChainIsRewritten() {
        assertThat(Toy.ops(Toy.run(new Rewrite("r", Toy.CONST, List.of(CANCEL)), chain())))
                .containsExactly("return");
    }

    @Test
    void aChainIsFolded() {
        IrModule module = Toy.function((b, _) -> List.of(chain(b, b.constant(Tensor.scalar(DType.F32, 3)))));
        assertThat(Toy.ops(Toy.run(new Rewrite("r", Toy.CONST, List.of()), module)))
                .containsExactly("const", "return");
    }

    @Test
    void aChainIsErasedWhenItsEndFallsDead() {
        Rule zero = Rule.of("zero", Toy.SUB, m -> m.replaceWith(Tensor.ofFloats(Shape.of(2), 0, 0)));
        IrModule module = Toy.function((b, x) -> List.of(b.call(Toy.SUB, chain(b, x), x)));
        assertThat(Toy.ops(Toy.run(new Rewrite("r", Toy.CONST, List.of(zero)), module)))
                .containsExactly("const", "return");
    }

    @Test
    void twoChainsAreMerged() {
        IrModule module = Toy.function((b, x) -> List.of(chain(b, x), chain(b, x)));
        assertThat(Toy.ops(Toy.run(new MergeCommonOps(), module))).hasSize(SIZE + 1);
    }

    @Test
    void theUsersOfOneValueAreMerged() {
        IrModule read = Toy.parse(MlirPrinter.print(fan()));
        assertThat(Toy.ops(Toy.run(new MergeCommonOps(), read))).containsExactly("neg", "return");
    }

    @Test
    void theUsersOfOneValueAreRewritten() {
        Rule lower = Rule.of(
                "lower", Toy.NEG, m -> m.replaceWith(m.call(Toy.MUL, m.operand(0), Tensor.scalar(DType.F32, -1))));
        IrModule module =
                Toy.run(Pipeline.of(new Rewrite("r", Toy.CONST, List.of(lower)), new MergeCommonOps()), fan());
        assertThat(Toy.ops(module)).containsExactly("const", "mul", "return");
    }

    @Test
    void aChainOfBlocksIsVerified() {
        StringBuilder text = new StringBuilder("func.func @f() {");
        for (int i = 0; i < SIZE; i++) text.append("\"toy.branch\"()[^b" + i + "] : () -> ()\n^b" + i + ":");
        IrModule module = Toy.parse(text + " return }");
        Verifier.verify(module);
        assertThat(module.functions().getFirst().op().regions().getFirst().blocks())
                .hasSize(SIZE + 1);
    }
}
