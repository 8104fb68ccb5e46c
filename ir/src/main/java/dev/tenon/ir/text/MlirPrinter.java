package dev.tenon.ir.text;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Func;
import dev.tenon.ir.FunctionType;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Region;
import dev.tenon.ir.Texts;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Prints a module as MLIR text: ops in the generic form, modules, functions and returns in their usual syntax. */
public final class MlirPrinter {
    /** What to print beyond the module's meaning. */
    public enum Option {
        LOCATIONS
    }

    private static final String INDENT = "  ";

    private final Appendable out;
    private final AttributePrinter attributes;
    private final boolean locations;
    private Names names;
    private int depth;

    private MlirPrinter(IrModule module, Appendable out, boolean locations) {
        this.out = out;
        this.attributes = new AttributePrinter(out);
        this.locations = locations;
        this.names = new Names(module.op());
    }

    /** Writes as it goes, so a model's weights never sit in memory as text. */
    public static void print(IrModule module, Appendable out, Option... options) throws IOException {
        new MlirPrinter(module, out, List.of(options).contains(Option.LOCATIONS)).operation(module.op());
    }

    public static String print(IrModule module, Option... options) {
        StringBuilder text = new StringBuilder();
        try {
            print(module, text, options);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private void operation(Operation op) throws IOException {
        out.append(INDENT.repeat(depth));
        Names outer = names;
        if (Names.isScope(op)) names = new Names(op);
        if (op.is(Builtin.MODULE)) module(op);
        else if (op.is(Builtin.FUNC)) function(new Func(op));
        else if (op.is(Builtin.RETURN)) returnOp(op);
        else generic(op);
        names = outer;
        if (locations) {
            out.append(' ');
            attributes.location(op.location());
        }
        out.append('\n');
    }

    private void generic(Operation op) throws IOException {
        if (op.resultCount() > 0) out.append(names.ofResults(op)).append(" = ");
        out.append(Literals.string(op.name())).append('(').append(operands(op)).append(')');
        if (!op.successors().isEmpty()) {
            out.append('[' + Texts.join(op.successors().stream().map(names::of).toList()) + ']');
        }
        for (int i = 0; i < op.regions().size(); i++) {
            out.append(i == 0 ? " (" : ", ");
            region(op.regions().get(i), true);
        }
        if (!op.regions().isEmpty()) out.append(')');
        dictionary(" ", op.attributes().toMap());
        FunctionType type = new FunctionType(Operation.typesOf(op.operands()), Operation.typesOf(op.results()));
        out.append(" : ").append(type.toString());
    }

    private void module(Operation op) throws IOException {
        out.append("module");
        if (op.has(Builtin.SYM_NAME)) out.append(" @").append(Literals.name(op.get(Builtin.SYM_NAME)));
        dictionary(" attributes ", without(op, List.of(Builtin.SYM_NAME)));
        out.append(' ');
        region(op.regions().getFirst(), false);
    }

    private void function(Func function) throws IOException {
        Operation op = function.op();
        FunctionType type = typeOf(function);
        out.append("func.func ").append(op.has(Func.VISIBILITY) ? op.get(Func.VISIBILITY) + " " : "");
        out.append('@').append(Literals.name(function.name()));
        signature(function.hasBody() ? function.arguments() : List.of(), type.inputs(), op.get(Func.ARGUMENT_ATTRS));
        results(type.results(), op.get(Func.RESULT_ATTRS));
        List<Attr<?>> shown =
                List.of(Builtin.SYM_NAME, Func.VISIBILITY, Func.DECLARED_TYPE, Func.ARGUMENT_ATTRS, Func.RESULT_ATTRS);
        dictionary(" attributes ", without(op, shown));
        if (!function.hasBody()) return;
        out.append(' ');
        region(op.regions().getFirst(), false);
    }

    private static FunctionType typeOf(Func function) {
        try {
            return function.type();
        } catch (InvalidOpException halfBuilt) {
            return new FunctionType(Operation.typesOf(function.arguments()), List.of());
        }
    }

    private void results(List<Type> types, List<Attribute.Dict> attrs) throws IOException {
        if (types.isEmpty()) return;
        out.append(" -> ");
        boolean bare = types.size() == 1
                && !(types.getFirst() instanceof FunctionType)
                && (attrs.isEmpty() || attrs.getFirst().entries().isEmpty());
        if (bare) out.append(types.getFirst().toString());
        else signature(List.of(), types, attrs);
    }

    /** A list of types in parentheses, each with its name and its attributes if it has any. */
    private void signature(List<Value> values, List<Type> types, List<Attribute.Dict> attrs) throws IOException {
        out.append('(');
        for (int i = 0; i < types.size(); i++) {
            if (i > 0) out.append(", ");
            if (i < values.size()) out.append(names.of(values.get(i))).append(": ");
            out.append(types.get(i).toString());
            if (i < attrs.size()) dictionary(" ", attrs.get(i).entries());
        }
        out.append(')');
    }

    private void returnOp(Operation op) throws IOException {
        Operation parent = op.parent();
        out.append(parent != null && parent.is(Builtin.FUNC) ? "return" : "func.return");
        dictionary(" ", op.attributes().toMap());
        if (op.operandCount() > 0)
            out.append(" " + operands(op) + " : " + Texts.join(Operation.typesOf(op.operands())));
    }

    private void region(Region region, boolean showsEntry) throws IOException {
        out.append("{\n");
        for (Block block : region.blocks()) {
            // Without its label, an empty entry block would read back as no block at all.
            boolean needsLabel = !block.arguments().isEmpty() || block.first() == null;
            if (block != region.entry() || (showsEntry && needsLabel)) label(block);
            depth++;
            for (Operation op = block.first(); op != null; op = op.next()) operation(op);
            depth--;
        }
        out.append(INDENT.repeat(depth)).append('}');
    }

    private void label(Block block) throws IOException {
        out.append(INDENT.repeat(depth)).append(names.of(block));
        List<Value> arguments = block.arguments();
        if (!arguments.isEmpty()) signature(arguments, Operation.typesOf(arguments), List.of());
        out.append(":\n");
    }

    private String operands(Operation op) {
        StringJoiner text = new StringJoiner(", ");
        for (Value operand : op.operands()) text.add(names.of(operand));
        return text.toString();
    }

    private void dictionary(String prefix, Map<String, Attribute> entries) throws IOException {
        if (entries.isEmpty()) return;
        out.append(prefix);
        attributes.dictionary(entries);
    }

    private static Map<String, Attribute> without(Operation op, List<Attr<?>> shown) {
        Map<String, Attribute> rest = op.attributes().toMap();
        for (Attr<?> attr : shown) rest.remove(attr.name());
        return rest;
    }
}
