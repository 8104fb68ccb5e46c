package dev.tenon.testkit;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterModifyGraphWithDelegate;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteError;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.tensorflowlite.TfLiteDelegate;
import org.bytedeco.tensorflowlite.TfLiteInterpreter;
import org.bytedeco.tensorflowlite.global.tensorflowlite;

/** The XNNPACK delegate. This build of the interpreter contains it, but neither applies it by default nor wraps it. */
@SuppressWarnings("restricted")
final class Xnnpack implements AutoCloseable {
    private static final SymbolLookup LIBRARY =
            SymbolLookup.libraryLookup(Path.of(Loader.load(tensorflowlite.class)), Arena.global());

    /** As in TensorFlow's own build: signed and unsigned 8-bit ops, and ops that quantize their input. */
    private static final int FLAGS = 0x01 | 0x02 | 0x40;

    /** That build also keeps a delegated graph when its inputs are resized, and so takes ops of unknown sizes. */
    private static final int RESIZING = 0x80;

    private final MemorySegment delegate;
    private boolean applied;

    Xnnpack() {
        try (Arena arena = Arena.ofConfined()) {
            // TfLiteXNNPackDelegateOptions: the number of threads, the flags, and fields that stay zero.
            MemorySegment options = arena.allocateFrom(ValueLayout.JAVA_INT, 0, FLAGS | RESIZING, 0, 0, 0, 0, 0, 0);
            delegate = call("TfLiteXNNPackDelegateCreate", FunctionDescriptor.of(ADDRESS, ADDRESS), options);
        }
    }

    /** Acts as the default delegate does: once, and leaving a graph that it cannot take to the builtin kernels. */
    void applyTo(TfLiteInterpreter interpreter) {
        if (!applied) {
            applied = true;
            Pointer pointer = new Pointer() {
                {
                    address = delegate.address();
                }
            };
            int status = TfLiteInterpreterModifyGraphWithDelegate(interpreter, new TfLiteDelegate(pointer));
            LiteRtErrors.check(status != kTfLiteError, "apply XNNPACK");
        }
    }

    @Override
    public void close() {
        call("TfLiteXNNPackDelegateDelete", FunctionDescriptor.ofVoid(ADDRESS), delegate);
    }

    private static MemorySegment call(String function, FunctionDescriptor type, MemorySegment argument) {
        try {
            return (MemorySegment) Linker.nativeLinker()
                    .downcallHandle(LIBRARY.findOrThrow(function), type)
                    .invoke(argument);
        } catch (Throwable e) {
            throw new IllegalStateException("cannot call " + function, e);
        }
    }
}
