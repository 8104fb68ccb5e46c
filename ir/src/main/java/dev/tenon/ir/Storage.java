package dev.tenon.ir;

import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where the elements of a {@link Tensor} are. */
sealed interface Storage {
    MemorySegment bytes(long byteSize);

    /** Zeros on the heap, in words so that there may be more than 2 GiB of them. */
    static MemorySegment allocate(long byteSize) {
        long[] words = new long[Tensor.lengthOf(Shape.of(Math.ceilDiv(byteSize, Long.BYTES)))];
        return MemorySegment.ofArray(words).asSlice(0, byteSize);
    }

    record Dense(MemorySegment data) implements Storage {
        @Override
        public MemorySegment bytes(long byteSize) {
            return data;
        }
    }

    record Splat(MemorySegment element) implements Storage {
        @Override
        public MemorySegment bytes(long byteSize) {
            MemorySegment all = allocate(byteSize);
            if (byteSize > 0) all.copyFrom(element);
            for (long done = element.byteSize(); done < byteSize; done *= 2) {
                MemorySegment.copy(all, 0, all, done, Math.min(done, byteSize - done));
            }
            return all;
        }
    }

    record Strings(List<byte[]> strings) implements Storage {
        @Override
        public MemorySegment bytes(long byteSize) {
            throw new InvalidOpException("expected numbers, not strings");
        }
    }

    final class Deferred implements Storage {
        /** Bounds the stack and the repeated work that a recipe over other recipes can need. */
        static final int MAX_DEPTH = 12;

        private final Supplier<Tensor> recipe;
        private final @Nullable Inference origin;
        private final Object key;
        private final int depth;
        private volatile WeakReference<@Nullable MemorySegment> last = new WeakReference<>(null);

        Deferred(Supplier<Tensor> recipe, @Nullable Inference origin, Object key, int depth) {
            this.origin = origin;
            this.key = key;
            this.recipe = recipe;
            this.depth = depth;
        }

        @Nullable
        Inference origin() {
            return origin;
        }

        Object key() {
            return key;
        }

        /** How many recipes run for this one. */
        int depth() {
            return depth;
        }

        @Override
        public MemorySegment bytes(long byteSize) {
            MemorySegment data = last.get();
            if (data == null) {
                data = recipe.get().data();
                last = new WeakReference<>(data);
            }
            return data;
        }
    }
}
