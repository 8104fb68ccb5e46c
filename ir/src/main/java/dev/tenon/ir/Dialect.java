package dev.tenon.ir;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The ops that share a prefix. */
public final class Dialect {
    private final String prefix;
    private final Map<String, OpDef> declared = new ConcurrentHashMap<>();
    private final Map<String, OpDef> undeclared = new ConcurrentHashMap<>();

    public Dialect(String name) {
        this.prefix = name + ".";
    }

    public String name() {
        return prefix.substring(0, prefix.length() - 1);
    }

    public <D extends OpDef> D add(D def) {
        if (!owns(def) || declared.putIfAbsent(def.name(), def) != null) {
            throw new IllegalArgumentException(def + " is declared twice, or in the wrong dialect");
        }
        return def;
    }

    public boolean owns(OpDef def) {
        return def.name().startsWith(prefix);
    }

    /** The declared op of this full name. */
    public @Nullable OpDef find(String name) {
        return declared.get(name);
    }

    /** The op of this full name. One that is not declared is kept as it is, and may have any effect. */
    public OpDef op(String name) {
        OpDef def = declared.get(name);
        return def != null ? def : undeclared.computeIfAbsent(name, n -> new OpDef(n, "", Semantics.UNKNOWN));
    }

    /** In order of name. */
    public List<OpDef> ops() {
        return List.copyOf(new TreeMap<>(declared).values());
    }
}
