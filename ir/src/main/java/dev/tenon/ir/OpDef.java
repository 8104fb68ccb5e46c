package dev.tenon.ir;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The declaration of one kind of op. Dialects subclass it to add what their formats need. */
public class OpDef {
    /** The tensor of an op that is {@link Trait#CONSTANT}. */
    public static final Attr<Tensor> VALUE = Attr.plain("value", Tensor.class);

    private final String name;
    private final String summary;
    private final Semantics semantics;
    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);

    /** The name includes the dialect, as in {@code tfl.add}. */
    public OpDef(String name, String summary, Semantics semantics, Trait... traits) {
        this.name = name;
        this.summary = summary;
        this.semantics = semantics;
        Collections.addAll(this.traits, traits);
    }

    public final String name() {
        return name;
    }

    /** The name without the dialect. */
    public final String shortName() {
        return name.substring(name.indexOf('.') + 1);
    }

    public final String summary() {
        return summary;
    }

    public final Semantics semantics() {
        return semantics;
    }

    public final boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /** Why the runtime that this dialect targets would not run a valid op, or null if it would. */
    public @Nullable String refusal(Operation op) {
        return null;
    }

    @Override
    public final String toString() {
        return name;
    }
}
