package dev.tenon.quantize.repair;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Use;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflOp;
import dev.tenon.quantize.calibrate.Statistics;
import dev.tenon.quantize.plan.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * Cross-layer equalization. An activation has one scale for all its channels, so narrow channels are rounded coarsely.
 * The layer that makes a channel can multiply it by any positive factor, if the layers that read it divide by that.
 *
 * <p>This moves error between activations and weights. So each set of activations that share factors tries a few
 * changes, and keeps those that lower the predicted rounding noise of all that they touch.
 */
final class Equalize {
    static final String NAME = "equalize";

    /** How far to go towards what is proposed. */
    private static final double[] STRENGTHS = {1, 0.5, 0.25};

    /** The prediction is rough, so a change must leave no more than this share of the noise. */
    private static final double WORTHWHILE = 0.9;

    /** Approval takes trial runs, so all changes together must promise about 1 dB. */
    private static final double WORTH_APPROVAL = 0.79;

    /** A layer's best factors on one side depend on those on the other. */
    private static final int SWEEPS = 4;

    /** Ops that round nothing anew. */
    private static final List<TflOp> EXACT = List.of(TflArray.RESHAPE, TflArray.PAD, TflNn.MAX_POOL_2D);

    private final List<Track> tracks = new ArrayList<>();
    private final List<Layer> makers = new ArrayList<>();
    private final List<Layer> readers = new ArrayList<>();
    private final Set<Layer> layers = new LinkedHashSet<>();
    private final Set<Gain> gains = new LinkedHashSet<>();

    private Equalize() {}

    /** Changes weights and biases, and the statistics with them, if there is a change to make and it is approved. */
    static boolean run(IrModule module, Settings settings, Statistics statistics, BooleanSupplier approval) {
        ChannelGraph graph = new ChannelGraph(module, settings, statistics);
        List<Equalize> groups = groupsOf(graph);
        Set<Equalize> changed = new HashSet<>();
        double before = noiseOf(groups);
        boolean again = true;
        for (int sweep = 0; again && sweep < SWEEPS; sweep++) {
            again = false;
            for (Equalize group : groups) {
                if (!group.improve(settings.perTensor())) continue;
                again = true;
                changed.add(group);
            }
        }
        if (!(noiseOf(groups) < WORTH_APPROVAL * before) || !approval.getAsBoolean()) return false;
        graph.layers.values().forEach(Layer::apply);
        for (Equalize group : groups)
            if (changed.contains(group))
                for (Track track : group.tracks) statistics.rescale(track.value, track.factors());
        return true;
    }

    private static double noiseOf(List<Equalize> groups) {
        return groups.stream().mapToDouble(Equalize::noise).sum();
    }

    /** The activations that share gains, with the layers round them. */
    private static List<Equalize> groupsOf(ChannelGraph graph) {
        Map<Gain, List<Track>> holders = new HashMap<>();
        for (Track track : graph.tracks.values())
            for (Gain gain : track.gains)
                holders.computeIfAbsent(gain.root(), _ -> new ArrayList<>(2)).add(track);
        List<Equalize> groups = new ArrayList<>();
        Set<Track> placed = new HashSet<>();
        for (Track first : graph.tracks.values()) {
            if (!placed.add(first)) continue;
            Equalize group = new Equalize();
            group.tracks.add(first);
            for (int i = 0; i < group.tracks.size(); i++) {
                Track track = group.tracks.get(i);
                for (Gain gain : track.gains) {
                    if (!group.gains.add(gain.root())) continue;
                    for (Track other : Objects.requireNonNull(holders.get(gain.root())))
                        if (placed.add(other)) group.tracks.add(other);
                }
                Layer maker = graph.layers.get(track.value.producer());
                if (maker != null) group.makers.add(maker);
                for (Use use : track.value.uses()) {
                    Layer reader = graph.layers.get(use.user());
                    if (reader != null) group.readers.add(reader);
                }
            }
            group.layers.addAll(group.makers);
            group.layers.addAll(group.readers);
            if (!group.gains.stream().allMatch(Gain::isFixed)) groups.add(group);
        }
        return groups;
    }

    private boolean improve(boolean perTensor) {
        tracks.forEach(Track::proposeRoom);
        double[] room = proposals(1);
        readers.forEach(Layer::proposeColumns);
        double[] columns = proposals(-1);
        List<double[]> ways = new ArrayList<>(List.of(room, columns));
        if (perTensor) {
            makers.forEach(Layer::proposeRows);
            double[] rows = proposals(1);
            double[] both = new double[rows.length];
            Arrays.setAll(both, i -> rows[i] + columns[i]);
            ways.addAll(List.of(rows, both));
        }
        double[] start = gains.stream().mapToDouble(gain -> gain.factor).toArray();
        double least = WORTHWHILE * noise();
        double[] bestWay = room;
        double bestStrength = 0;
        for (double[] way : ways) {
            for (double strength : STRENGTHS) {
                move(start, way, strength);
                double noise = noise();
                if (!(noise < least)) continue;
                least = noise;
                bestWay = way;
                bestStrength = strength;
            }
        }
        move(start, bestWay, bestStrength);
        return bestStrength > 0;
    }

    /** The logarithms of what was proposed. Only their differences matter, so they are shifted to suit the fixed gains. */
    private double[] proposals(int sign) {
        List<Gain> all = List.copyOf(gains);
        double[] logs =
                all.stream().mapToDouble(gain -> sign * gain.takeProposal()).toArray();
        double shift = IntStream.range(0, logs.length)
                .filter(i -> all.get(i).isFixed() && !Double.isNaN(logs[i]))
                .mapToDouble(i -> logs[i])
                .min()
                .orElse(0);
        return Arrays.stream(logs)
                .map(log -> Double.isNaN(log) ? 0 : log - shift)
                .toArray();
    }

    private void move(double[] start, double[] way, double strength) {
        int i = 0;
        for (Gain gain : gains) {
            gain.set(start[i] * StrictMath.exp(strength * way[i]));
            i++;
        }
    }

    private double noise() {
        double sum = 0;
        for (Track track : tracks) {
            Operation maker = track.value.producer();
            if (maker == null || !EXACT.contains(maker.def())) sum += track.noise();
        }
        for (Layer layer : layers) sum += layer.noise();
        return sum;
    }
}
