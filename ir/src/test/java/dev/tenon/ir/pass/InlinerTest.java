package dev.tenon.ir.pass;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Toy;
import java.util.Map;
import org.junit.jupiter.api.Test;

class InlinerTest {
    private static final Pass INLINE =
            Pipeline.of(new Inliner(Map.of(Builtin.CALL, Builtin.CALLEE)), new RemoveDeadSymbols());

    /** A function that negates its argument and hands it to another. */
    private static String calling(String head, String callee) {
        return """
                func.func %s(%%x: !t) -> !t {
                  %%n = "toy.neg"(%%x) : (!t) -> !t
                  %%y = call @%s(%%n) : (!t) -> !t
                  return %%y : !t
                }
                """.formatted(head, callee);
    }

    @Test
    void eachCallGetsItsOwnCopyWithItsOwnArguments() {
        IrModule module = Toy.run(INLINE, Toy.parse("""
                func.func @main(%x: !t) -> !t {
                  %a:2 = call @pair(%x) : (!t) -> (!t, !t)
                  %b:2 = call @pair(%a#1) : (!t) -> (!t, !t)
                  %y = "toy.sub"(%b#1, %b#0) : (!t, !t) -> !t
                  return %y : !t
                }
                func.func private @pair(%x: !t) -> (!t, !t) {
                  %s = call @square(%x) : (!t) -> !t
                  return %x, %s : !t, !t
                }
                func.func private @square(%x: !t) -> !t {
                  %y = "toy.mul"(%x, %x) : (!t, !t) -> !t loc("square")
                  return %y : !t
                }
                """));
        assertThat(module.symbols()).containsOnlyKeys("main");
        assertThat(Toy.call(module, 2, 3)).containsExactly(12, 72);
        assertThat(module.functions().getFirst().body().first().location().name())
                .isEqualTo("square");
    }

    @Test
    void callsInTheRegionsOfACalleeAreInlinedToo() {
        IrModule module = Toy.run(INLINE, Toy.parse(calling("@main", "outer") + """
                func.func private @outer(%x: !t) -> !t {
                  %y = "toy.scope"() ({
                    %z = func.call @same(%x) : (!t) -> !t
                    "toy.yield"(%z) : (!t) -> ()
                  }) : () -> !t
                  return %y : !t
                }
                func.func private @same(%x: !t) -> !t { return %x : !t }
                """));
        assertThat(Toy.ops(module)).containsExactly("neg", "scope", "yield", "return");
    }

    @Test
    void aCallOfADeclarationStaysAndKeepsItAlive() {
        IrModule module = Toy.run(INLINE, Toy.parse(calling("@main", "g") + "func.func private @g(!t) -> !t"));
        assertThat(Toy.ops(module)).contains("call");
        assertThat(module.symbols()).containsOnlyKeys("main", "g");
    }

    @Test
    void anEntryPointThatCallsItselfIsRefused() {
        IrModule module = Toy.parse(calling("@main", "main"));
        assertThatThrownBy(() -> Toy.run(INLINE, module)).hasMessageContaining("calls itself");
    }

    @Test
    void recursionIsRefused() {
        IrModule module = Toy.parse(calling("@main", "a") + calling("private @a", "b") + calling("private @b", "a"));
        assertThatThrownBy(() -> Toy.run(INLINE, module)).hasMessageContaining("function \"a\" calls itself");
    }

    @Test
    void recursionThatNoEntryPointReachesIsDropped() {
        IrModule module = Toy.parse("func.func @main() { return }" + calling("private @a", "a"));
        assertThat(Toy.run(INLINE, module).symbols()).containsOnlyKeys("main");
    }

    @Test
    void callsNestOnlySoDeep() {
        StringBuilder text = new StringBuilder(calling("@main", "f0"));
        for (int i = 0; i < 5000; i++) text.append(calling("private @f" + i, "f" + (i + 1)));
        assertThatThrownBy(() -> Toy.run(INLINE, Toy.parse(text.toString())))
                .hasMessageContaining("calls nest more than");
    }

    @Test
    void aMissingFunctionIsNamed() {
        assertThatThrownBy(() -> Toy.run(INLINE, Toy.parse(calling("@main", "gone"))))
                .hasMessageContaining("there is no function \"gone\"");
    }
}
