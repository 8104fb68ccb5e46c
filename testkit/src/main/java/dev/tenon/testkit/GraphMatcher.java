package dev.tenon.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.Block;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a module with the one a test expects, as graphs: the names of values and the order of pure ops do not
 * matter, and neither does whether a constant is shared. The order of operands does.
 */
final class GraphMatcher {
    /** A few roundings of a float, as a fraction of a constant's largest element. */
    private static final double ROUNDING = 1e-6;

    private record Pair(Operation expected, Operation actual) {}

    private final ShortIr wanted;
    private final Map<Operation, Operation> partners = new HashMap<>();
    private final Set<Operation> taken = new HashSet<>();
    private final Map<Block, Block> blocks = new HashMap<>();
    private final Deque<Pair> pending = new ArrayDeque<>();

    private GraphMatcher(ShortIr wanted) {
        this.wanted = wanted;
    }

    /** Throws an {@link AssertionError} for the first difference. */
    static void assertMatches(ShortIr expected, IrModule actual) {
        GraphMatcher matcher = new GraphMatcher(expected);
        Map<String, Operation> symbols = actual.symbols();
        assertThat(symbols.keySet())
                .as("functions")
                .isEqualTo(expected.module().symbols().keySet());
        expected.module().symbols().forEach((name, op) -> matcher.pair(op, Objects.requireNonNull(symbols.get(name))));
        while (!matcher.pending.isEmpty()) {
            Pair pair = matcher.pending.remove();
            matcher.compare(pair.expected, pair.actual);
        }
        requireAll(expected.module(), matcher.partners.keySet(), "expected the unused ");
        requireAll(actual, matcher.taken, "did not expect the unused ");
    }

    private static void requireAll(IrModule module, Set<Operation> matched, String complaint) {
        for (Operation op : module.walk())
            if (!isShareable(op) && !matched.contains(op)) throw new AssertionError(complaint + op);
    }

    private static boolean isShareable(Operation op) {
        return op.has(Trait.PURE) && op.operandCount() == 0 && op.regions().isEmpty();
    }

    private void pair(Operation expected, Operation actual) {
        require(expected.name().equals(actual.name()), expected, "the op", expected.name(), actual.name());
        if (!isShareable(expected)) {
            if (partners.get(expected) == actual) return;
            if (partners.put(expected, actual) != null || !taken.add(actual))
                throw new AssertionError(expected + " is computed once on one side, and twice on the other");
        }
        pending.add(new Pair(expected, actual));
    }

    private void compare(Operation expected, Operation actual) {
        same(expected, "the result types", Operation.typesOf(expected.results()), Operation.typesOf(actual.results()));
        same(
                expected,
                "the number of regions",
                expected.regions().size(),
                actual.regions().size());
        same(expected, "the number of operands", expected.operandCount(), actual.operandCount());
        if (expected.has(Trait.CONSTANT)) compareConstants(expected, actual);
        else compareAttributes(expected, actual);
        for (int i = 0; i < expected.regions().size(); i++) compareBlocks(expected, expected.body(i), actual.body(i));
        for (int i = 0; i < expected.operandCount(); i++) {
            Value a = expected.operand(i);
            Value b = actual.operand(i);
            Operation producerA = a.producer();
            Operation producerB = b.producer();
            boolean alike =
                    producerA == null ? producerB == null && blocks.get(a.block()) == b.block() : producerB != null;
            require(alike && a.index() == b.index(), expected, "operand " + i, a, b);
            if (producerA != null && producerB != null) pair(producerA, producerB);
        }
    }

    private void compareBlocks(Operation parent, Block expected, Block actual) {
        blocks.put(expected, actual);
        same(
                parent,
                "the argument types",
                Operation.typesOf(expected.arguments()),
                Operation.typesOf(actual.arguments()));
        List<Operation> a = ordered(expected);
        List<Operation> b = ordered(actual);
        same(parent, "the ops whose order matters", names(a), names(b));
        for (int i = 0; i < a.size(); i++) pair(a.get(i), b.get(i));
    }

    private static List<Operation> ordered(Block block) {
        return block.ops().stream().filter(op -> !op.has(Trait.PURE)).toList();
    }

    private static List<String> names(List<Operation> ops) {
        return ops.stream().map(Operation::name).toList();
    }

    private void compareConstants(Operation expected, Operation actual) {
        if (wanted.isWildcard(expected)) return;
        try {
            Tensors.assertClose(expected.get(OpDef.VALUE), actual.get(OpDef.VALUE), ROUNDING);
        } catch (AssertionError e) {
            throw new AssertionError("the constant at " + expected.location() + " differs: " + e.getMessage(), e);
        }
    }

    private static void compareAttributes(Operation expected, Operation actual) {
        Set<String> names = new TreeSet<>(expected.attributes().toMap().keySet());
        names.addAll(actual.attributes().toMap().keySet());
        for (String name : names) {
            Attribute a = expected.attributes().find(name);
            Attribute b = actual.attributes().find(name);
            require(a != null && b != null && equivalent(a, b), expected, "attribute " + name, a, b);
        }
    }

    /** A test need not state the width of a number. */
    private static boolean equivalent(Attribute a, Attribute b) {
        if (a instanceof Attribute.Int x && b instanceof Attribute.Int y) return x.value() == y.value();
        if (a instanceof Attribute.Real x && b instanceof Attribute.Real y)
            return Float.compare((float) x.value(), (float) y.value()) == 0;
        if (a instanceof Attribute.Array(List<Attribute> x) && b instanceof Attribute.Array(List<Attribute> y))
            return x.size() == y.size() && IntStream.range(0, x.size()).allMatch(i -> equivalent(x.get(i), y.get(i)));
        return a.equals(b);
    }

    private static void same(Operation at, String what, Object expected, Object actual) {
        require(expected.equals(actual), at, what, expected, actual);
    }

    private static void require(
            boolean holds, Operation at, String what, @Nullable Object expected, @Nullable Object actual) {
        if (holds) return;
        throw new AssertionError("%s at %s: expected %s to be %s, not %s"
                .formatted(
                        at.name(),
                        at.location(),
                        what,
                        Objects.toString(expected, "absent"),
                        Objects.toString(actual, "absent")));
    }
}
