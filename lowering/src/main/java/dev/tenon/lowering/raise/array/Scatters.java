package dev.tenon.lowering.raise.array;

import static dev.tenon.stablehlo.attr.HloAttrs.SCATTER_AXES;

import dev.tenon.ir.Input;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.array.Dims;
import dev.tenon.stablehlo.array.Windowing;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Raises every scatter: as one block that is replaced, or else as one into the rows of a table. */
final class Scatters {
    static final List<Rule> RULES = List.of(
            Rule.of("raise-scatter-of-one-window", HloArray.SCATTER, m -> new Scatters(m).oneWindow()),
            Rule.of("raise-scatter", HloArray.SCATTER, m -> new Scatters(m).inRows()));

    private final Match m;
    private final Windowing axes;
    private final Value x;
    private final List<Value> inputs = new ArrayList<>();
    private final List<Value> updates = new ArrayList<>();
    private final List<Input> sizes;
    private final Addresses addresses;

    private Scatters(Match m) {
        this.m = m;
        int count = m.root().resultCount();
        for (int i = 0; i < count; i++) {
            inputs.add(widen(m.operand(i), m.root().result(i)));
            updates.add(widen(m.operand(count + 1 + i), m.root().result(i)));
        }
        axes = Windowing.of(m.get(SCATTER_AXES));
        x = inputs.getFirst();
        sizes = new ArrayList<>(Collections.nCopies(Dims.rank(x), Dims.of(1)));
        for (int i = 0; i < axes.window().size(); i++) {
            sizes.set(
                    axes.windowAxes().get(i),
                    Dims.size(m, updates.getFirst(), axes.window().get(i)));
        }
        addresses = new Addresses(m, x, m.operand(count), axes, sizes);
    }

    private Value widen(Value operand, Value result) {
        if (operand.element().equals(result.element())) return operand;
        return m.op(HloMath.CONVERT, operand).element(result.element()).value();
    }

    /** As in {@code x.at[1:3].set(y)}. */
    private Outcome oneWindow() {
        if (updates.getFirst().shape().size() == 0) return m.replaceWith(inputs);
        if (!addresses.isOnePoint()) return m.decline("");
        List<Integer> all = Laid.of(x).labels();
        List<Value> starts = all.stream()
                .map(axis -> Dims.reshape(m, addresses.start(axis), List.of()))
                .toList();
        List<Value> old = new ArrayList<>();
        List<Value> given = new ArrayList<>();
        for (int i = 0; i < inputs.size(); i++) {
            old.add(window(inputs.get(i), starts));
            given.add(new Laid(updates.get(i), addresses.windowsLabels()).as(m, all));
        }
        Value inside = addresses.isInside();
        List<Value> results = new ArrayList<>();
        for (Value combined : RowUpdates.apply(m, old, given)) {
            int i = results.size();
            Value block = inside == null
                    ? combined
                    : m.call(TfMath.SELECT_V2, Dims.reshape(m, inside, List.of()), combined, old.get(i));
            results.add(m.op(HloArray.DYNAMIC_UPDATE_SLICE, then(List.of(inputs.get(i), block), starts))
                    .value());
        }
        return m.replaceWith(results);
    }

    private Value window(Value input, List<Value> starts) {
        long[] known = sizes.stream().mapToLong(Extents::known).toArray();
        if (!Shape.of(known).isStatic())
            return m.call(TfArray.SLICE, input, Dims.vector(m, starts), Dims.vector(m, sizes));
        return m.op(HloArray.DYNAMIC_SLICE, then(List.of(input), starts))
                .set(HloAttrs.SLICE_SIZES, known)
                .value();
    }

    private Outcome inRows() {
        List<Integer> merged = new ArrayList<>();
        List<Integer> rest = new ArrayList<>();
        for (int axis = 0; axis < x.rank(); axis++) {
            boolean whole = axes.windowAxes().contains(axis) && Extents.isWhole(sizes.get(axis), x, axis);
            (whole ? rest : merged).add(axis);
        }
        List<Integer> order = then(merged, rest);
        List<Integer> leading = then(addresses.pointLabels(), addresses.thick(merged));
        List<Value> tables = new ArrayList<>();
        List<Value> rows = new ArrayList<>();
        for (int i = 0; i < inputs.size(); i++) {
            tables.add(Dims.merge(m, Laid.transpose(m, inputs.get(i), order), 0, merged.size()));
            Value arranged = new Laid(updates.get(i), addresses.windowsLabels()).as(m, then(leading, rest));
            rows.add(Dims.merge(m, arranged, 0, leading.size()));
        }
        Value targets = addresses.rows(merged);
        Value inside = addresses.isInside();
        if (inside != null && inside.rank() < targets.rank()) {
            Value column = m.call(TfArray.EXPAND_DIMS, inside, Dims.of(-1));
            inside = m.call(TfArray.BROADCAST_TO, column, Dims.vector(m, Dims.sizes(m, targets)));
        }
        RowUpdates scatter =
                new RowUpdates(m, Dims.flatten(m, targets), inside == null ? null : Dims.flatten(m, inside));
        List<Input> split =
                order.stream().<Input>map(axis -> Dims.size(m, x, axis)).toList();
        return m.replaceWith(scatter.into(tables, rows).stream()
                .map(table -> new Laid(Dims.reshape(m, table, split), order)
                        .as(m, Laid.of(x).labels()))
                .toList());
    }

    static <T> List<T> then(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
