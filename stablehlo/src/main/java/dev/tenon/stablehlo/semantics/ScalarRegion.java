package dev.tenon.stablehlo.semantics;

import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Environment;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.OpaqueType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.support.Texts;
import dev.tenon.stablehlo.math.Convert;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A region from scalars to scalars, such as the body of a reduce, which is applied to many elements at once. */
public final class ScalarRegion {
    private final Block body;
    private final Environment environment;

    private ScalarRegion(Block body, Environment environment) {
        this.body = body;
        this.environment = environment;
    }

    public static ScalarRegion of(Inference op, int region) {
        return new ScalarRegion(op.body(region), op.environment());
    }

    /**
     * Checks a region that combines values of these element types: it takes a scalar for each, then another for each,
     * and gives one for each. Its own element types may be wider; they are returned, and are those of the op's results.
     */
    public static List<ElementType> verifyCombiner(Inference op, int region, List<ElementType> elements) {
        Block body = op.body(region);
        int count = elements.size();
        List<ElementType> taken = scalars(body.arguments(), 2 * count, "take");
        List<ElementType> given = scalars(body.terminator().operands(), count, "give");
        for (int i = 0; i < count; i++) {
            ElementType own = given.get(i);
            if (!own.equals(taken.get(i)) || !own.equals(taken.get(count + i)))
                throw new InvalidOpException("the region gives " + own + ", so arguments " + i + " and " + (count + i)
                        + " must be that too");
            if (!widens(elements.get(i), own))
                throw new InvalidOpException("the region works on " + own + ", which cannot hold " + elements.get(i));
        }
        return given;
    }

    /** Checks a region that takes two scalars of each of these types, side by side, and gives a boolean. */
    public static void verifyComparator(Inference op, int region, List<ElementType> elements) {
        Block body = op.body(region);
        List<ElementType> taken = scalars(body.arguments(), 2 * elements.size(), "take");
        for (int i = 0; i < taken.size(); i++) {
            if (!taken.get(i).equals(elements.get(i / 2)))
                throw new InvalidOpException(
                        "argument " + i + " of the region must be " + elements.get(i / 2) + ", not " + taken.get(i));
        }
        op.require(
                scalars(body.terminator().operands(), 1, "give").getFirst() == DType.BOOL,
                "the region must give a boolean");
    }

    static List<ElementType> scalars(List<Value> values, int count, String verb) {
        if (values.size() != count)
            throw new InvalidOpException(
                    "the region must " + verb + " " + Texts.count(count, "scalar") + ", not " + values.size());
        List<ElementType> elements = new ArrayList<>();
        for (Value value : values) {
            if (value.rank() > 0)
                throw new InvalidOpException("the region must " + verb + " scalars, not " + value.type());
            elements.add(value.element());
        }
        return elements;
    }

    private static boolean widens(ElementType from, ElementType to) {
        // Numbers that Tenon does not store, such as i4 and f8E5M2, are narrower than those that it does.
        if (from.equals(to) || from instanceof OpaqueType) return true;
        if (from instanceof QuantizedType a && to instanceof QuantizedType b)
            return a.expressed() == b.expressed() && widens(a.storage(), b.storage());
        return from instanceof DType a
                && to instanceof DType b
                && a.bytes() <= b.bytes()
                && ((a.isInteger() && b.isInteger())
                        || (a.isFloat() && b.isFloat())
                        || (a.isComplex() && b.isComplex()));
    }

    /** For {@link Semantics#canEvaluate}. While constants are folded, the region must be pure and see only constants. */
    public boolean canRun() {
        if (environment != Environment.CONSTANTS) return true;
        if (!isElementwise()) return false;
        for (Operation op : body.ops()) {
            for (Value operand : op.operands()) if (operand.block() != body && operand.constant() == null) return false;
            if (!op.has(Trait.TERMINATOR)
                    && !op.has(Trait.CONSTANT)
                    && !Inference.of(op).canEvaluate()) return false;
        }
        return true;
    }

