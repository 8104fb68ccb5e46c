package dev.tenon.lowering;

import dev.tenon.ir.OpDef;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflOp;
import dev.tenon.lite.target.Device;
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
            List<String> rules = TfToTflite.rules().stream()
                    .filter(rule -> rule.roots().contains(def))
                    .map(Rule::name)
                    .distinct()
                    .toList();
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

                | Pass | Rules |
                |---|---|
                """);
        Set<String> seen = new HashSet<>();
        List<Pass> passes =
                new ArrayList<>(TfToTflite.pipeline(Device.CPU, Set.of(), true).passes());
        for (Device device : Device.values())
            passes.addAll(device.steer().passes().stream()
                    .filter(pass -> !pass.rules().isEmpty())
                    .toList());
        for (Pass pass : passes) {
            List<String> names = pass.rules().stream()
                    .map(Rule::name)
                    .filter(seen::add)
                    .sorted()
                    .toList();
            page.append(row(code(List.of(pass.name())), code(names)));
        }
        Generated.assertCurrent(Path.of("../docs/rules.md"), page.toString());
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
