package dev.tenon.tensorflow.replica;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Bytes;
import dev.tenon.ir.Func;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Region;
import dev.tenon.ir.Value;
import dev.tenon.tensorflow.ops.TfCalls;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The shardings that the {@code XlaSharding} ops of a function suggest for its arguments and results. A hint travels
 * through ops that keep a tensor's shape, through loops, and through calls.
 */
final class ShardingHints {
    /** A hint is only advice, so calls that nest deeper are not followed. */
    private static final int MOST_DEPTH = 100;

    private final Map<String, Operation> symbols;
    private final Set<Operation> visited = new HashSet<>();
    private final Map<Value, Bytes> fromUsers = new HashMap<>();
    private final Map<Value, Bytes> fromProducers = new HashMap<>();

    ShardingHints(Map<String, Operation> symbols) {
        this.symbols = symbols;
    }

    @Nullable
    Bytes ofArgument(Func function, int index) {
        visit(function, 0);
        return fromUsers.get(function.arguments().get(index));
    }

    @Nullable
    Bytes ofResult(Func function, int index) {
        visit(function, 0);
        return fromProducers.get(function.results().get(index));
    }

    private void visit(Func function, int depth) {
        if (depth > MOST_DEPTH || !visited.add(function.op())) return;
        List<Operation> ops = new ArrayList<>();
        collect(function.body(), ops);
        ops.stream().map(this::callee).filter(Objects::nonNull).forEach(callee -> visit(callee, depth + 1));
        for (Operation op : ops) passForward(op);
        for (Operation op : function.op().walk()) {
            Bytes hint = own(op);
            if (hint != null) for (Value operand : op.operands()) fromUsers.putIfAbsent(operand, hint);
        }
        passBackward(function.body());
    }

    /** Each op comes after those nested in it. */
    private static void collect(Block block, List<Operation> into) {
        for (Operation op : block.ops()) {
            for (Region region : op.regions()) for (Block nested : region.blocks()) collect(nested, into);
            into.add(op);
        }
    }

    private static @Nullable Bytes own(Operation op) {
        if (op.is(Tpu.XLA_SHARDING)) return Tpu.shardingOf(op);
        OptionalInt core = Tpu.coreOf(op);
        return core.isPresent() ? Sharding.maximalMessage(Math.min(core.getAsInt(), Tpu.MOST_CORES)) : null;
    }

    private void passForward(Operation op) {
        Bytes own = op.has(Tpu.SHARDING) ? op.get(Tpu.SHARDING) : own(op);
        Func callee = callee(op);
        for (Value result : op.results()) {
            List<Value> sources;
            if (op.is(TfControl.WHILE_REGION))
                sources = List.of(op.body(1).terminator().operand(result.index()));
            else if (callee != null) sources = List.of(callee.results().get(result.index()));
            else
                sources = op.operands().stream()
                        .filter(operand -> keepsShape(op, operand))
                        .toList();
            if (own != null) fromProducers.put(result, own);
            else for (Value source : sources) pass(fromProducers, source, result);
        }
    }

    private void passBackward(Block block) {
        for (Operation op : block.ops().reversed()) {
            for (Region region : op.regions()) region.blocks().forEach(this::passBackward);
            Func callee = callee(op);
            for (int i = 0; i < op.operandCount(); i++) {
                Value operand = op.operand(i);
                if (op.is(TfControl.WHILE_REGION))
                    for (Region region : op.regions())
                        pass(fromUsers, region.entry().argument(i), operand);
                else if (callee != null) pass(fromUsers, callee.arguments().get(i), operand);
                else if (keepsShape(op, operand) || op.is(TfState.READ_VARIABLE_OP))
                    pass(fromUsers, op.result(), operand);
            }
        }
    }

    private static void pass(Map<Value, Bytes> hints, Value from, Value to) {
        Bytes hint = hints.get(from);
        if (hint != null) hints.putIfAbsent(to, hint);
    }

    private static boolean keepsShape(Operation op, Value operand) {
        if (op.resultCount() != 1 || !ParallelAxes.isElementwise(op)) return false;
        return op.operandCount() == 1
                || (operand.shape().isRanked()
                        && operand.shape().equals(op.result().shape()));
    }

    private @Nullable Func callee(Operation op) {
        Attr<String> name = TfCalls.PLAIN.get(op.def());
        Operation symbol = name == null ? null : symbols.get(op.get(name));
        if (symbol == null || !symbol.is(Builtin.FUNC)) return null;
        Func callee = new Func(symbol);
        return callee.hasBody()
                        && callee.arguments().size() == op.operandCount()
                        && callee.results().size() == op.resultCount()
                ? callee
                : null;
    }
}
