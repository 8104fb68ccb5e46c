package dev.tenon;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A sequence that is computed as it is read. A flat-mapped stream's iterator would buffer each inner sequence. */
interface Cursor<T> {
    /** Null at the end, and ever after. */
    @Nullable
    T next();

    static <T> Cursor<T> over(List<T> items) {
        Iterator<T> rest = items.iterator();
        return () -> rest.hasNext() ? rest.next() : null;
    }

    default <R> Cursor<R> flatMap(Function<T, Cursor<R>> expand) {
        return new Cursor<>() {
            private Cursor<R> inner = () -> null;

            @Override
            public @Nullable R next() {
                while (true) {
                    R item = inner.next();
                    if (item != null) return item;
                    T outer = Cursor.this.next();
                    if (outer == null) return null;
                    inner = expand.apply(outer);
                }
            }
        };
    }

    default Iterator<T> iterator() {
        return Stream.generate(() -> Optional.ofNullable(next()))
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .iterator();
    }
}
