package dev.tenon.tensorflow.reference;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.HandleType;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Interpreter;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.support.Progress;
import dev.tenon.ir.support.Texts;
import dev.tenon.kernels.RandomDraw;
import dev.tenon.tensorflow.executor.ExecutorToFunctional;
import dev.tenon.tensorflow.ops.ListOp;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfCalls;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfSavedModel;
import dev.tenon.tensorflow.ops.TfXla;
import dev.tenon.tensorflow.pipeline.TfPasses;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/**
 * Runs an imported model op by op. A value is a {@link Tensor}, or one of the objects of {@link Lists} and
 * {@link Resources}. Variables and tables keep their contents from call to call.
 */
public final class TfInterpreter {
    private static final Set<OpDef> NO_OPS = Set.copyOf(TfControl.NO_OPS);

    private final Map<String, Operation> symbols;
    private final Resources resources;
    private final long mostIterations;
    private final Xla xla;
    private final Map<Block, Map<Operation, List<Value>>> lastUses = new HashMap<>();
    private BiConsumer<Value, Tensor> observer = (_, _) -> {};

    /** Evaluates an {@code XlaCallModule}, which may call functions of the model by name. */
    public interface Xla {
        List<Tensor> evaluate(
                Operation op,
                List<Tensor> inputs,
                long mostIterations,
                BiFunction<String, List<Tensor>, List<Tensor>> functions);
    }

    /** Stands for what an op without a reference loop gives. That is an error only if a result depends on it. */
    private record Unknown(Operation source) {}

    /**
     * Flattens the module's executor graphs in place, and runs its initializers.
     *
     * @param mostIterations after which a loop counts as endless
     */
    public TfInterpreter(IrModule module, long mostIterations, Xla xla) {
        this.xla = xla;
        Pipeline.of(new ExecutorToFunctional(), TfPasses.raiseDataflow()).run(module, new PassContext(Set.of(), false));
        this.symbols = module.symbols();
        this.resources = new Resources(module);
        this.mostIterations = mostIterations;
        for (Func function : module.functions()) if (TfSavedModel.isInitializer(function)) run(function, List.of());
    }

    /** Shows every tensor that later calls compute. */
    public void observe(BiConsumer<Value, Tensor> observer) {
        this.observer = observer;
    }

    /** Fails with {@code invalid-model} where TensorFlow would fail, and with {@code cannot-verify} at an op without a loop. */
    public List<Tensor> run(Func function, List<Tensor> inputs) {
        try {
            return tensors(run(function.body(), inputs, new HashMap<>()));
        } catch (InvalidOpException e) {
            throw e.at(function.op());
        }
    }

    private List<Object> run(Block block, List<?> arguments, Map<Value, Object> values) {
        bind(block.arguments(), arguments, values);
        Map<Operation, List<Value>> dying = lastUses.computeIfAbsent(block, TfInterpreter::lastUses);
        Operation end = block.terminator();
        for (Operation op = block.first(); op != null && op != end; op = op.next()) {
            Progress.add("op", 1);
            try {
                bind(op.results(), evaluate(op, operands(op, values), values), values);
            } catch (InvalidOpException e) {
                throw e.at(op);
            }
            for (Value result : op.results())
                if (values.get(result) instanceof Tensor tensor) observer.accept(result, tensor);
            for (Value dead : dying.getOrDefault(op, List.of())) values.remove(dead);
        }
        return operands(end, values);
    }

    private List<?> evaluate(Operation op, List<Object> operands, Map<Value, Object> values) {
        OpDef def = op.def();
        if (op.has(Trait.CONSTANT)) return List.of(op.get(OpDef.VALUE));
        if (def == Tf.IDENTITY || NO_OPS.contains(def)) return checked(op, operands);
        Attr<String> callee = TfCalls.PLAIN_OR_BATCHED.get(def);
        if (callee != null) return call(op.get(callee), operands);
        if (def == TfXla.CALL_MODULE)
            return xla.evaluate(
                    op, tensors(operands), mostIterations, (name, given) -> tensors(call(name, List.copyOf(given))));
        if (def == TfControl.IF_REGION) return run(op.body(isTrue(operands) ? 0 : 1), List.of(), values);
        if (def == TfControl.IF || def == TfControl.STATELESS_IF) {
            return call(
                    op.get(isTrue(operands) ? TfControl.THEN_BRANCH : TfControl.ELSE_BRANCH),
                    operands.subList(1, operands.size()));
        }
        if (def == TfControl.CASE || def == TfControl.STATELESS_CASE) {
            List<String> branches = op.get(TfControl.BRANCHES);
            return call(branches.get(chosen(operands, branches.size())), operands.subList(1, operands.size()));
        }
        if (def == TfControl.CASE_REGION)
            return run(op.body(chosen(operands, op.regions().size())), List.of(), values);
        if (def == TfControl.WHILE_REGION) {
            return loop(
                    operands, carried -> run(op.body(0), carried, values), carried -> run(op.body(1), carried, values));
        }
        if (def == TfControl.WHILE || def == TfControl.STATELESS_WHILE) {
            return loop(
                    operands,
                    carried -> call(op.get(TfControl.COND), carried),
                    carried -> call(op.get(TfControl.BODY), carried));
        }
        if (def == TfControl.TO_BOOL) return List.of(Tensor.scalar(DType.BOOL, isTrue(operands) ? 1 : 0));
        Call call = new Call(op, operands);
        if (def instanceof ListOp list) return Lists.apply(list, call);
        List<?> results = Optionals.apply(call);
        if (results == null) results = resources.apply(call);
        return results != null ? results : compute(call);
    }

