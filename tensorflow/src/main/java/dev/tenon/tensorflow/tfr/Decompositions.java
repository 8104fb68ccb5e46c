package dev.tenon.tensorflow.tfr;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.pass.Symbols;
import dev.tenon.ir.support.Texts;
import dev.tenon.ir.text.MlirParser;
import dev.tenon.tensorflow.executor.ExecutorToFunctional;
import dev.tenon.tensorflow.io.CustomOps;
import dev.tenon.tensorflow.io.MappedFiles;
import dev.tenon.tensorflow.io.OpRegistry;
import dev.tenon.tensorflow.ops.TfExecutor;
import dev.tenon.tensorflow.pipeline.TfPasses;
import dev.tenon.tensorflow.text.TfText;
import dev.tenon.tensorflow.tfr.ops.Definition;
import dev.tenon.tensorflow.tfr.ops.ShapeOps;
import dev.tenon.tensorflow.tfr.ops.Sort;
import dev.tenon.tensorflow.tfr.ops.Tfr;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The user's definitions of ops, for one import of a model. */
public final class Decompositions implements CustomOps {
    private final Definitions definitions = new Definitions();

    /** The name under which the model reads an op's only result. */
    private final Map<String, String> onlyOutputs = new HashMap<>();

    private Decompositions() {}

    public static Decompositions read(List<Path> files) {
        Decompositions all = new Decompositions();
        for (Path file : files)
            all.definitions.add(
                    MlirParser.read(MappedFiles.map(file), file.toString(), TfText.DIALECTS, TfText.SYNTAX, _ -> {}));
        Map<String, Definition> byOp = new HashMap<>();
        for (Definition definition : all.definitions.withBodies()) {
            Definition other = definition.name().endsWith("_")
                    ? null
                    : byOp.put(Definitions.opName(definition.name()), definition);
            if (other != null) throw Definitions.twice(definition, other);
            definition.op().walk().forEach(Decompositions::requireSelfContained);
        }
        return all;
    }

    /** Only calls are followed, so a function that is named otherwise would be looked up in the model. */
    private static void requireSelfContained(Operation op) {
        if (op.is(Builtin.CALL) || Symbols.usedIn(op).isEmpty() || !op.regions().isEmpty()) return;
        throw new Diagnostic(
                "invalid-decomposition",
                "a definition hands a function to an op",
                List.of(new Diagnostic.Detail(
                        op.describe(),
                        "only calls can name functions here",
                        "use func.call, tf.IfRegion or tf.WhileRegion")));
    }

    @Override
    public boolean needs(String op, String attribute) {
        Definition definition = definitions.of(op);
        return definition != null && definitions.mentions(definition, attribute);
    }

    @Override
    public int firstResult(String op, String output) {
        Definition definition = definitions.of(op);
        if (definition == null) return -1;
        List<Type> results = definition.type().results();
        for (int i = 0; i < results.size(); i++) {
            if (output.equals(definition.resultName(i))) return i;
            if (Sort.of(results.get(i)) == Sort.LIST) break;
        }
        if (results.size() == 1
                && definition.resultName(0) == null
                && onlyOutputs.computeIfAbsent(op, _ -> output).equals(output)) return 0;
        throw new Diagnostic(
                "invalid-decomposition",
                "the model reads the output " + Texts.quote(output) + " of " + op,
                List.of(new Diagnostic.Detail(
                        definition.toString(),
                        "neither the model nor the definition says which result that is",
                        "add {tfr.name = " + Texts.quote(output)
                                + "} after the type of that result; only the last can be a list")));
    }

    /** Replaces each op of an imported module that has a definition. */
    public void apply(IrModule module, PassContext context) {
        long start = System.nanoTime();
        Set<Definition> used = definitions.reachedFrom(
                module.walk().stream().filter(op -> definitions.of(op) != null).toList());
        boolean readsShapes = used.stream()
                .flatMap(definition -> definition.op().walk().stream())
                .anyMatch(op -> op.is(Tfr.GET_SHAPE) || op.is(ShapeOps.SHAPE_OF));
        // Shapes are known only once calls are inlined.
        if (readsShapes)
            Pipeline.of(new ExecutorToFunctional(), TfPasses.simplify()).run(module, context);
        Expander expander = new Expander(definitions, Expander.Goal.CONVERT, Expander.MOST_NESTING, Expander.MOST_OPS);
        for (Operation op : module.walk()) {
            if (definitions.of(op) != null) expander.expand(op);
            else if (readsShapes && op.regions().isEmpty()) refine(op);
            else retypeParent(op);
        }
        warn(used, context);
        context.timed("decompositions", start);
    }

    private static void refine(Operation op) {
        try {
            Inference.of(op).refine(op);
        } catch (InvalidOpException e) {
            throw e.at(op);
        }
    }

    static void retypeGraphs(List<Operation> ops) {
        ops.forEach(Decompositions::retypeParent);
    }

    /** An island or a graph gives what its terminator does, which may be known only now. */
    private static void retypeParent(Operation op) {
        Operation parent = op.parent();
        if (parent == null || (!op.is(TfExecutor.YIELD) && !op.is(TfExecutor.FETCH))) return;
        for (Value result : parent.results())
            if (!TfExecutor.isControl(result))
                result.setType(op.operand(result.index()).type());
    }

    private void warn(Set<Definition> used, PassContext context) {
        List<String> unused = new ArrayList<>();
        for (Definition definition : definitions.withBodies()) {
            String op = Definitions.opName(definition.name());
            if (!used.contains(definition)) unused.add(definition.name());
            else if (OpRegistry.find(op) != null)
                context.warn(definition + " takes the place of TensorFlow's own op " + op);
        }
        if (!unused.isEmpty()) context.warn("no op of the model is defined by " + Texts.quoteSome(unused));
    }
}
