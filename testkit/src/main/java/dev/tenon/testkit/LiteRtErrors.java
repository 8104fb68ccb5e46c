package dev.tenon.testkit;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.tensorflowlite.Reporter_Pointer_BytePointer_Pointer;

/** Collects what the interpreter would print. JavaCPP has few slots for callbacks, so there is one for all threads. */
@SuppressWarnings("restricted")
final class LiteRtErrors extends Reporter_Pointer_BytePointer_Pointer {
    static final LiteRtErrors REPORTER = new LiteRtErrors().retainReference();

    private static final ThreadLocal<List<String>> MESSAGES = ThreadLocal.withInitial(ArrayList::new);
    private static final MethodHandle VSNPRINTF = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("vsnprintf"),
                    FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, ADDRESS));

    private LiteRtErrors() {}

    /** Throws with the messages reported since the last check, unless the step succeeded. */
    static void check(boolean succeeded, String step) {
        String messages = String.join("\n", MESSAGES.get());
        MESSAGES.remove();
        if (!succeeded) {
            throw new IllegalStateException("the interpreter could not " + step + ": " + messages);
        }
    }

    @Override
    public void call(Pointer unused, BytePointer format, Pointer arguments) {
        // JavaCPP gives the address of the va_list, which is itself a pointer everywhere but on Arm Linux.
        MemorySegment list = MemorySegment.ofAddress(arguments.address());
        if (!Loader.getPlatform().equals("linux-arm64")) {
            list = list.reinterpret(ADDRESS.byteSize()).get(ADDRESS, 0);
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(4096);
            VSNPRINTF.invoke(text, text.byteSize(), MemorySegment.ofAddress(format.address()), list);
            MESSAGES.get().add(text.getString(0).strip());
        } catch (Throwable e) { // nothing may unwind through the interpreter
            MESSAGES.get().add(format.getString());
        }
    }
}
