package dev.tenon.keras.layer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Policy;
import dev.tenon.keras.config.Refusal;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Layers that scale numbers, or turn them into categories. */
final class FeatureLayers {
    static final List<Layer> LAYERS = List.of(
            scaling("Rescaling", FeatureLayers::rescaling),
            scaling("Normalization", FeatureLayers::normalization),
            Layer.droppingMask("Discretization", FeatureLayers::discretization),
            Layer.droppingMask("CategoryEncoding", FeatureLayers::categoryEncoding)
                    .withoutCasts(),
            Layer.droppingMask("IntegerLookup", FeatureLayers::integerLookup).withoutCasts(),
            Layer.of("Pipeline", FeatureLayers::pipeline).withoutCasts());

    /** The least standard deviation, {@code keras.backend.epsilon()}. */
    static final double EPSILON = 1e-7;

    private FeatureLayers() {}

    private static Layer scaling(String kind, BiFunction<Call, Value, Value> body) {
        return Layer.of(kind, call -> {
            Value y = body.apply(
                    call, call.graph().cast(call.input(), call.policy().compute()));
            return new Nest.Masked(y, call.version().isKeras3() ? call.mask() : null);
        });
    }

    private static Nest pipeline(Call call) {
        call.options().ignore("layers");
        Nest x = call.argument(0, "inputs");
        int index = 0;
        for (LayerSpec step : Models.layers(call.spec()))
            x = call.invoke(step, call.variables().item("layers", index++, step), Arguments.of(x));
        return x;
    }

    private static Value rescaling(Call call, Value x) {
        Graph g = call.graph();
        Tensor scale = Literals.tensor(call.option("scale"), x.dtype());
        // Keras 3 goes by a global setting, which the file does not record.
        boolean channelsFirst = scale.rank() == 1
                && x.rank() == 4
                && scale.size() > 1
                && x.shape().dim(1) == scale.size()
                && x.shape().dim(3) != scale.size();
        Value y = g.mul(x, channelsFirst && call.version().isKeras3() ? scale.reshape(scale.size(), 1, 1) : scale);
        Json offset = call.option("offset");
        return offset.isNull() ? y : g.add(y, Literals.tensor(offset, x.dtype()));
    }

    private static Value normalization(Call call, Value x) {
        Graph g = call.graph();
        Json option = call.option("axis");
        long[] axes = option.isNull() ? new long[0] : option.integers();
        int[] kept = Arrays.stream(axes).mapToInt(x.shape()::axis).sorted().toArray();
        long[] dims = Arrays.stream(kept).mapToLong(x.shape()::dim).toArray();
        Value mean = statistic(call, "mean", dims), variance = statistic(call, "variance", dims);
        if (call.option("mean").isNull()) call.variable(call.variables(), "count", false, DType.I64);
        Value deviation = g.call(TfMath.MAXIMUM, g.call(TfMath.SQRT, variance), Graph.scalar(EPSILON, x));
        mean = spread(g, mean, kept, x.rank());
        deviation = spread(g, deviation, kept, x.rank());
        if (call.option("invert").bool(false)) return g.add(g.mul(x, deviation), mean);
        return g.div(g.sub(x, mean), deviation);
    }

    /** It is in the configuration if the user gave it, and a weight if it was learnt. */
    private static Value statistic(Call call, String name, long[] dims) {
        Graph g = call.graph();
        Policy policy = call.policy();
        Json given = call.option(name);
        if (!given.isNull()) return g.constant(Literals.tensor(given, policy.compute()));
        return g.cast(call.variable(call.variables(), name, false, policy.variables(), dims), policy.compute());
    }

    /** Puts a statistic's axes at the last of the kept ones. */
    private static Value spread(Graph g, Value statistic, int[] kept, int rank) {
        long[] given = statistic.shape().dims();
        while (given.length > kept.length && given[0] == 1) given = Arrays.copyOfRange(given, 1, given.length);
        if (given.length > kept.length) throw Refusal.invalid("its statistics have more axes than it keeps");
        if (given.length == 0) return g.reshape(statistic);
        int skipped = kept.length - given.length, first = kept[skipped];
        long[] dims = new long[rank - first];
        Arrays.fill(dims, 1);
        for (int i = 0; i < given.length; i++) dims[kept[skipped + i] - first] = given[i];
        return g.reshape(statistic, dims);
    }

    private static Value discretization(Call call) {
        Graph g = call.graph();
        call.options().ignore("num_bins", "epsilon");
        Json given = call.option("bin_boundaries");
        if (given.isNull()) throw Refusal.unsupported("its boundaries were learnt, and are not in its configuration");
        List<Float> boundaries = Arrays.stream(Literals.tensor(given, DType.F32).doubles())
                .mapToObj(boundary -> (float) boundary)
                .toList();
        Value x = call.input();
        if (x.dtype().bytes() < 4) x = g.cast(x, DType.F32);
        Value bins = g.op(TfArray.BUCKETIZE, x)
                .set(ArrayAttrs.BOUNDARIES, boundaries)
                .value();
        DType dtype = call.policy().compute();
        String mode = call.option("output_mode").string("int");
        if (mode.equals("int") && !dtype.isInteger()) dtype = call.version().isKeras3() ? DType.I32 : DType.I64;
        return encode(call, bins, mode, boundaries.size() + 1, dtype);
    }

