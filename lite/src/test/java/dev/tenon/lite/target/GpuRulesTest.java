package dev.tenon.lite.target;

import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.testkit.Rules;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The rules for ops that lowering writes only where a size is unknown to it. */
class GpuRulesTest {
    private static final Rules RULES = new Rules(List.of(Tfl.DIALECT), Tfl.CONST);
    private static final Rule RELABEL = GpuRules.RULES.stream()
            .filter(rule -> rule.name().equals("relabel-to-reshape"))
            .findFirst()
            .orElseThrow();

    @Test
    void squeezeAndExpandDimsBecomeReshapes() {
        RULES.assertRewrites(RELABEL, """
                  func.func @f(%x: tensor<4x1x9xf32>) {
                -   %a = tfl.pseudo_const dense<-1> : tensor<i32>
                -   %s = tfl.squeeze(%x)
                -   %y = tfl.expand_dims(%s, %a)
                +   %a = tfl.pseudo_const dense<[4, 9]> : tensor<2xi32>
                +   %s = tfl.reshape(%x, %a)
                +   %b = tfl.pseudo_const dense<[4, 9, 1]> : tensor<3xi32>
                +   %y = tfl.reshape(%s, %b)
                    return %y
                  }
                """);
    }

    @Test
    void unknownSizesKeepTheirOp() {
        RULES.assertDeclines(RELABEL, "a size is unknown", """
                  func.func @f(%x: tensor<?x?xf32>) {
                    %a = tfl.pseudo_const dense<1> : tensor<i32>
                    %y = tfl.expand_dims(%x, %a)
                    return %y
                  }
                """);
    }
}
