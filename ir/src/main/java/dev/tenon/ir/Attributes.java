package dev.tenon.ir;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The attributes of one op: immutable, sorted by name, and shared between its copies. */
public final class Attributes {
    public static final Attributes EMPTY = new Attributes(new String[0], new Attribute[0]);

    private final String[] names;
    private final Attribute[] values;

    private Attributes(String[] names, Attribute[] values) {
        this.names = names;
        this.values = values;
    }

    public static Attributes of(Map<String, Attribute> entries) {
        Map<String, Attribute> sorted = new TreeMap<>(entries);
        return new Attributes(
                sorted.keySet().toArray(new String[0]), sorted.values().toArray(new Attribute[0]));
    }

    public @Nullable Attribute find(String name) {
        for (int i = 0; i < names.length; i++) if (names[i].equals(name)) return values[i];
        return null;
    }

    public <T> T get(Attr<T> attr) {
        return attr.decode(find(attr.name()));
    }

    public boolean has(Attr<?> attr) {
        return find(attr.name()) != null;
    }

    public <T> Attributes with(Attr<T> attr, T value) {
        return with(attr.name(), attr.encode(value));
    }

    public Attributes with(String name, Attribute value) {
        int at = Arrays.binarySearch(names, name);
        if (at < 0) return new Attributes(inserted(names, -at - 1, name), inserted(values, -at - 1, value));
        Attribute[] changed = values.clone();
        changed[at] = value;
        return new Attributes(names, changed);
    }

    private static <T> T[] inserted(T[] items, int at, T item) {
        T[] longer = Arrays.copyOf(items, items.length + 1);
        System.arraycopy(items, at, longer, at + 1, items.length - at);
        longer[at] = item;
        return longer;
    }

    public Attributes without(String name) {
        Map<String, Attribute> rest = toMap();
        return rest.remove(name) == null ? this : of(rest);
    }

    /** A mutable copy, in name order. */
    public Map<String, Attribute> toMap() {
        Map<String, Attribute> map = new LinkedHashMap<>();
        for (int i = 0; i < names.length; i++) map.put(names[i], values[i]);
        return map;
    }

    public List<Attribute> values() {
        return Collections.unmodifiableList(Arrays.asList(values));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Attributes that
                && Arrays.equals(names, that.names)
                && Arrays.equals(values, that.values);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(names) + Arrays.hashCode(values);
    }

    @Override
    public String toString() {
        return toMap().toString();
    }
}
