package dev.tenon.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.Dialect;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Interpreter;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Verifier;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.ir.text.MlirPrinter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Asserts what a rule or a pass does to functions written in {@link ShortIr}. In a diff, lines that start with
 * {@code -} are there only before, and those that start with {@code +} only after.
 */
public final class Rules {
    private static final int UNKNOWN_SIZE = 3;

    private final OpDef constantOp;
    private final List<Dialect> dialects;

    /** {@code constantOp} is the kind of op that holds the constants that rules make. */
    public Rules(List<Dialect> dialects, OpDef constantOp) {
        this.dialects = List.copyOf(dialects);
        this.constantOp = constantOp;
    }

    /** The verified module that a text describes. */
    public IrModule parse(String text) {
        return new ShortIr(text, "text", dialects).module();
    }

    /** The rule must fire, give the expected graph, and leave the results on seeded inputs as they were. */
    public void assertRewrites(Rule rule, String diff) {
        PassContext context = PassContext.checked();
        assertRewrites(passOf(rule), diff, context);
        assertThat(context.firings()).as("the rules that fired").containsKey(rule.name());
    }

    /** The pass must give the expected graph, and leave the results on seeded inputs as they were. */
    public void assertRewrites(Pass pass, String diff) {
        assertRewrites(pass, diff, PassContext.checked());
    }

    private void assertRewrites(Pass pass, String diff, PassContext context) {
        IrModule before = new ShortIr(side(diff, '-', '+'), "before", dialects).module();
        ShortIr expected = new ShortIr(side(diff, '+', '-'), "after", dialects);
        IrModule actual = before.copy();
        pass.run(actual, context);
        Verifier.verify(actual);
        try {
            GraphMatcher.assertMatches(expected, actual);
            assertSameResults(before, actual);
        } catch (AssertionError e) {
            throw new AssertionError(e.getMessage() + "\n" + pass.name() + " gave:\n" + MlirPrinter.print(actual), e);
        }
    }

    /**
     * The rule must not fire, and must give a reason that contains this one. An empty reason is for a graph that the
     * rule's pattern does not match, or that it declines without a word.
     */
    public void assertDeclines(Rule rule, String reason, String text) {
        IrModule module = parse(text);
        PassContext context = PassContext.checked();
        Map<Operation, List<String>> declined = passOf(rule).apply(module, context);
        assertThat(context.firings())
                .as("the rules that fired to give%n%s", MlirPrinter.print(module))
                .isEmpty();
        Verifier.verify(module);
        List<Operation> left = module.walk();
        assertThat(left)
                .as("the ops left for %s to look at", rule)
                .anyMatch(op -> rule.roots().contains(op.def()));
        List<String> reasons = left.stream()
                .flatMap(op -> declined.getOrDefault(op, List.of()).stream())
                .toList();
        if (reason.isEmpty()) assertThat(reasons).as("the reasons of %s", rule).isEmpty();
        else assertThat(reasons).as("the reasons of %s", rule).anyMatch(each -> each.contains(reason), reason);
    }

    private Rewrite passOf(Rule rule) {
        return new Rewrite(rule.name(), constantOp, List.of(rule));
    }

    /** The other side's lines are left blank, so that messages count lines as the diff does. */
    private static String side(String diff, char kept, char dropped) {
        StringBuilder text = new StringBuilder();
        for (String line : diff.lines().toList()) {
            int mark = line.length() - line.stripLeading().length();
            if (line.indexOf(kept) == mark) text.append(" ".repeat(mark + 1)).append(line.substring(mark + 1));
            else if (line.indexOf(dropped) != mark) text.append(line);
            text.append('\n');
        }
        return text.toString();
    }

    private static void assertSameResults(IrModule before, IrModule after) {
        for (Func function : before.entryPoints()) {
            List<Tensor> inputs =
                    function.arguments().stream().map(Rules::seeded).toList();
            Func rewritten = new Func(Objects.requireNonNull(after.symbols().get(function.name())));
            Tensors.assertClose(Interpreter.run(function, inputs), Interpreter.run(rewritten, inputs));
        }
    }

    /** An unranked input is given a vector. */
    private static Tensor seeded(Value argument) {
        Shape shape = argument.shape().isRanked() ? argument.shape() : Shape.ofRank(1);
        long[] dims = Arrays.stream(shape.dims())
                .map(dim -> dim == Shape.UNKNOWN ? UNKNOWN_SIZE : dim)
                .toArray();
        return Tensors.random(argument.index(), argument.dtype(), dims);
    }
}
