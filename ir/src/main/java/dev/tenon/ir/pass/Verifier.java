package dev.tenon.ir.pass;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.FunctionType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpaqueType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Region;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.convention.Constraints;
import dev.tenon.ir.support.Texts;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Checks that a module is well formed: its structure, its symbols, and each op against its semantics. */
public final class Verifier {
    private final Map<String, Operation> symbols = new HashMap<>();

    /** The values that may be used at the op being checked, in order of definition. */
    private LinkedHashSet<Value> visible = new LinkedHashSet<>();

    private final BiFunction<InvalidOpException, Operation, Diagnostic> report;

    private final Consumer<Operation> constraints;

    private Verifier(Consumer<Operation> constraints, BiFunction<InvalidOpException, Operation, Diagnostic> report) {
        this.constraints = constraints;
        this.report = report;
    }

    /** Throws a {@link Diagnostic} for the first fault. */
    public static void verify(IrModule module) {
        verify(module, _ -> {});
    }

    /** {@code constraints} sees each op that is otherwise valid, and may throw {@link InvalidOpException}. */
    public static void verify(IrModule module, Consumer<Operation> constraints) {
        verify(module, constraints, InvalidOpException::at);
    }

    /** Throws what {@code report} makes of the first fault and its op. */
    public static void verify(
            IrModule module,
            Consumer<Operation> constraints,
            BiFunction<InvalidOpException, Operation, Diagnostic> report) {
        Verifier verifier = new Verifier(constraints, report);
        for (Operation op : module.body().ops()) verifier.at(op, () -> verifier.declare(op));
        verifier.verifyRegions(module.op());
    }

    private void at(Operation op, Runnable check) {
        try {
            check.run();
        } catch (InvalidOpException e) {
            throw report.apply(reason(op, e), op);
        }
    }

    /** No op knows a quantized type that is only kept as text, so what it would say of one misleads. */
    private static InvalidOpException reason(Operation op, InvalidOpException fault) {
        for (Value value :
                Stream.concat(op.results().stream(), op.operands().stream()).toList()) {
            if (value.type() instanceof TensorType tensor
                    && tensor.element() instanceof OpaqueType(String spelling)
                    && spelling.startsWith("!quant."))
                return new InvalidOpException(
                        "Tenon takes quantized types of 8, 16 or 32 bits, with scales along at most one axis; four bits can be stored as i8<-8:7>");
        }
        return fault;
    }

    private void declare(Operation op) {
        if (op.has(Builtin.SYM_NAME) && symbols.put(op.get(Builtin.SYM_NAME), op) != null)
            throw new InvalidOpException("the name " + Texts.quote(op.get(Builtin.SYM_NAME)) + " is defined twice");
    }

    /** Nothing is known of an op without a declaration: it may be a terminator, need none, or hold a graph. */
    private static boolean isDeclared(Operation op) {
        return !op.def().summary().isEmpty();
    }

    private void verifyRegions(Operation parent) {
        LinkedHashSet<Value> outer = visible;
        if (parent.has(Trait.ISOLATED)) visible = new LinkedHashSet<>();
        for (Region region : parent.regions()) {
            if (region.blocks().isEmpty()) continue;
            verifySuccessors(region);
            int mark = visible.size();
            if (region.blocks().size() > 1) verifyBranching(region);
            else if (parent.has(Trait.GRAPH_REGIONS) || !isDeclared(parent)) verifyUnordered(region, region.blocks());
            else verifyBlock(parent, region.entry());
            forget(mark);
        }
        visible = outer;
    }

    private void forget(int mark) {
        while (visible.size() > mark) visible.removeLast();
    }

    private void verifySuccessors(Region region) {
        Set<Block> targets =
                new HashSet<>(region.blocks().subList(1, region.blocks().size()));
        for (Block block : region.blocks()) {
            if (block.first() != null && !targets.containsAll(block.terminator().successors()))
                throw report.apply(
                        new InvalidOpException("it branches out of its region, or to its entry"), block.terminator());
        }
    }

