package dev.tenon.lite.file;

import dev.tenon.ir.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Gives the elements of tensors in order, computing the next on a second core while the caller writes one. */
final class Lookahead {
    /** A smaller tensor is computed sooner than it is handed over. */
    private static final long LEAST_BYTES = 64 << 10;

    /** Two larger ones together could be what the heap cannot hold. */
    private static final long MOST_BYTES = 32 << 20;

    private final List<Tensor> tensors;
    private int next;
    private int ahead = -1;
    private @Nullable CompletableFuture<MemorySegment> pending;

    Lookahead(List<Tensor> tensors) {
        this.tensors = tensors;
    }

    MemorySegment next() {
        int index = next++;
        MemorySegment data = pending != null && index == ahead
                ? await(pending)
                : tensors.get(index).data();
        if (index >= ahead) startAfter(index);
        return data;
    }

    private void startAfter(int index) {
        ahead = index + 1;
        while (ahead < tensors.size() && tensors.get(ahead).byteSize() < LEAST_BYTES) ahead++;
        boolean worthwhile = ahead < tensors.size() && tensors.get(ahead).byteSize() <= MOST_BYTES;
        pending = worthwhile ? CompletableFuture.supplyAsync(tensors.get(ahead)::data) : null;
    }

    private static MemorySegment await(CompletableFuture<MemorySegment> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) throw error;
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
