package dev.tenon.quantize.explain;

import dev.tenon.ir.DType;
import dev.tenon.ir.Func;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.quantize.calibrate.Sample;
import dev.tenon.runtime.Program;
import dev.tenon.runtime.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Between real numbers and the activations that stand for them, which have one scale. */
final class Reals {
    private Reals() {}

    static float[] of(Tensor tensor) {
        float[] values = tensor.floats();
        if (!(tensor.type().element() instanceof QuantizedType type)) return values;
        float scale = type.scales().getFirst().floatValue();
        float zero = type.zeroPoints().getFirst().floatValue();
        for (int i = 0; i < values.length; i++) values[i] = (values[i] - zero) * scale;
        return values;
    }

    /** Runs a float model's sample, as an app would that rounds it for the inputs that are integers. */
    static List<Tensor> run(Program program, Session session, Sample sample) {
        Func function = Objects.requireNonNull(program.entries().get(sample.signature()));
        List<Tensor> inputs = new ArrayList<>();
        for (Value argument : function.arguments()) {
            Tensor given = sample.inputs().get(argument.index());
            inputs.add(
                    argument.element() instanceof QuantizedType type && given.dtype() == DType.F32
                            ? stored(given, type)
                            : given);
        }
        return session.run(sample.signature(), inputs);
    }

    private static Tensor stored(Tensor reals, QuantizedType type) {
        double scale = type.scales().getFirst();
        long zero = type.zeroPoints().getFirst();
        float[] values = reals.floats();
        long[] steps = new long[values.length];
        for (int i = 0; i < steps.length; i++)
            steps[i] = Math.clamp(Math.round(values[i] / scale) + zero, type.min(), type.max());
        return Tensor.ofLongs(type.storage(), reals.shape(), steps)
                .reinterpret(reals.type().with(type));
    }
}
