package dev.tenon.lowering;

import dev.tenon.ir.Dialect;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.ir.rewrite.RulePass;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflOp;
import dev.tenon.lite.target.Device;
import dev.tenon.lowering.xla.XlaCallModules;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.testkit.Generated;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Prints the op and rule references from the declarations. */
class ReferenceTest {
    private static final String GENERATED =
            "Generated from the code: `./mvnw verify -Dtenon.update=true` rewrites this page.\n";

    @Test
    void theOpReferenceIsCurrent() {
        StringBuilder page = new StringBuilder("# Ops\n\n" + GENERATED + """

                ## TensorFlow ops

                An op converts if one of its [rules](rules.md) applies to its types and shapes. An op without a rule
                converts only where it folds to a constant, or where a pass removes it, as with calls and frozen variables.

                | Op | What it does | Rules |
                |---|---|---|
                """);
        for (OpDef def : Tf.DIALECT.ops()) {
            List<String> rules = namesFor(def, TfToTflite.rules());
            page.append(row(code(List.of(def.shortName())), def.summary(), code(rules)));
        }
        page.append("""

                ## TFLite operators

                Types are those of the main operand, each with the lowest operator version that takes it.

                | Operator | Code | What it does | Types | Highest rank |
                |---|---|---|---|---|
                """);
        for (OpDef each : Tfl.DIALECT.ops()) {
            if (!(each instanceof TflOp def) || def.code() == TflOp.NO_CODE) continue;
            String types = def.versionByType().entrySet().stream()
                    .map(type -> type.getKey().name().toLowerCase(Locale.ROOT)
                            + (type.getValue() > 1 ? " (v" + type.getValue() + ")" : ""))
                    .collect(Collectors.joining(", "));
            page.append(row(
                    code(List.of(def.shortName())),
                    Integer.toString(def.code()),
                    def.summary(),
                    types.isEmpty() ? "any" : types,
                    def.maxRank() == Integer.MAX_VALUE ? "" : Integer.toString(def.maxRank())));
        }
        Generated.assertCurrent(Path.of("../docs/ops.md"), page.toString());
    }

    @Test
    void theRuleReferenceIsCurrent() {
        StringBuilder page = new StringBuilder("# Passes and rules\n\n" + GENERATED + """

                The passes of `tenon convert`, in order. `--timing` shows what each takes, and `--disable-rule NAME`
                switches a rule off. A rule is listed under the first pass that has it. The `steer` passes at the end
                run only for their [`--target`](targets.md), after the fusions. The `keep` rules for
                fake quantization run only before [`--quantize`](quantizing.md) `int8` or `int16x8`.

                """);
        List<Pass> passes =
                new ArrayList<>(TfToTflite.pipeline(Device.CPU, Set.of(), true).passes());
        for (Device device : Device.values())
            passes.addAll(device.steer().passes().stream()
                    .filter(pass -> !RulePass.rulesOf(pass).isEmpty())
                    .toList());
        page.append(table(passes));
        Generated.assertCurrent(Path.of("../docs/rules.md"), page.toString());
    }

    @Test
    void theStableHloOpReferenceIsCurrent() {
        StringBuilder page = new StringBuilder("# StableHLO ops\n\n" + GENERATED + """

                ## To .tflite

                An op converts if one of its [rules](stablehlo-rules.md) applies to its types and shapes. An op without a
                rule converts only where it folds to a constant, or where a pass removes it, as with tuples and calls.

                | Op | What it does | Rules |
                |---|---|---|
                """);
        List<Rule> raising = rulesOf(HloToTf.pipeline());
        for (Dialect dialect : List.of(Hlo.STABLEHLO, Hlo.CHLO)) {
            for (OpDef def : dialect.ops())
                page.append(row(code(List.of(def.name())), def.summary(), code(namesFor(def, raising))));
        }
        page.append("""

                ## From TensorFlow

                The [TensorFlow ops](ops.md) that `--to stablehlo` has rules for.

                | Op | Rules |
                |---|---|
                """);
        List<Rule> lowering = rulesOf(TfToHlo.pipeline());
        for (OpDef def : Tf.DIALECT.ops()) {
            List<String> names = namesFor(def, lowering);
            if (!names.isEmpty()) page.append(row(code(List.of(def.shortName())), code(names)));
        }
        Generated.assertCurrent(Path.of("../docs/stablehlo-ops.md"), page.toString());
    }

    @Test
    void theStableHloRuleReferenceIsCurrent() {
        String page = "# StableHLO passes and rules\n\n" + GENERATED + """

                `--timing` and `--disable-rule` work as for [other conversions](rules.md).

                ## To .tflite

                These passes give `tf` ops, and [the usual ones](rules.md) follow. For an `XlaCallModule` they run within
                `tf-embedded-stablehlo`, after the first four; a StableHLO file starts at the fifth.

                """
                + table(Pipeline.of(XlaCallModules.toCalls(), HloToTf.pipeline())
                        .passes())
                + "\n## From TensorFlow\n\n" + table(TfToHlo.pipeline().passes());
        Generated.assertCurrent(Path.of("../docs/stablehlo-rules.md"), page);
    }

    private static List<Rule> rulesOf(Pipeline pipeline) {
        return pipeline.passes().stream()
                .flatMap(pass -> RulePass.rulesOf(pass).stream())
                .toList();
    }

    private static List<String> namesFor(OpDef def, List<Rule> rules) {
        return rules.stream()
                .filter(rule -> rule.roots().contains(def))
                .map(Rule::name)
                .distinct()
                .toList();
    }

    /** A rule is listed under the first pass that has it. */
    private static String table(List<Pass> passes) {
        StringBuilder table = new StringBuilder("| Pass | Rules |\n|---|---|\n");
        Set<String> seen = new HashSet<>();
        for (Pass pass : passes) {
            List<String> names = RulePass.rulesOf(pass).stream()
                    .map(Rule::name)
                    .filter(seen::add)
                    .sorted()
                    .toList();
            table.append(row(code(List.of(pass.name())), code(names)));
        }
        return table.toString();
    }

    private static String code(List<String> names) {
        return names.stream().map(name -> "`" + name + "`").collect(Collectors.joining(", "));
    }

    private static String row(String... cells) {
        return Arrays.stream(cells)
                .map(cell -> cell.replace("|", "\\|"))
                .collect(Collectors.joining(" | ", "| ", " |\n"));
    }
}
