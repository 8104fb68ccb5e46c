package dev.tenon.quantize.accuracy;

import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Independent pieces of work, on all cores. */
final class Parallel {
    /** The elements of a simple loop that are worth handing to another thread. */
    static final int ELEMENTS = 50_000;

    private Parallel() {}

    /** Does 0 to {@code count - 1}, in batches that are each worth a thread's while. */
    static void each(int count, int batch, IntConsumer work) {
        if (count <= batch) {
            for (int i = 0; i < count; i++) work.accept(i);
            return;
        }
        IntStream.range(0, Math.ceilDiv(count, batch)).parallel().forEach(part -> {
            for (int i = part * batch; i < Math.min(count, (part + 1) * batch); i++) work.accept(i);
        });
    }
}