    private boolean isElementwise() {
        for (Operation op = body.first(); op != null; op = op.next()) {
            if (!op.has(Trait.TERMINATOR) && !op.has(Trait.CONSTANT) && !isElementwise(op)) return false;
        }
        return true;
    }

    /** Whether an op on scalars would do the same to each element of larger operands. */
    public static boolean isElementwise(Operation op) {
        if (op.def().semantics().flow() != Semantics.Flow.ELEMENTWISE && !passesOn(op)) return false;
        for (Value operand : op.operands()) if (operand.rank() != 0) return false;
        return op.has(Trait.PURE) && op.resultCount() == 1 && op.result().rank() == 0;
    }

    /** Whether an op from a scalar to a scalar only gives its operand back. */
    public static boolean passesOn(Operation op) {
        return op.operandCount() == 1 && op.def().semantics().flow() == Semantics.Flow.MOVES_FIRST;
    }

    /** The region's results for each element of its arguments, which all have one shape. */
    public List<Tensor> apply(List<Tensor> arguments) {
        List<Tensor> widened = new ArrayList<>();
        for (Tensor argument : arguments) widened.add(widen(argument, body.argument(widened.size())));
        return isElementwise() ? applyToAll(widened) : applyToEach(widened);
    }

    private static Tensor widen(Tensor tensor, Value parameter) {
        if (tensor.type().element().equals(parameter.element())) return tensor;
        if (tensor.type().element() instanceof DType && parameter.element() instanceof DType wider)
            return Convert.to(wider, tensor);
        throw new InvalidOpException(tensor.type() + " cannot be widened to " + parameter.element());
    }

    private static Tensor evaluate(Inference op) {
        if (!op.canEvaluate()) throw new InvalidOpException(op.def() + " cannot be evaluated on these operands");
        return op.def().semantics().evaluate(op).getFirst();
    }

    private List<Tensor> applyToAll(List<Tensor> arguments) {
        Shape shape = arguments.getFirst().shape();
        Map<Value, Tensor> values = new HashMap<>();
        for (int i = 0; i < arguments.size(); i++) values.put(body.argument(i), arguments.get(i));
        for (Operation op = body.first(); op != null && op != body.terminator(); op = op.next()) {
            if (op.has(Trait.CONSTANT)) continue;
            List<Tensor> operands = operandsOf(op, values, shape);
            List<Type> type = List.of(op.result().tensorType().with(shape));
            values.put(
                    op.result(),
                    passesOn(op)
                            ? operands.getFirst()
                            : evaluate(Inference.of(op.def(), op.attributes(), operands, type)));
        }
        return operandsOf(body.terminator(), values, shape);
    }

    private List<Tensor> operandsOf(Operation op, Map<Value, Tensor> values, Shape shape) {
        List<Tensor> operands = new ArrayList<>();
        for (Value operand : op.operands()) {
            Tensor tensor = values.get(operand);
            if (tensor == null) {
                Tensor scalar = operand.constant() != null ? operand.constant() : environment.valueOf(operand);
                tensor = Tensor.splat(shape, Objects.requireNonNull(scalar));
            }
            operands.add(tensor);
        }
        return operands;
    }

    private List<Tensor> applyToEach(List<Tensor> arguments) {
        Shape shape = arguments.getFirst().shape();
        List<Value> given = body.terminator().operands();
        List<MemorySegment> results = new ArrayList<>();
        for (Value value : given)
            results.add(Picking.allocate(shape.size() * value.dtype().bytes()));
        List<Tensor> dense = arguments.stream().map(Picking::dense).toList();
        for (int i = 0; i < shape.size(); i++) {
            int[] at = {i};
            List<Tensor> scalars =
                    dense.stream().map(each -> Picking.take(each, at).reshape()).toList();
            List<Tensor> answers = environment.run(body, scalars);
            for (int k = 0; k < answers.size(); k++) Picking.put(results.get(k), at, answers.get(k));
        }
        List<Tensor> tensors = new ArrayList<>();
        for (Value value : given) tensors.add(Tensor.of(value.tensorType().with(shape), results.get(tensors.size())));
        return tensors;
    }

