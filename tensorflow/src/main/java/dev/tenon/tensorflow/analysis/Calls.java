package dev.tenon.tensorflow.analysis;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.pass.Symbols;
import dev.tenon.ir.text.FunctionReference;
import dev.tenon.tensorflow.ops.TfDevice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The ops that run functions or regions and do nothing else, and how values pass through them. */
final class Calls {
    /** Where the operands of a call go, and where its results come from. */
    enum Kind {
        CALL,
        /** The first operand picks one of the functions. */
        BRANCH,
        /** The first function is the condition, and the second the body. */
        LOOP
    }

    record Call(Kind kind, List<Func> callees) {}

    private static final Set<String> REGION_OPS = Set.of(
            "tf.IfRegion",
            "tf.CaseRegion",
            "tf.WhileRegion",
            "tf_device.launch",
            "tf_device.cluster",
            "tf_device.parallel_execute",
            "tf_device.replicate",
            "tf_executor.graph",
            "tf_executor.island");

    private final Map<String, Operation> symbols;

    Calls(IrModule module) {
        symbols = module.symbols();
    }

    static boolean onlyRunsRegions(Operation op) {
        return REGION_OPS.contains(op.name());
    }

    /** Null unless the op is a call whose callees all have bodies that take its operands. */
    @Nullable
    Call of(Operation op) {
        Attr<String> callee = TfDevice.CALLS.get(op.def());
        if (callee != null) return call(op, Kind.CALL, callee.name());
        return switch (op.name()) {
            case "tf.If", "tf.XlaIf" -> call(op, Kind.BRANCH, "then_branch", "else_branch");
            case "tf.Case" -> call(op, Kind.BRANCH, "branches");
            case "tf.While", "tf.XlaWhile" -> call(op, Kind.LOOP, "cond", "body");
            default -> null;
        };
    }

    private @Nullable Call call(Operation op, Kind kind, String... attributes) {
        int arguments = op.operandCount() - (kind == Kind.BRANCH ? 1 : 0);
        List<Func> callees = new ArrayList<>();
        for (String name : attributes) {
            Attribute value = op.attributes().find(name);
            if (value == null) return null;
            for (Attribute each : value instanceof Attribute.Array array ? array.items() : List.of(value)) {
                Func callee = function(each);
                if (callee == null || callee.arguments().size() != arguments) return null;
                callees.add(callee);
            }
        }
        return new Call(kind, callees);
    }

    /** The functions that an op without regions names. */
    List<Operation> namedBy(Operation op) {
        if (!op.regions().isEmpty()) return List.of();
        List<Operation> functions = new ArrayList<>(0);
        for (String name : Symbols.usedIn(op)) {
            Operation symbol = symbols.get(name);
            if (symbol != null && symbol.is(Builtin.FUNC)) functions.add(symbol);
        }
        return functions;
    }

    private @Nullable Func function(Attribute reference) {
        Operation op = switch (reference) {
            case Attribute.Symbol symbol -> symbols.get(symbol.name());
            case FunctionReference function -> symbols.get(function.name());
            default -> null;
        };
        return op != null && op.is(Builtin.FUNC) && new Func(op).hasBody() ? new Func(op) : null;
    }
}
