package dev.tenon.runtime;

import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.support.Texts;
import dev.tenon.runtime.kernel.Frame;
import dev.tenon.runtime.kernel.Register;
import dev.tenon.runtime.kernel.Workers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The memory and state with which one thread at a time runs a {@link Program}. Variables keep their values between calls. */
public final class Session implements Frame.Host {
    /** Sees each op after it has run. The registers are good until the next op runs. */
    public interface Observer {
        void ran(Operation op, List<Register> results, long nanos);
    }

    /** Sees the values that {@link Program#watching} chose. The register is good only until this returns. */
    public interface Watcher {
        void see(Value value, Register contents);
    }

    final Program program;
    final Workers workers;

    @Nullable
    Observer observer;

    Watcher watcher = (_, _) -> {};
    long mostIterations = Long.MAX_VALUE;

    private final Map<String, Call> calls = new HashMap<>();
    private final Map<Object, Object> resources = new HashMap<>();
    private final Map<Integer, Register> scratch = new HashMap<>();
    private boolean initialized;

    Session(Program program, Workers workers) {
        this.program = program;
        this.workers = workers;
    }

    /** The registers and instructions of one signature. */
    public Call call(String signature) {
        Func function = program.entries().get(signature);
        if (function == null) {
            throw new Diagnostic(
                    "unknown-signature",
                    "there is no signature " + Texts.quote(signature),
                    "",
                    "choose from " + Texts.quoteSome(program.entries().keySet()));
        }
        if (!initialized) for (Func initializer : program.initializers()) new Call(initializer, this).run();
        initialized = true;
        return calls.computeIfAbsent(signature, _ -> new Call(function, this));
    }

    /** Copies the inputs in and the outputs out. {@link Call} does without the copies. */
    public List<Tensor> run(String signature, List<Tensor> inputs) {
        return run(call(signature), inputs);
    }

    /** Such a function has no state, so no initializer has to run first. */
    List<Tensor> runBatched(String function, List<Tensor> batch) {
        return run(calls.computeIfAbsent(function, _ -> new Call(program.batched(function), this)), batch);
    }

    private static List<Tensor> run(Call call, List<Tensor> inputs) {
        if (inputs.size() != call.inputs().size())
            throw new IllegalArgumentException(
                    "expected " + Texts.count(call.inputs().size(), "input"));
        for (int i = 0; i < inputs.size(); i++) call.inputs().get(i).set(inputs.get(i));
        call.run();
        return call.outputs().stream().map(Register::snapshot).toList();
    }

    /** Null ends the observation. */
    public void observe(@Nullable Observer next) {
        observer = next;
    }

    /** A loop then counts as endless after this many iterations. */
    public void limitLoops(long iterations) {
        mostIterations = iterations;
    }

    public void watch(Watcher next) {
        watcher = next;
    }

    @Override
    public Register scratch(int number, int size) {
        Register register = scratch.computeIfAbsent(number, _ -> Register.of(DType.F32));
        if (size > register.size()) register.resize(Shape.of(size));
        return register;
    }

    /** The variable or table that all signatures know by this key. */
    Object resource(Object key, Supplier<Object> create) {
        return resources.computeIfAbsent(key, _ -> create.get());
    }

    @Override
    public Workers workers() {
        return workers;
    }

    static Session of(Frame frame) {
        return (Session) frame.host();
    }
}
