package dev.tenon.testkit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Dialect;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.ir.rewrite.Rule;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RulesTest {
    private static final Dialect TOY = new Dialect("toy");
    private static final Attr<Float> FACTOR = Attr.f32("factor");
    private static final OpDef CONST =
            TOY.add(new OpDef("toy.const", "A constant.", Builtin.CONSTANT_VALUE, Trait.PURE, Trait.CONSTANT));
    private static final OpDef SCALE = TOY.add(new OpDef("toy.scale", "Multiplies.", new Scale(), Trait.PURE));

    private static final class Scale implements Semantics {
        @Override
        public void infer(Inference op) {
            op.result(op.type(0));
        }

        @Override
        public boolean canEvaluate(Inference op) {
            return true;
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            double[] scaled = Arrays.stream(op.tensor(0).doubles())
                    .map(x -> x * op.get(FACTOR))
                    .toArray();
            return List.of(Tensor.ofDoubles(op.dtype(0), op.shape(0), scaled));
        }
    }

    private static final Rule DROP_UNIT = Rule.of(
            "drop-unit",
            SCALE,
            m -> m.get(FACTOR) == 1 ? m.replaceWith(m.operand(0)) : m.decline("the factor is not 1"));
    private static final Rule DROP_ALWAYS = Rule.of("drop-always", SCALE, m -> m.replaceWith(m.operand(0)));
    private static final Pass FOLD = new Rewrite("fold", CONST, List.of());

    private static final String DIFF = """
              func.func @f(%%x: tensor<?x2xf32>) {
            -   %%a = toy.scale(%%x) {factor = 1.0}
            -   %%y = toy.scale(%%a) {factor = 2.0 : f32}
            +   %s
                return %%y
              }
            """;
    private static final String FOLDED = """
              func.func @f() {
            -   %%c = toy.const dense<[1.0, 0.1]> : tensor<2xf32>
            -   %%y = toy.scale(%%c) {factor = 3.0}
            +   %%y = toy.const %s
                return %%y
              }
            """;
    private static final String DOUBLING = """
            func.func @f(%x: tensor<2xf32>) {
              %y = toy.scale(%x) {factor = 2.0}
              return %y
            }
            """;

    private final Rules rules = new Rules(List.of(TOY), CONST);

    @Test
    void acceptsTheRightGraph() {
        rules.assertRewrites(DROP_UNIT, DIFF.formatted("%y = toy.scale(%x) {factor = 2.0}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            %y = toy.scale(%x) {factor = 3.0}                                    | attribute factor
            %y = toy.scale(%x) {factor = 2.0, more}                              | attribute more
            %y = toy.scale(%x) {factor = 2.0} : tensor<3x2xf32>                  | result types
            %b = toy.scale(%x) {factor = 1.0} %y = toy.scale(%b) {factor = 2.0}  | operand 0
            %b = toy.scale(%x) {factor = 1.0} %y = toy.scale(%x) {factor = 2.0}  | expected the unused toy.scale
            """)
    void rejectsAnotherGraph(String after, String complaint) {
        assertThatThrownBy(() -> rules.assertRewrites(DROP_UNIT, DIFF.formatted(after)))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining(complaint);
    }

    @Test
    void rejectsARuleThatChangesTheNumbers() {
        assertThatThrownBy(() -> rules.assertRewrites(DROP_ALWAYS, """
                  func.func @f(%x: tensor<2xf32>) {
                -   %y = toy.scale(%x) {factor = 2.0}
                -   return %y
                +   return %x
                  }
                """)).hasMessageContaining("not within");
    }

    @Test
    void rejectsARuleThatNeverFires() {
        assertThatThrownBy(() -> rules.assertRewrites(DROP_UNIT, DOUBLING))
                .hasMessageContaining("the rules that fired");
    }

    @Test
    void comparesConstantsWithinRounding() {
        rules.assertRewrites(FOLD, FOLDED.formatted("dense<[3.0, 0.3]> : tensor<2xf32>"));
        assertThatThrownBy(() -> rules.assertRewrites(FOLD, FOLDED.formatted("dense<[3.0, 0.3001]> : tensor<2xf32>")))
                .hasMessageContaining("the constant at after:4");
    }

    @Test
    void anyMatchesEveryConstantOfItsType() {
        rules.assertRewrites(FOLD, FOLDED.formatted("any : tensor<2xf32>"));
        assertThatThrownBy(() -> rules.assertRewrites(FOLD, FOLDED.formatted("any : tensor<1x2xf32>")))
                .hasMessageContaining("result types");
    }

    @Test
    void randomConstantsAreSeededByName() {
        String text = """
                  func.func @f() {
                -   %%a = toy.const random : tensor<4xf32>
                -   return %%a
                +   %1$s = toy.const random : tensor<4xf32>
                +   return %1$s
                  }
                """;
        rules.assertRewrites(FOLD, text.formatted("%a"));
        assertThatThrownBy(() -> rules.assertRewrites(FOLD, text.formatted("%b")))
                .hasMessageContaining("differs");
    }

    @Test
    void declinesOnlyForTheStatedReason() {
        rules.assertDeclines(DROP_UNIT, "is not 1", DOUBLING);
        assertThatThrownBy(() -> rules.assertDeclines(DROP_UNIT, "other", DOUBLING))
                .hasMessageContaining("is not 1");
        assertThatThrownBy(() -> rules.assertDeclines(DROP_UNIT, "", DOUBLING)).hasMessageContaining("is not 1");
        assertThatThrownBy(() -> rules.assertDeclines(DROP_ALWAYS, "", DOUBLING))
                .hasMessageContaining("drop-always");
    }
}
