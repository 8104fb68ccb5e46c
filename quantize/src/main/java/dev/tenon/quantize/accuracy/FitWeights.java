package dev.tenon.quantize.accuracy;

import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Value;
import dev.tenon.ir.convention.Signature;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.support.Progress;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.quantize.calibrate.Sample;
import dev.tenon.quantize.calibrate.Trials;
import dev.tenon.quantize.plan.Range;
import dev.tenon.quantize.plan.Ranges;
import dev.tenon.quantize.plan.Settings;
import dev.tenon.runtime.kernel.Register;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Chooses each layer's integer weights and its bias so that, on the inputs that the quantized layers before it give, its
 * result is closest to the float model's. The module stays float: chosen weights become a dequantized constant.
 */
public record FitWeights(Settings settings, Ranges ranges, Iterable<Sample> samples) implements Pass {
    /** Fewer held-out places than this cannot tell a gain from luck. */
    private static final int MIN_HELD_OUT = 4;

    @Override
    public String name() {
        return "fit-weights";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        Set<Technique> allowed = EnumSet.allOf(Technique.class);
        allowed.removeIf(technique -> context.isDisabled(technique.ruleName()));
        if (allowed.isEmpty() || !samples.iterator().hasNext()) return;
        Destination destination = new Destination(module, settings, ranges, context);
        for (Func function : module.entryPoints()) fit(module, function, destination, allowed, context);
    }

    private void fit(
            IrModule module, Func function, Destination destination, Set<Technique> allowed, PassContext context) {
        String key = Signature.of(function).key();
        Iterator<Sample> own = StreamSupport.stream(samples.spliterator(), false)
                .filter(sample -> sample.signature().equals(key))
                .iterator();
        if (!own.hasNext()) return;
        Map<Operation, Layer> layers = new HashMap<>();
        for (Operation op : function.body().ops()) {
            Layer layer = Layer.of(op, destination);
            if (layer != null) layers.put(op, layer);
        }
        if (layers.isEmpty()) return;
        Sample first = own.next();
        Budget budget = new Budget(
                module,
                function,
                layers.values(),
                first,
                layers.values().stream().anyMatch(Layer::isCoarse));
        if (budget.samples < 2) return;
        List<Sample> chosen = choose(first, own, budget.samples);
        if (chosen.size() < 2) return;

        int total = layers.size();
        Lockstep lockstep = new Lockstep(module, function, chosen);
        for (Value argument : function.arguments()) round(lockstep, argument, destination);
        for (Operation op : function.body().ops()) {
            if (op.resultCount() > 0 && Lockstep.isFixed(op.result(0))) continue;
            lockstep.exact.run(op);
            Layer layer = layers.remove(op);
            Progress.at("layer", total - layers.size(), total);
            Candidate best = layer == null ? null : best(layer, lockstep, budget, limitsOf(op, destination), allowed);
            if (layer != null && best != null) {
                for (Technique technique : best.techniques) context.fired(technique.ruleName());
                layer.become(best, () -> lockstep.follow(op));
            } else {
                lockstep.follow(op);
            }
            if (layers.isEmpty()) break;
            for (Value result : op.results()) round(lockstep, result, destination);
            lockstep.leave(op);
        }
    }

    /** A seeded draw from all the samples, which may well be sorted by class. */
    private static List<Sample> choose(Sample first, Iterator<Sample> rest, int wanted) {
        List<Sample> chosen = new ArrayList<>(List.of(first));
        SplittableRandom random = new SplittableRandom(0);
        for (long seen = 2; rest.hasNext(); seen++) {
            Sample sample = rest.next();
            long slot = random.nextLong(seen);
            if (chosen.size() < wanted) chosen.add(sample);
            else if (slot < wanted) chosen.set((int) slot, sample);
        }
        return chosen;
    }

    private static void round(Lockstep lockstep, Value value, Destination destination) {
        QuantizedType type =
                Trials.isActivation(value) && value.producer(Tfl.STATE) == null ? destination.typeOf(value) : null;
        if (type != null) lockstep.noisy.round(value, type);
    }

    private static @Nullable Candidate best(
            Layer layer, Lockstep lockstep, Budget budget, Range limits, Set<Technique> allowed) {
        List<Register> inputs = lockstep.noisy.get(layer.input());
        int groups = layer.groups(inputs.getFirst().shape());
        Places places = new Places(layer, inputs, lockstep.exact.get(layer.op.result()), budget.places(layer, groups));
        if (places.count - places.fitting < MIN_HELD_OUT || places.fitting == 0) return null;
        return new Fit(layer, places, limits, allowed).best(groups);
    }

    private static Range limitsOf(Operation op, Destination destination) {
        Activation activation = op.get(Activation.ACTIVATION);
        QuantizedType type = destination.typeOf(op.result());
        if (type == null) return new Range(activation.low(), activation.high());
        double scale = type.scales().getFirst();
        long zero = type.zeroPoints().getFirst();
        return new Range(
                Math.max(activation.low(), (type.min() - zero) * scale),
                Math.min(activation.high(), (type.max() - zero) * scale));
    }
}
