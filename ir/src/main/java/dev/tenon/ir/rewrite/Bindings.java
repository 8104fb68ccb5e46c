package dev.tenon.ir.rewrite;

import dev.tenon.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What each pattern has matched so far. A stack, since matching backtracks. */
final class Bindings {
    private record Entry(Pattern<?> pattern, @Nullable Value value, Object capture) {}

    private final List<Entry> entries = new ArrayList<>();

    void push(Pattern<?> pattern, @Nullable Value value, Object capture) {
        entries.add(new Entry(pattern, value, capture));
    }

    void pop() {
        entries.removeLast();
    }

    @Nullable
    Value valueOf(Pattern<?> pattern) {
        for (Entry entry : entries) if (entry.pattern == pattern) return entry.value;
        return null;
    }

    @SuppressWarnings("unchecked") // a pattern binds only captures of its own type
    <T> @Nullable T captureOf(Pattern<T> pattern) {
        for (Entry entry : entries) if (entry.pattern == pattern) return (T) entry.capture;
        return null;
    }
}