    private static List<?> compute(Call call) {
        Operation op = call.op();
        for (Object operand : call.operands()) {
            if (operand instanceof Unknown) return Collections.nCopies(op.resultCount(), operand);
            // The op may change what it is handed, so it cannot be skipped.
            if (!(operand instanceof Tensor || operand instanceof Resources.Variable)) throw noLoop(op);
        }
        for (Value operand : op.operands()) if (operand.element() instanceof HandleType) throw noLoop(op);
        List<Tensor> results = Loops.apply(call);
        return results != null ? results : Collections.nCopies(op.resultCount(), new Unknown(op));
    }

    private static List<Object> checked(Operation op, List<Object> operands) {
        if (op.resultCount() > operands.size()) throw new InvalidOpException("an operand is missing");
        if (!operands.isEmpty() && operands.getFirst() instanceof Tensor first) {
            if (op.is(TfControl.ASSERT) && !isTrue(operands)) throw new InvalidOpException("the assertion fails");
            if (op.is(TfControl.ENSURE_SHAPE) && !first.shape().isCompatibleWith(op.get(TfControl.SHAPE))) {
                throw new InvalidOpException("the shape must be " + op.get(TfControl.SHAPE) + ", not " + first.shape());
            }
        }
        return operands.subList(0, op.resultCount());
    }

    private List<Object> call(String name, List<Object> arguments) {
        Operation function = symbols.get(name);
        if (function == null) throw new InvalidOpException("there is no function " + Texts.quote(name));
        return run(function.body(0), arguments, new HashMap<>());
    }

    private List<Object> loop(
            List<Object> carried, UnaryOperator<List<Object>> condition, UnaryOperator<List<Object>> body) {
        for (long done = 0; isTrue(condition.apply(carried)); done++) {
            Interpreter.requireEnd(done, mostIterations);
            carried = body.apply(carried);
        }
        return carried;
    }

    /** The last branch also takes every index that is out of range. */
    private static int chosen(List<Object> operands, int branches) {
        long index = tensor(operands.getFirst()).asLong();
        return index < 0 || index >= branches ? branches - 1 : (int) index;
    }

    /** Whether the first value is a scalar other than zero or the empty string, or else is not empty. */
    private static boolean isTrue(List<Object> values) {
        if (values.isEmpty()) throw new InvalidOpException("the condition is missing");
        Tensor condition = tensor(values.getFirst());
        if (condition.rank() > 0) return condition.size() > 0;
        return condition.dtype() == DType.STRING ? condition.byteSize() > 0 : condition.asDouble() != 0;
    }

    private static List<Tensor> tensors(List<Object> values) {
        return values.stream().map(TfInterpreter::tensor).toList();
    }

    /** A reference variable is read here, when an op needs its elements. */
    static Tensor tensor(Object value) {
        return switch (value) {
            case Tensor tensor -> tensor;
            case Resources.Variable variable -> variable.read();
            case Unknown unknown -> throw noLoop(unknown.source);
            default -> throw new InvalidOpException("expected a tensor, not a list or a handle");
        };
    }

    /** The error for an op that cannot be evaluated. */
    public static Diagnostic noLoop(Operation op) {
        if (op.def().semantics() instanceof RandomDraw) return drawsRandomly(op);
        return cannotVerify(op, "Tenon has no reference loop for this op on these types");
    }

    public static Diagnostic drawsRandomly(Operation op) {
        return cannotVerify(op, "it draws random numbers, which no two runs share");
    }

    private static Diagnostic cannotVerify(Operation op, String why) {
        return new Diagnostic(
                "cannot-verify",
                "the source cannot be evaluated",
                List.of(new Diagnostic.Detail(
                        op.describe(),
                        why,
                        "choose outputs that do not depend on it, or compare with TensorFlow itself")));
    }

    private static List<Object> operands(Operation op, Map<Value, Object> values) {
        return op.operands().stream()
                .map(operand -> Objects.requireNonNull(values.get(operand)))
                .toList();
    }

    private static void bind(List<Value> targets, List<?> given, Map<Value, Object> values) {
        if (targets.size() != given.size()) {
            throw new InvalidOpException("expected " + Texts.count(targets.size(), "value") + ", not " + given.size());
        }
        for (int i = 0; i < targets.size(); i++) values.put(targets.get(i), given.get(i));
    }

    /** The values of a block that are not needed after each op, so that a network's activations do not pile up. */
    private static Map<Operation, List<Value>> lastUses(Block block) {
        Map<Value, Operation> last = new LinkedHashMap<>();
        for (Operation op : block.ops()) {
            for (List<Value> touched : List.of(op.operands(), op.captures(), op.results())) {
                for (Value value : touched) if (value.block() == block) last.put(value, op);
            }
        }
        Map<Operation, List<Value>> dying = new HashMap<>();
        last.forEach(
                (value, op) -> dying.computeIfAbsent(op, _ -> new ArrayList<>()).add(value));
        return dying;
    }
}
