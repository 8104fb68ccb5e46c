package dev.tenon.tensorflow.pass;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Disjoint sets that can be joined. */
final class Partition<T> {
    private final Map<T, T> parents = new HashMap<>();

    /** Whether the item was ever joined or looked up. */
    boolean contains(T item) {
        return parents.containsKey(item);
    }

    void join(T one, T other) {
        parents.put(find(one), find(other));
    }

    /** The item that stands for the whole set. */
    T find(T item) {
        T root = item;
        for (T parent; (parent = parents.getOrDefault(root, root)) != root; ) root = parent;
        while (item != root) item = Objects.requireNonNull(parents.put(item, root));
        parents.put(root, root);
        return root;
    }
}
