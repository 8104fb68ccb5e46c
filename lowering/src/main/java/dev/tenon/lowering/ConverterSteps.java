package dev.tenon.lowering;

import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.registry.PassDef;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.ir.rewrite.RulePass;
import dev.tenon.lite.target.Device;
import dev.tenon.lowering.xla.XlaCallModules;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The steps and rules of the converter's pipelines, so that one can be run alone just as it runs there. */
final class ConverterSteps {
    private static final Map<String, Pass> PASSES = new HashMap<>();
    private static final Set<Rule> RULES = new LinkedHashSet<>();

    static {
        Pipeline all = Pipeline.of(
                TfToTflite.pipeline(Device.GPU, Set.of()),
                Device.MICRO.steer(),
                HloToTf.pipeline(),
                TfToHlo.pipeline(),
                XlaCallModules.toCalls());
        for (Pass pass : all.passes()) {
            PASSES.putIfAbsent(pass.name(), pass);
            RULES.addAll(RulePass.rulesOf(pass));
        }
    }

    private ConverterSteps() {}

    static Pass pass(String name) {
        return Objects.requireNonNull(PASSES.get(name), name);
    }

    /** In the order in which the pipelines try them. Two dialects may each have a rule of one name. */
    static List<Rule> rules(Set<String> names) {
        List<Rule> found =
                RULES.stream().filter(rule -> names.contains(rule.name())).toList();
        if (found.stream().map(Rule::name).distinct().count() < names.size())
            throw new IllegalArgumentException("not all of these are rules: " + names);
        return found;
    }

    /** A step that needs no more than its name and a summary. */
    static PassDef declare(String name, String summary) {
        return PassDef.onModule(name, summary, _ -> pass(name));
    }

    /** The same for one that looks at each function on its own. */
    static PassDef declareLocal(String name, String summary) {
        return PassDef.onAny(name, summary, _ -> pass(name));
    }
}
