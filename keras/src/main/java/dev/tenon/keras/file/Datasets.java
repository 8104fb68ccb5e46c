package dev.tenon.keras.file;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.config.Variables;
import io.jhdf.api.Dataset;
import java.lang.reflect.Array;
import java.util.Arrays;

/** Turns HDF5 datasets into weights. */
final class Datasets {
    private Datasets() {}

    static void fill(Variables.Slot slot, Dataset dataset) {
        Shape shape =
                Shape.of(Arrays.stream(dataset.getDimensions()).asLongStream().toArray());
        if (!shape.equals(slot.type().shape()))
            throw Refusal.invalid(dataset.getPath() + " is " + shape + ", not " + slot.type());
        Object data = dataset.getDataFlat();
        double[] values = new double[Array.getLength(data)];
        for (int i = 0; i < values.length; i++) values[i] = ((Number) Array.get(data, i)).doubleValue();
        slot.fill(Tensor.ofDoubles(slot.type().dtype(), shape, values));
    }
}