    /** A block sees the values of those that dominate it. One that cannot be reached sees all. */
    private void verifyBranching(Region region) {
        record Visit(Block block, int mark) {}
        Dominators dominators = new Dominators(region);
        Deque<Visit> pending = new ArrayDeque<>(List.of(new Visit(region.entry(), visible.size())));
        while (!pending.isEmpty()) {
            Visit visit = pending.pop();
            forget(visit.mark);
            verifyBlock(region.parent(), visit.block);
            for (Block child : dominators.childrenOf(visit.block)) pending.push(new Visit(child, visible.size()));
        }
        verifyUnordered(
                region,
                region.blocks().stream()
                        .filter(block -> !dominators.reaches(block))
                        .toList());
    }

    private void verifyUnordered(Region region, List<Block> blocks) {
        for (Block block : region.blocks()) {
            visible.addAll(block.arguments());
            for (Operation op : block.ops()) visible.addAll(op.results());
        }
        for (Block block : blocks) verifyBlock(region.parent(), block);
    }

    private void verifyBlock(Operation parent, Block block) {
        visible.addAll(block.arguments());
        for (Operation op : block.ops()) {
            at(op, () -> verifyOp(op));
            visible.addAll(op.results());
        }
        if (parent.has(Trait.NO_TERMINATOR) || !isDeclared(parent)) return;
        if (block.first() == null
                || (isDeclared(block.terminator()) && !block.terminator().has(Trait.TERMINATOR)))
            throw report.apply(new InvalidOpException("a block does not end with a terminator"), parent);
    }

    private void verifyOp(Operation op) {
        if (!visible.containsAll(op.operands()))
            throw new InvalidOpException("an operand is not defined before its use");
        if ((op.has(Trait.TERMINATOR) || !op.successors().isEmpty()) && op.next() != null)
            throw new InvalidOpException("it must be the last op of its block");
        if (op.is(Builtin.MODULE)) verify(new IrModule(op), constraints, report);
        else verifyRegions(op);
        if (op.regions().isEmpty() && isDeclared(op)) referencesOf(op).forEach(this::lookUp);
        Attr<String> callee =
                op.is(Builtin.CALL) ? Builtin.CALLEE : op.def().semantics().callee();
        if (callee != null) verifyCall(op, op.get(callee));
        if (!(constraints instanceof Constraints own) || own.infers(op)) Inference.of(op);
        constraints.accept(op);
    }

    /** An attribute that only annotates the op, as {@code _implements} does, may name what is not there. */
    private static Set<String> referencesOf(Operation op) {
        Map<String, Attribute> own = op.attributes().toMap();
        own.keySet().removeIf(name -> name.startsWith("_") || name.contains("."));
        Set<String> names = new LinkedHashSet<>();
        Symbols.collect(own.values(), names);
        return names;
    }

    private Operation lookUp(String name) {
        Operation symbol = symbols.get(name);
        if (symbol == null) throw new InvalidOpException("there is no function " + Texts.quote(name));
        return symbol;
    }

    /** Inference refines a function and its callers apart, so their types need only be compatible. */
    private void verifyCall(Operation call, String name) {
        Operation callee = lookUp(name);
        if (!callee.is(Builtin.FUNC)) throw new InvalidOpException("it calls " + callee.name() + ", not a function");
        FunctionType type = new Func(callee).type();
        if (!fits(call.operands(), type.inputs()) || !fits(call.results(), type.results()))
            throw new InvalidOpException("the function has the type " + type);
    }

    private static boolean fits(List<Value> values, List<Type> types) {
        if (values.size() != types.size()) return false;
        for (int i = 0; i < types.size(); i++) if (!fits(values.get(i).type(), types.get(i))) return false;
        return true;
    }

    private static boolean fits(Type given, Type wanted) {
        if (given instanceof TensorType a && wanted instanceof TensorType b) return a.merge(b) != null;
        return given.equals(wanted);
    }
}
