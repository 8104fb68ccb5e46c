package dev.tenon.lite.file;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Func;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.support.Texts;
import dev.tenon.lite.ops.Tfl;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a .tflite file as a module of {@code tfl} ops: a function with a {@link Signature} for each entry point, and a
 * {@link Tfl#INITIALIZER} for each subgraph that is called once. An instance remembers what the IR does not hold, so
 * that {@link TfliteWriter} can put it back.
 */
public final class TfliteReader {
    /** On an op that is to be written as the file had it: its number among the file's operators. */
    public static final Attr<Integer> ORIGIN = Attr.i32("tfl.origin");

    private static final int MAX_NESTING = 100;

    /** A subgraph is read again for each use, which a small file could ask for without end. */
    private static final long REREADS = 32;

    private static final long SPARE_WORK = 200_000;

    final TfliteFile file;
    final List<EntryPoint> entries;
    final Envelope envelope;
    private final IrModule module = IrModule.create();
    private final IdentityHashMap<FileTensor, Tensor> constants = new IdentityHashMap<>();
    private final IdentityHashMap<Tensor, FileTensor> origins = new IdentityHashMap<>();
    private final Set<Integer> initializers = new LinkedHashSet<>();
    private final Set<Integer> open = new HashSet<>();
    private final Set<Integer> reached = new HashSet<>();
    private long workLeft = SPARE_WORK;
    private @Nullable String obstacle;

    private TfliteReader(TfliteFile file) {
        this.file = file;
        entries = file.entryPoints();
        for (TfliteFile.Graph graph : file.graphs) workLeft += REREADS * workOf(graph);
        if (file.hasUnknownFields()) cannotRewrite("it uses parts of the format that Tenon does not know");
        envelope = Envelope.of(this);
        Set<String> names = new HashSet<>();
        List<Set<Integer>> calls = new ArrayList<>();
        for (EntryPoint entry : entries) {
            String key = entry.signature().key();
            if (!names.add(key)) throw new Malformed("two signatures have the key " + Texts.quote(key));
            Func function = module.addFunction(key);
            calls.add(readFunction(function, entry.graph, entry.outputs));
            entry.signature().attachTo(function);
            if (entry.outputs.size() != file.graphs.get(entry.graph).outputs().length) {
                cannotRewrite("a signature gives a tensor that is not an output");
            }
        }
        for (Set<Integer> called : calls) initializers.addAll(called);
        for (Set<Integer> called : calls)
            if (!called.equals(initializers)) cannotRewrite("its signatures are initialized differently");
        for (int graph : initializers) {
            String name = "initializer_" + graph;
            while (!names.add(name)) name += "_";
            Func function = module.addFunction(name);
            function.op().set(Tfl.INITIALIZER, true);
            if (file.graphs.get(graph).inputs().length > 0
                    || !readFunction(function, graph, List.of()).isEmpty()) {
                throw new Malformed("the initializer, subgraph " + graph + ", has inputs or an initializer of its own");
            }
        }
        if (reached.size() < file.graphs.size()) cannotRewrite("it has subgraphs whose use Tenon does not know");
    }

    /** Weights are slices of the mapped file. */
    public static IrModule read(Path path) {
        return of(TfliteFile.open(path)).module();
    }

    /** Weights are slices of the segment. */
    public static IrModule read(MemorySegment bytes) {
        return of(TfliteFile.of("the model", bytes)).module();
    }

    public static TfliteReader of(TfliteFile file) {
        try {
            return new TfliteReader(file);
        } catch (Malformed | InvalidOpException e) {
            throw Malformed.in(file.name, e);
        }
    }

    public IrModule module() {
        return module;
    }

    /** Why the module, written out, would not be the same model; null if it would. */
    public @Nullable String obstacle() {
        return obstacle;
    }

    /** Says that the file can only be copied. */
    public void cannotRewrite(String why) {
        if (obstacle == null) obstacle = why;
    }

    /** Returns the initializers that the subgraph calls. */
    private Set<Integer> readFunction(Func function, int graph, List<Integer> outputs) {
        if (reached.contains(graph)) cannotRewrite("one subgraph is called in several ways");
        TfliteFile.Graph source = enter(graph);
        for (int input : source.inputs())
            function.body().addArgument(file.typeOf(source.tensors().get(input)));
        SubgraphReader reader = new SubgraphReader(this, source, function.body(), function.arguments());
        end(function.body(), Builtin.RETURN, reader.valuesOf(outputs));
        open.remove(graph);
        return reader.initializers();
    }

    /** Fills a block, in which the subgraph's inputs have these values. */
    void readRegion(int graph, Block block, List<Value> inputs) {
        end(block, Tfl.YIELD, readInline(graph, block, inputs));
    }

    private static void end(Block block, OpDef terminator, List<Value> results) {
        block.append(new Operation(terminator, Location.UNKNOWN, results, List.of(), Attributes.EMPTY));
    }

    /** Appends a subgraph's operators to a block, and returns its outputs. */
    List<Value> readInline(int graph, Block block, List<Value> inputs) {
        TfliteFile.Graph source = enter(graph);
        SubgraphReader reader = new SubgraphReader(this, source, block, inputs);
        if (!reader.initializers().isEmpty()) throw new Malformed("a branch or a loop calls an initializer");
        for (FileTensor tensor : source.tensors())
            if (tensor.isVariable()) cannotRewrite("a branch or a loop has a variable tensor");
        open.remove(graph);
        return reader.valuesOf(Arrays.stream(source.outputs()).boxed().toList());
    }

    private TfliteFile.Graph enter(int graph) {
        if (!open.add(graph)) throw new Malformed("subgraph " + graph + " calls itself");
        if (open.size() > MAX_NESTING) throw new Malformed("its subgraphs are nested over " + MAX_NESTING + " deep");
        reached.add(graph);
        TfliteFile.Graph source = file.graphs.get(graph);
        workLeft -= workOf(source);
        if (workLeft < 0) throw new Malformed("its subgraphs call each other too many times to be written out");
        return source;
    }

    private static long workOf(TfliteFile.Graph graph) {
        long work = 1L + graph.tensors().size() + graph.inputs().length + graph.outputs().length;
        for (FileOperator operator : graph.operators())
            work += 1 + operator.inputs().length + operator.outputs().length;
        return work;
    }

    Tensor constant(FileTensor tensor) {
        Tensor constant = constants.get(tensor);
        if (constant == null) {
            constant = tensor.constant(file.name);
            constants.put(tensor, constant);
            origins.put(constant, tensor);
        }
        return constant;
    }

    /** Null for an op that is to be written anew. */
    @Nullable
    FileOperator originOf(Operation op) {
        return op.has(ORIGIN) ? file.operators.get(op.get(ORIGIN)) : null;
    }

    /** What the file holds for a constant, which may be sparse or packed. Null for one that a rewrite made. */
    public @Nullable MemorySegment storedBytesOf(Tensor constant) {
        FileTensor origin = originOf(constant);
        return origin == null ? null : origin.data();
    }

    /** Null for a constant that a rewrite made. */
    @Nullable
    FileTensor originOf(Tensor constant) {
        return origins.get(constant);
    }
}
