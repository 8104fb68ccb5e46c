package dev.tenon.report;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/**
 * What a report needs of {@code dev.tenon}, where anything public would be public to users too. That package's types
 * are parameters, so that this one does not depend on it.
 *
 * @param <M> a model
 * @param <C> a converted model
 */
public interface Host<M, C> {
    @SuppressWarnings("unchecked")
    static <M, C> Host<M, C> get() {
        try {
            var constructor = Class.forName("dev.tenon.ReportHost").getDeclaredConstructor();
            constructor.setAccessible(true);
            return (Host<M, C>) constructor.newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("the class ReportHost is missing", e);
        }
    }

    /** The ops as they are stored, for a .tflite file or StableHLO. */
    Structure asRead(M model);

    /** Runs a conversion so that {@link #asConverted} can tell what each op was made from. */
    C watch(Supplier<C> conversion);

    Structure asConverted(C converted);

    /** Refuses a file that cannot be written, or that belongs to the sources. */
    void check(Path file, List<Path> sources);

    /** Replaces the file all at once or not at all. */
    void write(Path file, List<Path> sources, byte[] content);
}
