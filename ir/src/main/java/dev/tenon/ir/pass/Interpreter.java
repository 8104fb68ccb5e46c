package dev.tenon.ir.pass;

import dev.tenon.ir.Block;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Environment;
import dev.tenon.ir.Func;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Input;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.TupleType;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.support.Progress;
import dev.tenon.ir.support.Texts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Runs a function op by op through each op's {@link Semantics}. It is the reference, and is not fast. A value is held
 * as the tensors in it, so a tuple is several in a row, and a token is none.
 */
public final class Interpreter implements Environment {
    /** How deep calls and regions may nest. */
    public static final int MAX_DEPTH = 256;

    /** Semantics of an op that directs the run, or whose operands need not be tensors. Such an op is never folded. */
    public interface Directs extends Semantics {
        List<Tensor> run(Operation op, List<Tensor> operands, Interpreter interpreter);
    }

    private final Map<Value, List<Tensor>> values = new HashMap<>();
    private final Map<String, Operation> symbols;
    private final SplittableRandom random;
    private final long mostIterations;
    private int depth;

    private Interpreter(Map<String, Operation> symbols, SplittableRandom random, long mostIterations, int depth) {
        this.mostIterations = mostIterations;
        this.random = random;
        this.symbols = symbols;
        this.depth = depth;
    }

    public static List<Tensor> run(Func function, List<Tensor> inputs) {
        return run(function, inputs, Long.MAX_VALUE);
    }

    /** A loop counts as endless after {@code mostIterations}. */
    public static List<Tensor> run(Func function, List<Tensor> inputs, long mostIterations) {
        Operation module = function.op().parent();
        try {
            return new Interpreter(
                            module == null ? Map.of() : new IrModule(module).symbols(),
                            new SplittableRandom(0),
                            mostIterations,
                            0)
                    .run(function.body(), inputs);
        } catch (InvalidOpException e) {
            throw e.at(function.op());
        }
    }

    /** How many tensors a value of this type is held as. */
    public static int tensorsIn(Type type) {
        if (type instanceof TupleType tuple)
            return tuple.elements().stream().mapToInt(Interpreter::tensorsIn).sum();
        return type instanceof TensorType ? 1 : 0;
    }

    /** Where ops draw random numbers. Every run draws the same. */
    public SplittableRandom random() {
        return random;
    }

    public long mostIterations() {
        return mostIterations;
    }

    /** For a loop that is about to start another iteration. */
    public static void requireEnd(long done, long mostIterations) {
        if (done == mostIterations)
            throw new InvalidOpException("the loop has not ended after " + done + " iterations");
    }

    /** What a function of the module gives. */
    public List<Tensor> call(String name, List<Tensor> arguments) {
        Operation callee = symbols.get(name);
        if (callee == null || !callee.is(Builtin.FUNC) || !new Func(callee).hasBody())
            throw new InvalidOpException("there is no function " + Texts.quote(name) + " with a body");
        return new Interpreter(symbols, random, mostIterations, depth).run(callee.body(0), arguments);
    }

    @Override
    public @Nullable Tensor valueOf(Value value) {
        List<Tensor> held = values.get(value);
        return held == null ? null : held.getFirst();
    }

    @Override
    public List<Tensor> run(Block block, List<Tensor> arguments) {
        if (++depth > MAX_DEPTH)
            throw new InvalidOpException("calls and regions nest more than " + MAX_DEPTH + " deep");
        bind(block.arguments(), arguments);
        for (Operation op = block.first(); op != null; op = op.next()) {
            if (op.has(Trait.TERMINATOR)
                    || (op.resultCount() == 1 && op.result().isNone())) continue;
            Progress.add("op", 1);
            try {
                bind(op.results(), evaluate(op));
            } catch (InvalidOpException e) {
                throw e.at(op);
            }
        }
        depth--;
        return tensors(block.terminator().operands());
    }

    private List<Tensor> evaluate(Operation op) {
        Semantics semantics = op.def().semantics();
        if (op.has(Trait.CONSTANT)) return List.of(op.get(OpDef.VALUE));
        if (op.is(Builtin.CALL)) return call(op.get(Builtin.CALLEE), tensors(op.operands()));
        if (semantics instanceof Directs directs) return directs.run(op, tensors(op.operands()), this);
        List<Input> operands = new ArrayList<>();
        for (Value operand : op.operands())
            operands.add(operand.type() instanceof TensorType ? held(operand).getFirst() : operand);
        Inference inferred = Inference.of(op, operands, this);
        if (inferred.canEvaluate()) return semantics.evaluate(inferred);
        semantics.rejectValues(inferred);
        throw new InvalidOpException(op.def() + " cannot be evaluated on these operands");
    }

    private List<Tensor> held(Value value) {
        return Objects.requireNonNull(values.get(value));
    }

    private List<Tensor> tensors(List<Value> of) {
        List<Tensor> tensors = new ArrayList<>();
        for (Value value : of) tensors.addAll(held(value));
        return tensors;
    }

    /** The types are checked, so a kernel and its shape rule cannot disagree unnoticed. */
    private void bind(List<Value> targets, List<Tensor> tensors) {
        int wanted = 0;
        for (Value target : targets) wanted += tensorsIn(target.type());
        if (wanted != tensors.size())
            throw new InvalidOpException("expected " + Texts.count(wanted, "tensor") + ", not " + tensors.size());
        int at = 0;
        for (Value target : targets) {
            List<Tensor> own = tensors.subList(at, at + tensorsIn(target.type()));
            if (target.type() instanceof TensorType type
                    && type.merge(own.getFirst().type()) == null)
                throw new InvalidOpException(
                        "expected " + type + ", not " + own.getFirst().type());
            values.put(target, own);
            at += own.size();
        }
    }
}
