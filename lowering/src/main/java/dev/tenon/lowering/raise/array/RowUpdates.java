package dev.tenon.lowering.raise.array;

import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.lowering.array.Dims;
import dev.tenon.lowering.array.ScatterRules;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.ops.HloReduce;
import dev.tenon.stablehlo.semantics.Combiner;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Combines updates into the rows of tables, by the region of the scatter that is being replaced.
 *
 * @param targets for each update a row of the tables
 * @param counts for each update whether it counts; null if all do
 */
record RowUpdates(Match m, Value targets, @Nullable Value counts) {
    /** The region's results for each element of these tensors. */
    static List<Value> apply(Match m, List<Value> old, List<Value> updates) {
        Block body = m.root().body(0);
        Combiner combiner = Combiner.of(body);
        if (combiner == Combiner.FIRST) return old;
        if (combiner == Combiner.SECOND) return updates;
        List<Value> operands = Scatters.then(old, updates);
        if (combiner != null) return m.op(HloMath.of(combiner), operands).values();
        List<Value> results = new ArrayList<>();
        for (Value each : old) {
            int i = results.size();
            Block one = m.block(
                    Operation.typesOf(body.arguments()),
                    HloControl.RETURN,
                    arguments -> List.of(m.inline(body, arguments).get(i)));
            results.add(m.op(HloReduce.MAP, operands)
                    .set(HloAttrs.DIMENSIONS, Laid.of(each).labels())
                    .type(each.type())
                    .region(one)
                    .value());
        }
        return results;
    }

    List<Value> into(List<Value> tables, List<Value> updates) {
        Value table = tables.getFirst();
        Value rows = updates.getFirst();
        DType dtype = table.dtype();
        Combiner combiner = Combiner.of(m.root().body(0));
        if (combiner == Combiner.FIRST) return tables;
        if (combiner == Combiner.SECOND) return List.of(ScatterRules.overwrite(m, table, targetsOr(Dims.of(-1)), rows));
        DType carrier = carrier(dtype, combiner);
        if (carrier != null && (combiner == Combiner.ADD || subtracts())) {
            Value sums = sum(table, Dims.cast(m, rows, carrier));
            Tensor known = table.constant();
            if (combiner == Combiner.ADD && known != null && known.isAll(0)) return List.of(Dims.cast(m, sums, dtype));
            OpDef op = combiner == Combiner.ADD ? TfMath.ADD_V2 : TfMath.SUB;
            return List.of(Dims.cast(m, m.call(op, Dims.cast(m, table, carrier), sums), dtype));
        }
        OpDef segments = segments(combiner, dtype);
        if (segments != null && (carrier == DType.F32 || carrier == DType.I32)) {
            return List.of(Dims.cast(
                    m, reduce(segments, Dims.cast(m, Dims.concat(m, 0, List.of(table, rows)), carrier)), dtype));
        }
        return m.get(HloAttrs.UNIQUE_INDICES) ? atOnce(tables, updates) : oneByOne(tables, updates);
    }

    /** A type that the kernels take, and in which the combiner gives the same. */
    private static @Nullable DType carrier(DType dtype, @Nullable Combiner combiner) {
        return switch (dtype) {
            case F16, BF16, F32 -> DType.F32;
            case BOOL -> combiner == null ? null : DType.I32;
            case I8, I16, I32, U8, U16 -> DType.I32;
            case U32, I64 -> DType.I64;
            default -> null;
        };
    }

    private static @Nullable OpDef segments(@Nullable Combiner combiner, DType dtype) {
        return switch (combiner) {
            case MULTIPLY -> TfMath.UNSORTED_SEGMENT_PROD;
            case MAXIMUM -> TfMath.UNSORTED_SEGMENT_MAX;
            case MINIMUM -> TfMath.UNSORTED_SEGMENT_MIN;
            case OR -> dtype == DType.BOOL ? TfMath.UNSORTED_SEGMENT_MAX : null;
            case AND -> dtype == DType.BOOL ? TfMath.UNSORTED_SEGMENT_MIN : null;
            case null, default -> null;
        };
    }

    private boolean subtracts() {
        Block body = m.root().body(0);
        Operation last = body.terminator().operand(0).producer(HloMath.SUBTRACT);
        return last != null && last.operands().equals(body.arguments());
    }

    private Value targetsOr(Input dropped) {
        return counts == null ? targets : m.call(TfMath.SELECT_V2, counts, targets, dropped);
    }

