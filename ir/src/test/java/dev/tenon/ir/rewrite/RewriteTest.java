package dev.tenon.ir.rewrite;

import static dev.tenon.ir.Toy.ADD;
import static dev.tenon.ir.Toy.MUL;
import static dev.tenon.ir.Toy.NEG;
import static dev.tenon.ir.Toy.SUB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Toy;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.PassContext;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

class RewriteTest {
    /** a + -b = a - b. */
    private static final class Subtract extends Rule {
        private final Pattern<Value> a = any(), b = any();

        Subtract(boolean shared) {
            super("subtract");
            root(op(ADD, a, shared ? op(NEG, b).shared() : op(NEG, b)));
        }

        @Override
        protected Outcome rewrite(Match m) {
            return m.replaceWith(m.op(SUB, m.get(a), m.get(b)));
        }
    }

    /** Replaces an op whose second operand is 1 by its first, with no thought for broadcasting. */
    private static final class DropOne extends Rule {
        private final Pattern<Value> x = any();

        DropOne(OpDef def) {
            super("drop-one");
            root(op(def, x, scalar(1)));
        }

        @Override
        protected Outcome rewrite(Match m) {
            return m.replaceWith(m.get(x));
        }
    }

    /** (a + b) - a = b. */
    private static final class Cancel extends Rule {
        private final Pattern<Value> a = any(), b = any();

        Cancel() {
            super("cancel");
            root(op(SUB, op(ADD, a, b), a));
        }

        @Override
        protected Outcome rewrite(Match m) {
            return m.replaceWith(m.get(b));
        }
    }

    private static final Tensor ONE = Tensor.scalar(DType.F32, 1);

    private static Rewrite rewrite(Rule... rules) {
        return new Rewrite("test", Toy.CONST, List.of(rules));
    }

    private static List<String> after(Rule rule, BiFunction<Builder, Value, List<Value>> body) {
        IrModule module = Toy.function(body);
        float[] before = Toy.call(module, 2, 5);
        assertThat(Toy.call(Toy.run(rewrite(rule), module), 2, 5)).containsExactly(before);
        return Toy.ops(module);
    }

    private static List<String> reasons(Rule rule, IrModule module, PassContext context) {
        return rewrite(rule).apply(module, context).values().stream()
                .flatMap(List::stream)
                .toList();
    }

    @Test
    void bothOrdersOfACommutativeOpMatch() {
        assertThat(after(new DropOne(MUL), (b, x) -> List.of(b.call(MUL, ONE, b.call(MUL, x, ONE)))))
                .containsExactly("return");
    }

    @Test
    void onlyOneOrderOfAnyOtherOpMatches() {
        assertThat(after(new DropOne(SUB), (b, x) -> List.of(b.call(SUB, ONE, x))))
                .containsExactly("const", "sub", "return");
    }

    @Test
    void aRepeatedPatternMatchesOneValueAndTheMatcherBacktracksToFindIt() {
        assertThat(after(new Cancel(), (b, x) -> List.of(b.call(SUB, b.call(ADD, b.call(NEG, x), x), x))))
                .containsExactly("neg", "return");
        assertThat(after(new Cancel(), (b, x) -> List.of(b.call(SUB, b.call(ADD, x, x), b.call(NEG, x)))))
                .containsExactly("add", "neg", "sub", "return");
    }

    @Test
    void anInnerOpWithOtherUsersMatchesOnlyIfShared() {
        BiFunction<Builder, Value, List<Value>> body = (b, x) -> {
            Value negated = b.call(NEG, x);
            return List.of(b.call(ADD, x, negated), negated);
        };
        assertThat(after(new Subtract(false), body)).containsExactly("neg", "add", "return");
        assertThat(after(new Subtract(true), body)).containsExactly("neg", "sub", "return");
    }

    @Test
    void aDeadUserDoesNotCount() {
        assertThat(after(new Subtract(false), (b, x) -> {
                    Value negated = b.call(NEG, x);
                    Value sum = b.call(ADD, x, negated);
                    b.call(MUL, negated, negated);
                    return List.of(sum);
                }))
                .containsExactly("sub", "return");
    }

    @Test
    void theReplacementKeepsTheLocation() {
        IrModule module = Toy.run(rewrite(new Subtract(false)), Toy.function((b, x) -> {
            Value negated = b.call(NEG, x);
            b.setLocation(Location.named("sum"));
            return List.of(b.call(ADD, x, negated));
        }));
        assertThat(module.functions().getFirst().body().first().location().name())
                .isEqualTo("sum");
    }

