package dev.tenon.quantize.integer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.quantize.plan.Range;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Decides which activations share a type. A tied op takes its operands in the type of its results. An operand is
 * produced in that type too, unless that would cost more precision than requantizing it does.
 */
final class Ties {
    /** A tie coarsens a value for all its readers, and requantizing rounds it twice for one. They break even here. */
    private static final double MOST_GROWTH = Math.sqrt(2);

    private final Placement placement;
    private final Map<DType, Map<Value, Tie>> ties = new EnumMap<>(DType.class);

    /** A value that an op takes in the type of another. */
    private record Feed(Value source, Value target, DType storage) {}

    Ties(Placement placement) {
        this.placement = placement;
        List<Feed> joins = new ArrayList<>();
        placement.storages().forEach((op, storage) -> {
            Scheme scheme = Schemes.get(op);
            QuantizedType fixed = scheme.fixed(op, storage);
            if (fixed != null) of(op.result(), storage).fixed = fixed;
            if (scheme.floor() != Floor.NONE) of(op.result(), storage).hasFloor = true;
            if (scheme.kind().ties()) tie(op, storage, joins);
        });
        placement.carriers().storages().forEach((carrier, storage) -> tie(carrier, storage, joins));
        // Backwards, so that an operand is weighed against all that its user is tied to.
        for (Feed feed : joins.reversed()) if (isHarmless(feed)) join(feed);
        placement.storages().forEach((op, storage) -> {
            if (op.is(TflMath.FAKE_QUANT) && Constant.of(op.operand(0)) == null) anticipate(op, storage);
        });
    }

    /** Has an operand produced on the levels that it is going to be rounded to. */
    private void anticipate(Operation fakeQuant, DType storage) {
        Tie source = of(fakeQuant.operand(0), storage);
        QuantizedType levels = TrainedLevels.of(fakeQuant).type(storage);
        if (source.exits == 1 && Types.holds(levels, source.range)) source.trained = levels;
    }

    private void tie(Carrier carrier, DType storage, List<Feed> joins) {
        Value target = carrier.reads().getFirst();
        for (Value read : carrier.reads()) of(target, storage).join(of(read, storage));
        for (Use write : carrier.writes()) {
            // No sample reads what the last one wrote to a variable.
            cover(target, write.value(), storage);
            if (Constant.of(write.value()) == null) joins.add(new Feed(write.value(), target, storage));
        }
    }

    private void cover(Value target, Value source, DType storage) {
        Tie tie = of(target, storage);
        tie.constants = tie.constants.union(Objects.requireNonNull(placement.rangeOf(source, storage)));
        tie.range = tie.range.union(tie.constants);
    }

    /** The set of a computed value, where it is stored in this way. */
    Tie of(Value value, DType storage) {
        return ties.computeIfAbsent(storage, _ -> new HashMap<>())
                .computeIfAbsent(value, _ -> alone(value, storage))
                .root();
    }

    private Tie alone(Value value, DType storage) {
        Tie tie = new Tie(storage, Objects.requireNonNullElse(placement.rangeOf(value, storage), new Range(0, 0)));
        tie.values.add(value);
        for (Use use : value.uses()) if (!Islands.measures(use.user())) tie.exits++;
        return tie;
    }

    private void tie(Operation op, DType storage, List<Feed> joins) {
        Value target = op.result();
        for (Value result : op.results())
            if (Types.isFloat(result)) of(target, storage).join(of(result, storage));
        List<Feed> feeds = new ArrayList<>();
        for (int position : Schemes.get(op).activations(op)) {
            Value operand = op.operand(position);
            if (Constant.of(operand) == null) {
                feeds.add(new Feed(operand, target, storage));
            } else if (!op.is(TflMath.MAXIMUM) && !op.is(TflMath.MINIMUM)) { // a bound out of reach may be clipped
                cover(target, operand, storage);
            }
        }
        boolean passesOn = Schemes.get(op).activations(op).size() == 1 && feeds.size() == 1;
        if (passesOn) join(feeds.getFirst());
        else joins.addAll(feeds);
    }

    private boolean isHarmless(Feed feed) {
        Tie source = of(feed.source, feed.storage);
        Tie target = of(feed.target, feed.storage);
        double step = source.stepWith(target);
        if (Double.isInfinite(step)) return false;
        // A fixed step is all the precision that there is to pass on, if the operands agree on it.
        boolean suitsTarget = source.fixed != null || step <= MOST_GROWTH * target.step();
        return suitsTarget && (source.exits == 1 || step <= MOST_GROWTH * source.step());
    }

    private void join(Feed feed) {
        Tie source = of(feed.source, feed.storage);
        source.exits--;
        source.join(of(feed.target, feed.storage));
    }
}
