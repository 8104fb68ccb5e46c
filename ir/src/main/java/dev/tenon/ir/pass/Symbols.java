package dev.tenon.ir.pass;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.Operation;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;

/** Finds the references that ops make to symbols. */
public final class Symbols {
    private Symbols() {}

    /** The names that an op, or any op nested in it, refers to, in order. */
    public static Set<String> usedIn(Operation root) {
        Set<String> names = new LinkedHashSet<>();
        collect(root.attributes().values(), names);
        for (Operation op : root.walk()) collect(op.attributes().values(), names);
        return names;
    }

    private static void collect(Collection<Attribute> attributes, Set<String> names) {
        for (Attribute attribute : attributes) {
            if (attribute instanceof Attribute.Symbol symbol) names.add(symbol.name());
            else if (attribute instanceof Attribute.Array array) collect(array.items(), names);
            else if (attribute instanceof Attribute.Dict dict)
                collect(dict.entries().values(), names);
        }
    }
}
