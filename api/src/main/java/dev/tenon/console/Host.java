package dev.tenon.console;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.report.Structure;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/**
 * What the command needs of {@code dev.tenon}, where anything public would be public to users too. That package's types
 * are parameters, so that this one does not depend on it.
 *
 * @param <M> a model
 * @param <O> the options of a conversion
 * @param <C> a converted model
 */
public interface Host<M, O, C> {
    /** Writes what a file is to hold. */
    interface Content {
        void writeTo(OutputStream stream) throws IOException;
    }

    @SuppressWarnings("unchecked")
    static <M, O, C> Host<M, O, C> get() {
        try {
            var constructor = Class.forName("dev.tenon.CommandHost").getDeclaredConstructor();
            constructor.setAccessible(true);
            return (Host<M, O, C>) constructor.newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("the class CommandHost is missing", e);
        }
    }

    boolean isMlir(Path file);

    /** The module before any rewrite, with the devices and internal attributes that a conversion has no use for. */
    IrModule importedWhole(M model, O selection, PassContext context);

    /** The failure as the public API would throw it. */
    RuntimeException wrap(RuntimeException failure);

    /** The ops as they are stored, for a .tflite file or StableHLO. */
    Structure asRead(M model);

    /** Runs a conversion so that {@link #asConverted} can tell what each op was made from. */
    C watch(Supplier<C> conversion);

    Structure asConverted(C converted);

    /** What a shutdown hook does otherwise, for a process that will halt. */
    void deleteTemporaryFiles();

    /** Refuses a file that cannot be written, or that belongs to the sources. */
    void check(Path file, List<Path> sources);

    /** Replaces the file all at once or not at all. */
    void write(Path file, List<Path> sources, Content content);
}
