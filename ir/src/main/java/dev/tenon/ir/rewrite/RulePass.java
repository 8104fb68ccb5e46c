package dev.tenon.ir.rewrite;

import dev.tenon.ir.pass.Pass;
import java.util.List;

/** A pass that applies rewrite rules, and can list them. */
public interface RulePass extends Pass {
    List<Rule> rules();

    /** The rules of any pass: none, unless it is a {@code RulePass}. */
    static List<Rule> rulesOf(Pass pass) {
        return pass instanceof RulePass rewriting ? rewriting.rules() : List.of();
    }
}
