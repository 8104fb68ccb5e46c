package dev.tenon.runtime;

import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.ir.convention.Signature;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.ir.support.Texts;
import dev.tenon.kernels.Batching;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.runtime.kernel.Kernel;
import dev.tenon.runtime.kernel.Kernels;
import dev.tenon.runtime.kernel.Register;
import dev.tenon.runtime.kernel.Workers;
import dev.tenon.runtime.plain.Detections;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A module of {@code tfl} ops, compiled: kernels with their packed weights, and a plan of memory. Threads can share it. */
public final class Program {
    private static final Kernels KERNELS = Families.all();

    private final Map<String, Func> entries = new LinkedHashMap<>();
    private final List<Func> initializers = new ArrayList<>();
    private final Map<String, Func> batched = new LinkedHashMap<>();
    private final Map<Func, BufferPlan> plans = new HashMap<>();
    private final Map<Operation, Kernel> kernels = new HashMap<>();
    private final Map<Operation, Register> constants = new HashMap<>();
    private final Batchers batchers = new Batchers();

    private final boolean prefersReference;
    private final List<Value> watched;

    private Program(IrModule module, boolean prefersReference, List<Value> watched) {
        this.prefersReference = prefersReference;
        this.watched = watched;
        for (Func function : module.entryPoints()) {
            if (function.op().get(Tfl.INITIALIZER)) initializers.add(function);
            else if (function.op().get(Batching.IS_BODY)) batched.put(function.name(), function);
            else entries.put(Signature.of(function).key(), function);
            for (Value result : function.results()) {
                if (!(result.element() instanceof DType || result.element() instanceof QuantizedType))
                    throw unsupported(function.body().terminator(), "an output cannot be " + result.element());
            }
            for (Operation op : function.op().walk()) compile(op);
            plans.put(function, new BufferPlan(function));
        }
    }

    /** The module is left as it is. */
    public static Program compile(IrModule module) {
        return compile(module, PassContext.checked());
    }

    /** The context can switch the runtime's own fusions off. */
    public static Program compile(IrModule module, PassContext context) {
        return fuse(module.copy(), context, List.of());
    }

    /** Shows the chosen values of the module to a {@link Session.Watcher}, and fuses whatever hides none of them. */
    public static Program watching(IrModule module, Predicate<Value> chosen) {
        Watches watches = new Watches(module, chosen);
        return fuse(watches.module, new PassContext(Set.of(), false), watches.originals);
    }

    private static Program fuse(IrModule copy, PassContext context, List<Value> watched) {
        new Rewrite("fuse-for-kernels", Tfl.CONST, KERNELS.rules()).run(copy, context);
        return new Program(copy, false, watched);
    }

    /** Fuses nothing, so that an observer sees the module's own ops. The module must not change meanwhile. */
    public static Program unfused(IrModule module) {
        return new Program(module, false, List.of());
    }

    /** Runs each op as it stands, by its reference loop wherever it has one. */
    public static Program reference(IrModule module) {
        IrModule runnable = module.copy();
        new Rewrite("expand-for-kernels", Tfl.CONST, Families.requiredRules())
                .run(runnable, new PassContext(Set.of(), false));
        return new Program(runnable, true, List.of());
    }

    private void compile(Operation op) {
        if (op.is(Tfl.CUSTOM) && !Tfl.isDetection(op)) {
            throw unsupported(
                    op,
                    Texts.quote(op.get(Tfl.CUSTOM_CODE)) + " is a custom operator, whose kernel only its own app has");
        }
        try {
            if (op.has(Trait.CONSTANT)) constants.put(op, new Register(op.get(OpDef.VALUE)));
            else if (op.is(Tfl.STATE)) constants.put(op, new Register(StateKernels.initialValue(op.result())));
            else if (Tfl.isDetection(op)) kernels.put(op, new Detections(op));
            else if (op.is(Batching.CALL)) kernels.put(op, batchers.compile(op));
            else if (BufferPlan.computes(op)
                    && !BufferPlan.isAlias(op)
                    && !op.is(Watches.OP)
                    && op.regions().isEmpty())
                kernels.put(
                        op,
                        prefersReference && Inference.of(op).canEvaluate()
                                ? new Fallback(op)
                                : Families.compile(KERNELS, op));
        } catch (InvalidOpException e) {
            throw e.at(op);
        }
    }

    /** The functions that can be run, by signature key, in the module's order. */
    public Map<String, Func> entries() {
        return Collections.unmodifiableMap(entries);
    }

    /** A session computes with this many threads, its caller's included. */
    public Session newSession(int threads) {
        if (threads < 1) throw new IllegalArgumentException("a session needs a thread");
        return new Session(this, new Workers(threads));
    }

    /** How many sessions must run at once to fill the batches of its {@code batch_function} ops; 1 if it has none. */
    public int callersWanted() {
        return batchers.callersWanted();
    }

    /** Every function's registers and instructions, as text. */
    public String listing() {
        StringJoiner text = new StringJoiner("\n");
        for (Func function : initializers)
            text.add(Listing.of(this, function, "Initializer " + Texts.quote(function.name())));
        entries.forEach((key, function) -> text.add(Listing.of(this, function, "Signature " + Texts.quote(key))));
        batched.forEach(
                (name, function) -> text.add(Listing.of(this, function, "Batched function " + Texts.quote(name))));
        return text.toString();
    }

    Func batched(String name) {
        return Objects.requireNonNull(batched.get(name));
    }

    List<Func> initializers() {
        return initializers;
    }

    /** The value that a watch shows, in the module that the caller knows. */
    Value watchedBy(Operation watch) {
        return watched.get(watch.get(Watches.NUMBER));
    }

    BufferPlan planOf(Func function) {
        return Objects.requireNonNull(plans.get(function));
    }

    @Nullable
    Kernel kernelOf(Operation op) {
        return kernels.get(op);
    }

    /** For a variable tensor, its first value. */
    Register constantOf(Operation op) {
        return Objects.requireNonNull(constants.get(op));
    }

    static Diagnostic unsupported(Operation op, String why) {
        return new Diagnostic(
                "unsupported-op",
                "the model has an op that Tenon cannot run",
                List.of(new Diagnostic.Detail(op.describe(), why, "run the file in the TFLite interpreter")));
    }

    static Diagnostic failure(Operation op, String why) {
        return new Diagnostic(
                "run-failed",
                "the model cannot be run on these inputs",
                List.of(new Diagnostic.Detail(op.describe(), why, "check the inputs' sizes and values")));
    }
}
