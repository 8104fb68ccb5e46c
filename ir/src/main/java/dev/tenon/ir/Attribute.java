package dev.tenon.ir;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A constant property of an op. Attributes are immutable and compare by content. */
public sealed interface Attribute
        permits Tensor,
                Shape,
                Bytes,
                Attribute.Unit,
                Attribute.Bool,
                Attribute.Int,
                Attribute.Real,
                Attribute.OfType,
                Attribute.Array,
                Attribute.Dict,
                Attribute.Symbol,
                Attribute.Opaque {
    /** Says something by being present. */
    record Unit() implements Attribute {}

    record Bool(boolean value) implements Attribute {}

    record Int(long value, DType type) implements Attribute {}

    record Real(double value, DType type) implements Attribute {}

    record OfType(Type type) implements Attribute {}

    record Array(List<Attribute> items) implements Attribute {
        public Array {
            items = List.copyOf(items);
        }
    }

    /** Entries are sorted by name. */
    record Dict(Map<String, Attribute> entries) implements Attribute {
        public Dict {
            entries = Collections.unmodifiableSortedMap(new TreeMap<>(entries));
        }
    }

    /** Refers to a function, or another op with a {@code sym_name}, in the enclosing module. */
    record Symbol(String name) implements Attribute {}

    /** An attribute known only by its spelling. */
    record Opaque(String spelling) implements Attribute {}
}
