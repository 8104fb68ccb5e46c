package dev.tenon.tensorflow.batch;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.pass.RemoveDeadSymbols;
import dev.tenon.kernels.Batching;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.pipeline.TfPasses;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Gives each {@code BatchFunction} its call as a region, in which the batch has an unknown size and the captures are
 * used directly. Inlining, freezing and inference then see into it, until {@link OutlineBatchRegions} decides its fate.
 */
public final class BatchRegions implements Pass {
    static final OpDef REGION = new OpDef(
            "runtime.batch_region",
            "A BatchFunction with its body in it.",
            BatchRegions::infer,
            Trait.EFFECTS_OF_REGIONS);

    private static final OpDef YIELD =
            new OpDef("runtime.batch_yield", "Gives a batch's results.", Semantics.UNKNOWN, Trait.TERMINATOR);

    // Either says how many of the operands are batched: a graph has the first, and MLIR text may have only the second.
    private static final Attr<List<Type>> INPUT_TYPES =
            Attr.type("Tin", Type.class).list();
    private static final Attr<long[]> SEGMENTS = Attr.sizes("operandSegmentSizes");

    @Override
    public String name() {
        return "tf-batch-functions-to-regions";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        if (module.walk().stream().noneMatch(op -> op.is(TfControl.BATCH_FUNCTION))) return;
        Pipeline.of(new RemoveDeadSymbols(), TfPasses.raiseDataflow(), new DeduplicateBatchFunctions(false))
                .run(module, context);
        for (Operation op : module.walk()) {
            try {
                if (op.is(TfControl.BATCH_FUNCTION)) enclose(op);
            } catch (InvalidOpException e) {
                throw e.at(op);
            }
        }
    }

    private static void enclose(Operation op) {
        long batched = op.has(INPUT_TYPES)
                ? op.get(INPUT_TYPES).size()
                : Arrays.stream(op.get(SEGMENTS)).findFirst().orElse(0);
        if (batched < 1 || batched > op.operandCount())
            throw new InvalidOpException("it must have inputs to batch, and then captures");
        List<Value> operands = op.operands();
        Operation region = new Operation(
                REGION,
                op.location(),
                operands.subList(0, (int) batched),
                Operation.typesOf(op.results()),
                settingsOf(op));
        Block body = region.addRegion().addBlock();
        for (int i = 0; i < batched; i++)
            operands.set(i, body.addArgument(TensorType.unranked(operands.get(i).element())));
        Operation call = body.append(new Operation(
                TfControl.STATEFUL_PARTITIONED_CALL,
                op.location(),
                operands,
                op.results().stream()
                        .map(result -> TensorType.unranked(result.element()))
                        .toList(),
                Attributes.EMPTY.with(TfControl.F, op.get(Batching.FUNCTION))));
        body.append(new Operation(YIELD, op.location(), call.results(), List.of(), Attributes.EMPTY));
        op.replaceWith(op.block().insert(region, op).results());
    }

    /** With the defaults spelled out, so that equal settings are equal attributes. */
    private static Attributes settingsOf(Operation op) {
        Attributes settings = Attributes.EMPTY;
        for (Attr<?> attr : Batching.SETTINGS) settings = copy(attr, op, settings);
        return op.get(Batching.SHARED_NAME).isEmpty()
                ? settings.with(Batching.SHARED_NAME, op.location().name())
                : settings;
    }

    private static <T> Attributes copy(Attr<T> attr, Operation from, Attributes to) {
        return to.with(attr, from.get(attr));
    }

    private static void infer(Inference op) {
        List<Type> batches = new ArrayList<>();
        long rows = Shape.UNKNOWN;
        for (int i = 0; i < op.operandCount(); i++) {
            op.require(op.shape(i).rank() != 0, "a scalar input cannot be batched");
            if (op.shape(i).isRanked())
                rows = op.requireSame(
                        "one input's number of rows",
                        rows,
                        "another's",
                        op.shape(i).dim(0));
            batches.add(withRows(op.type(i), Shape.UNKNOWN));
        }
        op.regionArguments(batches);
        for (Type type : op.yields(0, batches)) {
            if (!(type instanceof TensorType tensor) || tensor.shape().rank() == 0)
                throw new InvalidOpException(
                        "each result of a batched function must have a row for each of the batch's");
            op.result(withRows(tensor, rows));
        }
    }

    private static TensorType withRows(TensorType type, long rows) {
        return type.shape().isRanked() ? type.with(type.shape().withDim(0, rows)) : type;
    }
}