    /**
     * Combines updates into tensors: for each {@code i} in order, {@code target[to[i]] = region(target[to[i]],
     * update[i])}, by row-major position. Updates whose {@code to} is negative are dropped.
     */
    public List<Tensor> accumulate(List<Tensor> targets, int[] to, List<Tensor> updates) {
        List<Tensor> wideTargets = new ArrayList<>(), wideUpdates = new ArrayList<>();
        for (int i = 0; i < targets.size(); i++) {
            wideTargets.add(widen(targets.get(i), body.argument(i)));
            wideUpdates.add(Picking.dense(widen(updates.get(i), body.argument(i))));
        }
        Combiner combiner = Combiner.of(body);
        if (combiner == null || (wideTargets.getFirst().dtype().isComplex() && combiner != Combiner.SECOND))
            return accumulateInRounds(wideTargets, to, wideUpdates);
        return List.of(accumulate(combiner, wideTargets.getFirst(), to, wideUpdates.getFirst()));
    }

    private static Tensor accumulate(Combiner combiner, Tensor target, int[] to, Tensor update) {
        DType dtype = target.dtype();
        if (combiner == Combiner.FIRST) return target;
        if (combiner == Combiner.SECOND) {
            MemorySegment result = copyOf(target), from = update.data();
            long width = dtype.bytes();
            for (int i = 0; i < to.length; i++)
                if (to[i] >= 0) MemorySegment.copy(from, i * width, result, to[i] * width, width);
            return Tensor.of(target.type(), result);
        }
        if (!dtype.isFloat()) {
            long[] result = target.longs(), from = update.longs();
            for (int i = 0; i < to.length; i++)
                if (to[i] >= 0) result[to[i]] = combiner.apply(result[to[i]], from[i], dtype);
            return Tensor.ofLongs(dtype, target.shape(), result);
        }
        double[] result = target.doubles(), from = update.doubles();
        for (int i = 0; i < to.length; i++)
            if (to[i] >= 0) result[to[i]] = round(combiner.apply(result[to[i]], from[i]), dtype);
        return Tensor.ofDoubles(dtype, target.shape(), result);
    }

    private static double round(double value, DType dtype) {
        return switch (dtype) {
            case F64 -> value;
            case F32 -> (float) value;
            case F16 -> Float.float16ToFloat(Float.floatToFloat16((float) value));
            default -> Tensor.scalar(dtype, value).asDouble();
        };
    }

    /** Round {@code r} applies the region once, to the {@code r}th update of every element that has so many. */
    private List<Tensor> accumulateInRounds(List<Tensor> targets, int[] to, List<Tensor> updates) {
        List<MemorySegment> data = targets.stream().map(ScalarRegion::copyOf).toList();
        List<Tensor> results = new ArrayList<>();
        for (Tensor target : targets) results.add(Tensor.of(target.type(), data.get(results.size())));
        int[] first = new int[targets.getFirst().length()], next = new int[to.length];
        Arrays.fill(first, -1);
        for (int i = to.length - 1; i >= 0; i--) {
            if (to[i] < 0) continue;
            next[i] = first[to[i]];
            first[to[i]] = i;
        }
        int[] round = Arrays.stream(first).filter(i -> i >= 0).toArray();
        while (round.length > 0) {
            int[] places = Arrays.stream(round).map(i -> to[i]).toArray();
            List<Tensor> arguments = new ArrayList<>();
            for (Tensor result : results) arguments.add(Picking.take(result, places));
            for (Tensor update : updates) arguments.add(Picking.take(update, round));
            List<Tensor> combined = apply(arguments);
            for (int k = 0; k < combined.size(); k++) Picking.put(data.get(k), places, combined.get(k));
            round = Arrays.stream(round).map(i -> next[i]).filter(i -> i >= 0).toArray();
        }
        return results;
    }

    private static MemorySegment copyOf(Tensor tensor) {
        return Picking.allocate(tensor.byteSize()).copyFrom(tensor.data());
    }
}
