package dev.tenon.stablehlo.text;

import static dev.tenon.stablehlo.attr.HloAttrs.DIMENSIONS;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.FunctionType;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Region;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.support.Texts;
import dev.tenon.ir.text.Lexer;
import dev.tenon.ir.text.Notation;
import dev.tenon.ir.text.OpParser;
import dev.tenon.ir.text.OpPrinter;
import dev.tenon.ir.text.OpSyntax;
import dev.tenon.ir.text.ValueName;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.stablehlo.ops.HloMath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code (%x init: %zero) applies stablehlo.add across dimensions = [0] : type}. Where the body is more than one
 * commutative op, {@code reducer(%a: t, %b: t) {...}} follows the type instead, with a pair for each input.
 */
final class ReduceSyntax implements OpSyntax {
    private static final List<OpDef> APPLICABLE = List.of(
            HloMath.ADD, HloMath.MULTIPLY, HloMath.MAXIMUM, HloMath.MINIMUM, HloMath.AND, HloMath.OR, HloMath.XOR);

    @Override
    public Operation parse(OpParser parser, OpDef def, Location location) {
        Lexer lexer = parser.lexer();
        List<ValueName> uses = byColumn(lexer.separated(() -> pair(lexer, parser::use, "init:")));
        OpDef applied = lexer.acceptWord("applies") ? applied(lexer) : null;
        lexer.expectWords("across dimensions =");
        Map<String, Attribute> entries = new HashMap<>();
        entries.put(DIMENSIONS.name(), Notation.Plain.INTEGERS.parse(parser.attributes()));
        parser.attributes().addOptionalDictionary(entries);
        lexer.expect(":");
        Operation op = parser.build(def, location, uses, parser.types().function(), entries);
        if (applied != null) {
            apply(applied, op);
            return op;
        }
        lexer.expectWords("reducer");
        List<List<OpParser.Argument>> pairs = new ArrayList<>();
        while (lexer.peek() == '(') pairs.add(pair(lexer, parser::argument, ","));
        parser.region(def, byColumn(pairs)).forEach(op.addRegion()::add);
        return op;
    }

    private static <T> List<T> pair(Lexer lexer, Supplier<T> item, String between) {
        lexer.expect("(");
        T first = item.get();
        lexer.expectWords(between);
        T second = item.get();
        lexer.expect(")");
        return List.of(first, second);
    }

    private static <T> List<T> byColumn(List<List<T>> pairs) {
        return Stream.concat(pairs.stream().map(List::getFirst), pairs.stream().map(List::getLast))
                .toList();
    }

    private static OpDef applied(Lexer lexer) {
        int start = lexer.position();
        String name = OldSpellings.rename(lexer.name("an op"));
        for (OpDef def : APPLICABLE) if (def.name().equals(name)) return def;
        throw lexer.error(start, "expected one of " + Texts.join(APPLICABLE), "write any other body after 'reducer'");
    }

    private static void apply(OpDef applied, Operation reduce) {
        Type scalar = TensorType.of(reduce.operand(0).element());
        Block body = reduce.addRegion().addBlock();
        List<Value> arguments = List.of(body.addArgument(scalar), body.addArgument(scalar));
        Operation inner =
                body.append(new Operation(applied, reduce.location(), arguments, List.of(scalar), Attributes.EMPTY));
        body.append(new Operation(HloControl.RETURN, reduce.location(), inner.results(), List.of(), Attributes.EMPTY));
    }

    @Override
    public boolean print(OpPrinter out, Operation op) {
        int inputs = op.operandCount() / 2;
        Attribute axes = op.attributes().find(DIMENSIONS.name());
        String dimensions = axes == null ? null : Notation.Plain.INTEGERS.spell(axes);
        if (dimensions == null
                || inputs == 0
                || op.operandCount() % 2 != 0
                || op.regions().size() != 1) return false;
        Region region = op.regions().getFirst();
        if (region.blocks().isEmpty() || region.entry().arguments().size() != op.operandCount()) return false;
        StringJoiner head = new StringJoiner(", ", op.name(), "");
        for (int i = 0; i < inputs; i++)
            head.add("(" + out.name(op.operand(i)) + " init: " + out.name(op.operand(inputs + i)) + ")");
        Operation only = onlyOp(op);
        out.text(head + (only == null ? "" : " applies " + only.name()) + " across dimensions = " + dimensions);
        out.dictionary(" ", op, List.of(DIMENSIONS)).text(" : " + op.type());
        if (only != null) return true;
        out.newLine().text(" reducer");
        List<Value> arguments = region.entry().arguments();
        for (int i = 0; i < inputs; i++)
            out.text("(" + out.argument(arguments.get(i)) + ", " + out.argument(arguments.get(inputs + i)) + ") ");
        out.body(region);
        return true;
    }

    /** The op that the body applies, if the body is just what {@link #apply} would build. */
    private static @Nullable Operation onlyOp(Operation reduce) {
        List<Operation> ops = reduce.body(0).ops();
        if (reduce.operandCount() != 2
                || ops.size() != 2
                || reduce.regions().getFirst().blocks().size() != 1) return null;
        if (!(reduce.operand(0).type() instanceof TensorType input)) return null;
        for (Operation op : ops)
            if (!op.attributes().equals(Attributes.EMPTY)
                    || !op.regions().isEmpty()
                    || !op.successors().isEmpty()) return null;
        Operation inner = ops.getFirst();
        Operation last = ops.getLast();
        Type scalar = TensorType.of(input.element());
        boolean plain = APPLICABLE.contains(inner.def())
                && inner.operands().equals(reduce.body(0).arguments())
                && inner.type().equals(new FunctionType(List.of(scalar, scalar), List.of(scalar)))
                && last.is(HloControl.RETURN)
                && last.operands().equals(inner.results())
                && last.resultCount() == 0;
        return plain ? inner : null;
    }
}
