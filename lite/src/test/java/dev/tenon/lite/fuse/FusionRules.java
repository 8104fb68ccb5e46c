package dev.tenon.lite.fuse;

import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.testkit.Rules;
import java.util.List;

/** Assertions on one fusion, found by the name that users know it by. */
final class FusionRules {
    private static final Rules RULES = new Rules(List.of(Tfl.DIALECT), Tfl.CONST);

    private FusionRules() {}

    static void assertRewrites(String rule, String diff) {
        RULES.assertRewrites(named(rule), diff);
    }

    static void assertDeclines(String rule, String reason, String text) {
        RULES.assertDeclines(named(rule), reason, text);
    }

    private static Rule named(String name) {
        return Fusions.MOVING.stream()
                .filter(rule -> rule.name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
