package dev.tenon.keras.layer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.Policy;
import dev.tenon.keras.config.Refusal;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** Dense layers, embeddings, and masking. Their files hold any LoRA update already added to the weights. */
final class CoreLayers {
    static final List<Layer> LAYERS = List.of(
            Layer.keepingMask("Dense", CoreLayers::dense),
            Layer.droppingMask("EinsumDense", CoreLayers::einsumDense),
            Layer.of("Embedding", CoreLayers::embedding).withoutCasts(),
            Layer.of("Masking", CoreLayers::masking),
            Layer.of("Identity", CoreLayers::identity));

    private static final Pattern EQUATION =
            Pattern.compile("(\\.{3})?([a-zA-Z]+)(?:\\.{3})?,([a-zA-Z]+)->(?:\\.{3})?([a-zA-Z]+)(?:\\.{3})?");

    private CoreLayers() {}

    private static Value dense(Call call) {
        Graph g = call.graph();
        call.options().ignore("lora_rank", "lora_alpha", "input_dim");
        Value x = g.cast(call.input(), call.policy().compute());
        long units = call.option("units").integer();
        Value y = g.matmul(x, call.weight("kernel", x.shape().dim(x.shape().axis(-1)), units));
        if (call.option("use_bias").bool(true)) y = g.add(y, call.weight("bias", units));
        return Activations.apply(call, call.option("activation"), y);
    }

    private static Value einsumDense(Call call) {
        Graph g = call.graph();
        call.options().ignore("lora_rank", "lora_alpha");
        Value x = g.cast(call.input(), call.policy().compute());
        String equation = call.option("equation").string();
        Matcher parts = EQUATION.matcher(equation);
        if (!parts.matches()) throw call.option("equation").unsupported();
        String input = parts.group(2), kernel = parts.group(3), output = parts.group(4);
        int elided = x.rank() - input.length(), leading = parts.group(1) == null ? 0 : elided;
        if (elided < 0) throw Refusal.invalid("its equation has more axes than its input");

        // The option leaves out the batch and the elided axes.
        Json declared = call.option("output_shape");
        Shape given = declared.isList() ? declared.shape() : Shape.of(declared.integer());
        int unlisted = leading > 0 ? 0 : 1;
        Map<Integer, Long> sizes = new HashMap<>();
        for (int i = 0; i < given.rank() && i + unlisted < output.length(); i++)
            sizes.put((int) output.charAt(i + unlisted), given.dim(i));
        for (int i = 0; i < input.length(); i++) {
            long size = x.shape().dim(leading + i);
            if (size != Shape.UNKNOWN) sizes.put((int) input.charAt(i), size);
        }
        IntToLongFunction sizeOf = label -> sizes.getOrDefault(label, Shape.UNKNOWN);

        Value weights = call.weight("kernel", kernel.chars().mapToLong(sizeOf).toArray());
        Value y = g.op(TfNn.EINSUM, x, weights).set(TfNn.EQUATION, equation).value();
        String biased = call.option("bias_axes").string("");
        if (!biased.isEmpty()) {
            LongStream dims = output.chars()
                    .dropWhile(label -> biased.indexOf(label) < 0)
                    .mapToLong(label -> biased.indexOf(label) < 0 ? 1 : sizeOf.applyAsLong(label));
            LongStream trailing = LongStream.generate(() -> 1).limit(elided - leading);
            y = g.add(y, call.weight("bias", LongStream.concat(dims, trailing).toArray()));
        }
        return Activations.apply(call, call.option("activation"), y);
    }

    private static Nest embedding(Call call) {
        Graph g = call.graph();
        call.options().ignore("lora_rank", "lora_alpha", "input_length");
        Policy policy = Policy.of(call.option("dtype"));
        if (!policy.compute().isFloat()) policy = Policy.FLOAT32; // early Keras 2 gives the type of the indices
        long rows = call.option("input_dim").integer(),
                width = call.option("output_dim").integer();
        Value table = call.variable(call.variables(), "embeddings", true, policy.variables(), rows, width);
        Value x = call.input(), indices = x.dtype() == DType.I64 ? x : g.cast(x, DType.I32);
        Value y = g.cast(g.call(TfArray.GATHER_V2, table, indices, Graph.index(0)), policy.compute());
        boolean masks = call.option("mask_zero").bool(false);
        return new Nest.Masked(y, masks ? g.call(TfMath.NOT_EQUAL, x, Graph.scalar(0, x)) : null);
    }

    private static Nest masking(Call call) {
        Graph g = call.graph();
        Value x = call.input();
        Json option = call.option("mask_value");
        Tensor marker = option.isNull() || option.isBoolean()
                ? Graph.scalar(Literals.number(option, 0), x)
                : Literals.tensor(option, x.dtype());
        Value kept = g.reduce(TfMath.ANY, g.call(TfMath.NOT_EQUAL, x, marker), true, -1);
        Value y = marker.isAll(0) ? x : g.where(kept, x, Graph.scalar(0, x));
        return new Nest.Masked(y, g.squeeze(kept, x.rank() - 1));
    }

    private static Nest identity(Call call) {
        Nest inputs = call.argument(0, "inputs");
        return call.version().isKeras3() ? inputs : inputs.map(x -> new Nest.Masked(x.value()));
    }
}