    private static Value categoryEncoding(Call call) {
        if (!call.argument(1, "count_weights").isNone()) throw Refusal.unsupported("it is given count_weights");
        Json tokens = call.option("num_tokens");
        if (tokens.isNull())
            throw Refusal.unsupported("its number of tokens was learnt, and is not in its configuration");
        Policy policy = Policy.of(call.option("dtype"));
        DType dtype = call.version().isKeras3() ? policy.variables() : policy.compute();
        String mode = call.option("output_mode").string("multi_hot");
        Value x = call.input();
        // Until Keras 3.4, this layer alone kept a last axis of size 1.
        if (mode.equals("one_hot")
                && call.version().isKeras3()
                && !call.version().isAtLeast(3, 4)) x = call.graph().expand(x, -1);
        return encode(call, x, mode, tokens.integer(), dtype);
    }

    private static Value integerLookup(Call call) {
        Graph g = call.graph();
        call.options().ignore("dtype", "vocabulary_dtype", "vocabulary_size", "has_input_vocabulary", "max_tokens");
        Json given = call.option("vocabulary"), maskToken = call.option("mask_token");
        if (given.isNull()) {
            throw Refusal.unsupported(
                    "its vocabulary is not in the file; only a .keras archive has it, among its assets",
                    "save the model that has the vocabulary as .keras, and convert the whole archive");
        }
        if (given.isString()) {
            throw Refusal.unsupported(
                    "the model has only the path of its vocabulary, " + given + ", which Tenon does not open",
                    "give the layer its vocabulary as a list, and save the model again");
        }
        if (call.option("invert").bool(false)) throw call.option("invert").unsupported();
        if (!call.option("oov_method").string("floormod").equals("floormod"))
            throw call.option("oov_method").unsupported();
        String mode = call.option("output_mode").string("int");
        long unknowns = call.option("num_oov_indices").integer(1);
        int firstUnknown = !maskToken.isNull() && mode.equals("int") ? 1 : 0;
        long firstToken = firstUnknown + unknowns;

        // A vocabulary may start with the special tokens, or leave them out.
        long[] all = Literals.tensor(given, DType.I64).longs();
        long unknownToken = call.option("oov_token").integer(-1);
        boolean listsSpecial = all.length >= firstToken
                && IntStream.range(0, (int) firstToken)
                        .allMatch(i -> all[i] == (i < firstUnknown ? maskToken.integer() : unknownToken));
        long[] tokens = listsSpecial ? Arrays.copyOfRange(all, (int) firstToken, all.length) : all;
        if (tokens.length == 0)
            throw Refusal.unsupported(
                    "its vocabulary is empty", "call adapt() or set_vocabulary(), and save the model again");

        Value x = g.cast(call.input(), DType.I64);
        Value hits = g.call(TfMath.EQUAL, g.expand(x, -1), Tensor.ofLongs(DType.I64, Shape.of(tokens.length), tokens));
        Tensor places = Tensor.ints(
                LongStream.range(firstToken, firstToken + tokens.length).toArray());
        Input missing = Graph.index(unknowns == 0 ? -1 : firstUnknown);
        if (unknowns > 1) {
            Value bucket =
                    g.cast(g.call(TfMath.FLOOR_MOD, x, Tensor.ofLongs(DType.I64, Shape.SCALAR, unknowns)), DType.I32);
            missing = g.expand(g.add(bucket, firstUnknown), -1);
        }
        Value index = g.reduce(TfMath.MAX, g.where(hits, places, missing), false, -1);
        if (!maskToken.isNull()) {
            Value masked = g.call(TfMath.EQUAL, x, Tensor.ofLongs(DType.I64, Shape.SCALAR, maskToken.integer()));
            index = g.where(masked, Graph.index(firstUnknown - 1), index);
        }
        boolean pads = call.option("pad_to_max_tokens").bool(false);
        long depth = pads ? call.option("max_tokens").integer() : firstToken + tokens.length;
        return encode(
                call, index, mode, depth, mode.equals("int") || call.version().isKeras3() ? DType.I64 : DType.F32);
    }

    /** Category numbers in one of Keras's output modes. A negative one is in no category. */
    private static Value encode(Call call, Value x, String mode, long depth, DType dtype) {
        Graph g = call.graph();
        if (call.option("sparse").bool(false)) throw call.option("sparse").unsupported();
        if (mode.equals("int")) return g.cast(x, dtype);
        Value indices = g.cast(x, DType.I32);
        boolean single = mode.equals("one_hot") && x.rank() > 1 && x.shape().dim(x.rank() - 1) == 1;
        if (single) indices = g.squeeze(indices, x.rank() - 1);
        Value marks = g.call(
                TfArray.ONE_HOT, indices, Graph.index(depth), Tensor.scalar(DType.F32, 1), Tensor.scalar(DType.F32, 0));
        int axis = x.rank() > 1 ? 1 : 0;
        Value y = switch (mode) {
            case "one_hot" -> marks;
            case "multi_hot", "binary" -> g.reduce(TfMath.MAX, marks, false, axis);
            case "count" -> g.reduce(TfMath.SUM, marks, false, axis);
            default -> throw call.option("output_mode").unsupported();
        };
        return g.cast(y, dtype);
    }
}
