package dev.tenon.testkit;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Dialect;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Func;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Verifier;
import dev.tenon.ir.text.Lexer;
import dev.tenon.ir.text.MlirParser;
import dev.tenon.ir.text.OpParser;
import dev.tenon.ir.text.OpSyntax;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the short form in which tests write functions. It is MLIR text with the types left out where they can be
 * inferred, and ops in quotes are read in the generic form as ever.
 *
 * <pre>
 * func.func &#64;f(%x: tensor&lt;2x3xf32&gt;) {
 *   %a = tfl.pseudo_const dense&lt;2.0&gt; : tensor&lt;f32&gt;
 *   %w = tfl.pseudo_const random : tensor&lt;3xf32&gt;
 *   %y = tfl.mul(%x, %w) {fused_activation_function = "RELU"}
 *   %z = tfl.cast(%y) : tensor&lt;2x3xi32&gt;
 *   return %z
 * }
 * </pre>
 *
 * A {@code random} constant is seeded by its result's name, so it is the same on both sides of a diff. A constant that
 * is {@code any} stands for every constant of its type. Regions follow the operands, as in the generic form.
 */
final class ShortIr {
    private final Set<Operation> wildcards = new HashSet<>();
    private final List<String> lines;
    private final IrModule module;

    ShortIr(String text, String name, List<Dialect> dialects) {
        this.lines = text.lines().toList();
        this.module = MlirParser.parse(text, name, dialects, this::syntaxOf);
        Verifier.verify(module);
    }

    IrModule module() {
        return module;
    }

    boolean isWildcard(Operation op) {
        return wildcards.contains(op);
    }

    private @Nullable OpSyntax syntaxOf(OpDef def) {
        if (def == Builtin.MODULE) return null;
        if (def == Builtin.FUNC) return ShortIr::function;
        if (def.has(Trait.TERMINATOR)) return ShortIr::terminator;
        return def.has(Trait.CONSTANT) ? this::constant : ShortIr::operation;
    }

    private static Operation function(OpParser parser, OpDef def, Location location) {
        Lexer lexer = parser.lexer();
        Attributes attributes =
                lexer.acceptWord("private") ? Attributes.EMPTY.with(Func.VISIBILITY, "private") : Attributes.EMPTY;
        Operation op =
                new Operation(def, location, List.of(), List.of(), attributes.with(Builtin.SYM_NAME, lexer.symbol()));
        parser.region(def, lexer.list("(", parser::argument, ")")).forEach(op.addRegion()::add);
        return op;
    }

    private static Operation terminator(OpParser parser, OpDef def, Location location) {
        Lexer lexer = parser.lexer();
        Supplier<Value> operand = () -> parser.resolve(parser.use());
        List<Value> operands = switch (lexer.peek()) {
            case '%' -> lexer.separated(operand);
            case '(' -> lexer.list("(", operand, ")");
            default -> List.of();
        };
        return new Operation(def, location, operands, List.of(), Attributes.EMPTY);
    }

    private Operation constant(OpParser parser, OpDef def, Location location) {
        Lexer lexer = parser.lexer();
        boolean wildcard = lexer.acceptWord("any");
        Tensor value;
        if (wildcard || lexer.acceptWord("random")) {
            lexer.expect(":");
            if (!(parser.types().type() instanceof TensorType type))
                throw new InvalidOpException("expected a tensor type");
            String result = lines.get(location.line() - 1)
                    .substring(0, location.column() - 1)
                    .strip();
            value = Tensors.random(result.hashCode(), type.dtype(), type.shape().dims())
                    .reinterpret(type);
        } else {
            value = OpDef.VALUE.decode(parser.attributes().attribute());
        }
        Operation op = new Operation(
                def, location, List.of(), List.of(value.type()), Attributes.EMPTY.with(OpDef.VALUE, value));
        if (wildcard) wildcards.add(op);
        return op;
    }

    private static Operation operation(OpParser parser, OpDef def, Location location) {
        Lexer lexer = parser.lexer();
        if (def.summary().isEmpty())
            throw new InvalidOpException(def + " is not declared; if that is meant, use the generic form");
        List<Value> operands =
                lexer.peek() == '(' ? lexer.list("(", () -> parser.resolve(parser.use()), ")") : List.of();
        List<List<Block>> regions = lexer.peek() == '(' ? lexer.list("(", () -> parser.region(def), ")") : List.of();
        Attributes attributes = Attributes.of(parser.attributes().optionalDictionary());
        List<Type> stated = lexer.accept(":") ? lexer.separated(parser.types()::type) : List.of();
        Draft draft = new Builder(Builtin.ARITH_CONSTANT, new Block(), location).op(def, operands);
        for (List<Block> blocks : regions) draft.region(blocks.getFirst());
        return draft.attributes(attributes).types(stated).build();
    }
}