    /** Unlike a segment sum, SCATTER_ND leaves the interpreter sure of its result's shape. */
    private Value sum(Value table, Value rows) {
        Value addends = rows;
        if (counts != null) {
            Value column = new Laid(counts, List.of(0)).as(m, Laid.of(rows).labels());
            addends = m.call(TfMath.SELECT_V2, column, rows, Dims.zero(rows.dtype()));
        }
        Value coordinates = m.call(TfArray.RESHAPE, targets, Tensor.ints(-1, 1));
        return m.call(TfArray.SCATTER_ND, coordinates, addends, Dims.vector(m, Dims.sizes(m, table)));
    }

    /** Of a table with the updates below it. */
    private Value reduce(OpDef segments, Value all) {
        Value count = m.call(TfMath.SUB, Dims.size(m, all, 0), Dims.size(m, targets, 0));
        Value ids = Dims.concat(m, 0, List.of(Dims.iota(m, count), targetsOr(Dims.of(-1))));
        Value reduced = m.call(segments, all, ids, count);
        if (all.dtype() != DType.F32 || segments == TfMath.UNSORTED_SEGMENT_PROD) return reduced;

        // The kernels start from a finite number and pass over NaN. An element's grade is 0 if it is the infinity that
        // they should start from, 2 if it is NaN, and else 1.
        float start = segments == TfMath.UNSORTED_SEGMENT_MAX ? Float.NEGATIVE_INFINITY : Float.POSITIVE_INFINITY;
        Value grades = m.call(
                TfMath.ADD_V2,
                Dims.cast(m, m.call(TfMath.NOT_EQUAL, all, Tensor.scalar(DType.F32, start)), DType.I32),
                Dims.cast(m, m.call(TfMath.NOT_EQUAL, all, all), DType.I32));
        Value highest = m.call(TfMath.UNSORTED_SEGMENT_MAX, grades, ids, count);
        Value special = Dims.gather(m, Tensor.ofFloats(Shape.of(3), start, 0, Float.NaN), highest, 0);
        return m.call(TfMath.SELECT_V2, m.call(TfMath.EQUAL, highest, Dims.of(1)), reduced, special);
    }

    private List<Value> atOnce(List<Value> tables, List<Value> updates) {
        List<Value> old =
                tables.stream().map(table -> Dims.gather(m, table, targets, 0)).toList();
        Value kept = targetsOr(Dims.of(-1));
        List<Value> results = new ArrayList<>();
        for (Value rows : apply(m, old, updates)) {
            results.add(ScatterRules.overwrite(m, tables.get(results.size()), kept, rows));
        }
        return results;
    }

    /** The last resort, for a region that no kernel knows: a loop over the updates. */
    private List<Value> oneByOne(List<Value> tables, List<Value> updates) {
        List<Value> initial = Scatters.then(List.of(m.constant(Dims.of(0))), tables);
        List<Type> types = Operation.typesOf(initial);
        Value count = Dims.size(m, targets, 0);
        Block test = m.block(types, TfControl.YIELD, state -> List.of(m.call(TfMath.LESS, state.getFirst(), count)));
        Block body = m.block(types, TfControl.YIELD, state -> step(state, updates));
        List<Value> last = m.op(TfControl.WHILE_REGION, initial)
                .types(types)
                .region(test)
                .region(body)
                .values();
        return last.subList(1, last.size());
    }

    private List<Value> step(List<Value> state, List<Value> updates) {
        Value turn = m.call(TfArray.RESHAPE, state.getFirst(), Tensor.ints(1));
        Value target = Dims.gather(m, targets, turn, 0);
        List<Value> tables = state.subList(1, state.size());
        List<Value> old =
                tables.stream().map(table -> Dims.gather(m, table, target, 0)).toList();
        List<Value> given =
                updates.stream().map(rows -> Dims.gather(m, rows, turn, 0)).toList();
        Value corner = Dims.concat(
                m, 0, List.of(target, Tensor.ints(new long[tables.getFirst().rank() - 1])));
        List<Value> next = new ArrayList<>(List.of(m.call(TfMath.ADD_V2, state.getFirst(), Dims.of(1))));
        for (Value combined : apply(m, old, given)) {
            int i = next.size() - 1;
            Value row = counts == null
                    ? combined
                    : m.call(TfMath.SELECT_V2, Dims.gather(m, counts, turn, 0), combined, old.get(i));
            next.add(m.call(TfControl.DYNAMIC_UPDATE_SLICE, tables.get(i), row, corner));
        }
        return next;
    }
}
