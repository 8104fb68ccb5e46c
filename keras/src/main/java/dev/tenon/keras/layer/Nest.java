package dev.tenon.keras.layer;

import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What layers take and give: tensors and plain values, in lists and dictionaries. */
public sealed interface Nest {
    /** A tensor, and the boolean mask of its leading axes that travels with it. */
    record Masked(Value value, @Nullable Value mask) implements Nest {
        public Masked(Value value) {
            this(value, null);
        }
    }

    record Items(List<? extends Nest> items) implements Nest {}

    record Fields(Map<String, Nest> fields) implements Nest {}

    /** A value that has no tensor in it. */
    record Plain(Json json) implements Nest {}

    /** The tensors in it, in order. */
    default List<Masked> tensors() {
        if (this instanceof Masked tensor) return List.of(tensor);
        List<Masked> all = new ArrayList<>();
        if (this instanceof Items list) for (Nest item : list.items) all.addAll(item.tensors());
        if (this instanceof Fields map) for (Nest field : map.fields.values()) all.addAll(field.tensors());
        return all;
    }

    /** The tensors and plain values in it, in order. */
    default List<Nest> leaves() {
        List<Nest> all = new ArrayList<>();
        if (this instanceof Items list) for (Nest item : list.items) all.addAll(item.leaves());
        else if (this instanceof Fields map) for (Nest field : map.fields.values()) all.addAll(field.leaves());
        else all.add(this);
        return all;
    }

    default Masked tensor() {
        List<Masked> all = tensors();
        if (all.size() != 1) throw Refusal.invalid("it needs one tensor where it has " + all.size());
        return all.getFirst();
    }

    /** Whether this is Python's None, or an argument that was left out. */
    default boolean isNone() {
        return this instanceof Plain plain && plain.json.isNull();
    }

    default Json plain() {
        if (this instanceof Plain plain) return plain.json;
        throw Refusal.unsupported("it has a tensor for an argument that must be constant");
    }

    /** The same structure, with each tensor replaced. */
    default Nest map(UnaryOperator<Masked> change) {
        if (this instanceof Masked tensor) return change.apply(tensor);
        if (this instanceof Items list)
            return new Items(list.items.stream().map(item -> item.map(change)).toList());
        if (!(this instanceof Fields map)) return this;
        Map<String, Nest> changed = new LinkedHashMap<>();
        map.fields.forEach((name, field) -> changed.put(name, field.map(change)));
        return new Fields(changed);
    }
}