    @Test
    void aReplacementOfAnotherShapeIsDeclined() {
        IrModule module = Toy.function((b, x) -> List.of(b.call(MUL, x, ONE.reshape(1, 1))));
        assertThat(reasons(new DropOne(MUL), module, PassContext.checked()))
                .containsExactly("the result would be tensor<2xf32>, not tensor<1x2xf32>");
    }

    @Test
    void aRuleThatDeclinesLeavesNothingBehindAndTheNextIsTried() {
        Rule hesitant = Rule.of("hesitant", NEG, m -> {
            m.op(Toy.PRINT, m.operand(0)).build();
            m.warn("unseen");
            return m.replaceWith(m.requireConstant(m.operand(0), "the operand"));
        });
        Rule willing =
                Rule.of("willing", NEG, m -> m.replaceWith(m.op(MUL, m.operand(0), Tensor.scalar(DType.F32, -1))));
        IrModule module = Toy.function((b, x) -> List.of(b.call(NEG, x)));
        PassContext context = PassContext.checked();
        rewrite(hesitant, willing).run(module, context);
        assertThat(Toy.ops(module)).containsExactly("const", "mul", "return");
        assertThat(context.firings()).isEqualTo(Map.of("willing", 1));
        assertThat(context.warnings()).isEmpty();
    }

    @Test
    void aRuleWhoseNewOpIsRefusedDeclines() {
        OpDef picky = new OpDef("toy.picky", "Runs nowhere.", NEG.semantics(), Trait.PURE) {
            @Override
            public String refusal(Operation op) {
                return "which takes no floats";
            }
        };
        Rule rule = Rule.of("lower", NEG, m -> m.replaceWith(m.op(picky, m.operand(0))));
        IrModule module = Toy.function((b, x) -> List.of(b.call(NEG, x)));
        assertThat(reasons(rule, module, PassContext.checked()))
                .containsExactly("it lowers to toy.picky, which takes no floats");
        assertThat(Toy.ops(module)).containsExactly("neg", "return");
    }

    @Test
    void aRuleCanBeSwitchedOff() {
        IrModule module = Toy.function((b, x) -> List.of(b.call(MUL, x, ONE)));
        assertThat(reasons(new DropOne(MUL), module, new PassContext(Set.of("drop-one"), true)))
                .containsExactly("the rule drop-one is switched off");
        assertThat(Toy.ops(module)).contains("mul");
    }

    @Test
    void rulesThatUndoEachOtherAreStoppedAndNamed() {
        Rule there = Rule.of("there", ADD, m -> m.replaceWith(m.op(MUL, m.root().operands())));
        Rule back = Rule.of("back", MUL, m -> m.replaceWith(m.op(ADD, m.root().operands())));
        Rule once = Rule.of("once", NEG, m -> m.replaceWith(m.operand(0)));
        IrModule module = Toy.function((b, x) -> List.of(b.call(ADD, b.call(NEG, x), x)));
        assertThatThrownBy(() -> Toy.run(rewrite(once, there, back), module))
                .hasMessageContaining("these rules keep firing: back, there\n");
    }

    @Test
    void typesAreRefinedAndConstantsFoldedInsideRegionsToo() {
        IrModule module = Toy.run(rewrite(), Toy.parse("""
                !u = tensor<*xf32>
                func.func @f(%x: !t) -> !u {
                  %c = "toy.const"() {value = dense<1.0> : !t} : () -> !t
                  %s = "toy.scope"() ({
                    %n = "toy.neg"(%c) : (!t) -> !u
                    "toy.yield"(%n) : (!u) -> ()
                  }) : () -> !t
                  %y = "toy.add"(%x, %s) : (!t, !t) -> !u
                  return %y : !u
                }
                """));
        assertThat(Toy.ops(module)).containsExactly("scope", "const", "yield", "add", "return");
        assertThat(module.functions().getFirst().type().results()).containsExactly(Toy.T);
    }

    @Test
    void anInvalidOpIsReportedWithItsPlace() {
        IrModule module = Toy.parse("""
                func.func @f(%x: !t, %z: tensor<3xf32>) -> !t {
                  %y = "toy.add"(%x, %z) : (!t, tensor<3xf32>) -> !t loc("sum")
                  return %y : !t
                }
                """);
        assertThatThrownBy(() -> Toy.run(rewrite(), module))
                .hasMessageContainingAll("node \"sum\"", "do not broadcast");
    }
}
