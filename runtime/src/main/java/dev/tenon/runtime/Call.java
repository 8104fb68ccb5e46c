package dev.tenon.runtime;

import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.Func;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.runtime.kernel.Buffer;
import dev.tenon.runtime.kernel.Frame;
import dev.tenon.runtime.kernel.Kernel;
import dev.tenon.runtime.kernel.Register;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One function in one session: a flat list of instructions over registers. Fill the inputs, run, read the outputs. */
public final class Call {
    private final Session session;
    private final BufferPlan plan;
    private final List<Buffer> buffers;
    private final Map<Value, Register> registers = new HashMap<>();
    private final List<Register> inputs;
    private final List<Register> outputs;
    private final Kernel.Step body;

    Call(Func function, Session session) {
        this.session = session;
        plan = session.program.planOf(function);
        buffers = plan.buffers().stream().map(Buffer::new).toList();
        inputs = function.arguments().stream().map(this::define).toList();
        body = link(function.body());
        outputs = registersOf(function.results());
    }

    /** They keep their contents from one run to the next. */
    public List<Register> inputs() {
        return inputs;
    }

    /** They are good until the next run. */
    public List<Register> outputs() {
        return outputs;
    }

    public void run() {
        body.run();
    }

    private Kernel.Step link(Block block) {
        List<Kernel.Step> list = new ArrayList<>();
        for (Operation op : block.ops()) {
            if (op.has(Trait.CONSTANT)) registers.put(op.result(), session.program.constantOf(op));
            else if (op.is(Tfl.STATE))
                registers.put(
                        op.result(),
                        Register.startingAs(session.program.constantOf(op).view()));
            else if (op.is(TflControl.WHILE)) list.add(loop(op));
            else if (op.is(TflControl.IF)) list.add(branch(op));
            else if (op.is(Watches.OP)) list.add(watch(op));
            else if (BufferPlan.computes(op)) list.add(instruction(op));
        }
        Kernel.Step[] steps = list.toArray(Kernel.Step[]::new);
        return () -> {
            for (Kernel.Step step : steps) step.run();
        };
    }

    private Instruction instruction(Operation op) {
        List<@Nullable Register> operands = new ArrayList<>();
        for (Value operand : op.operands()) operands.add(operand.isNone() ? null : registerOf(operand));
        if (BufferPlan.isAlias(op))
            registers.put(op.result(), new Register(op.result().element(), registerOf(op.operand(0)).buffer));
        else op.results().forEach(this::define);
        return new Instruction(
                op, session.program.kernelOf(op), new Frame(operands, registersOf(op.results()), session));
    }

    private Kernel.Step watch(Operation op) {
        Value value = session.program.watchedBy(op);
        Register contents = registerOf(op.operand(0));
        return () -> session.watcher.see(value, contents);
    }

    /** The loop's results also hold what it carries, so they are its regions' arguments. */
    private Kernel.Step loop(Operation op) {
        List<Register> carried = op.results().stream().map(this::define).toList();
        for (int region = 0; region < 2; region++) {
            for (Value argument : op.body(region).arguments()) registers.put(argument, carried.get(argument.index()));
        }
        Kernel.Step enter = new Copies(registersOf(op.operands()), carried);
        Kernel.Step test = link(op.body(0));
        Register condition = registerOf(op.body(0).terminator().operand(0));
        Kernel.Step turn = region(op.body(1), carried);
        return () -> {
            enter.run();
            long done = 0;
            for (test.run(); holds(op, condition); test.run()) {
                if (done++ == session.mostIterations)
                    throw Program.failure(op, "the loop has not ended after " + session.mostIterations + " iterations");
                turn.run();
            }
        };
    }

    private Kernel.Step branch(Operation op) {
        List<Register> results = op.results().stream().map(this::define).toList();
        Register condition = registerOf(op.operand(0));
        Kernel.Step then = region(op.body(0), results);
        Kernel.Step otherwise = region(op.body(1), results);
        return () -> (holds(op, condition) ? then : otherwise).run();
    }

    private Kernel.Step region(Block block, List<Register> results) {
        Kernel.Step steps = link(block);
        Kernel.Step yield = new Copies(registersOf(block.terminator().operands()), results);
        return () -> {
            steps.run();
            yield.run();
        };
    }

    private static boolean holds(Operation op, Register condition) {
        if (condition.size() != 1 || condition.element() != DType.BOOL)
            throw Program.failure(op, "its condition is not one boolean");
        if (Thread.currentThread().isInterrupted()) throw Program.failure(op, "the thread was interrupted");
        return condition.bytes()[0] != 0;
    }

    private Register define(Value value) {
        Register register = new Register(value.element(), buffers.get(plan.bufferOf(value)));
        registers.put(value, register);
        return register;
    }

    private Register registerOf(Value value) {
        return Objects.requireNonNull(registers.get(value));
    }

    private List<Register> registersOf(List<Value> values) {
        return values.stream().map(this::registerOf).toList();
    }
}
