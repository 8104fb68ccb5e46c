package dev.tenon.ir;

import org.jspecify.annotations.Nullable;

/** One operand of one op, linked into the list of its value's uses. */
public final class Use {
    private final Operation user;
    private final int index;
    private Value value;
    private @Nullable Use previous;

    @Nullable
    Use next;

    Use(Operation user, int index, Value value) {
        this.user = user;
        this.index = index;
        this.value = value;
        link();
    }

    public Operation user() {
        return user;
    }

    public int index() {
        return index;
    }

    public Value value() {
        return value;
    }

    public void set(Value other) {
        unlink();
        value = other;
        link();
    }

    private void link() {
        previous = null;
        next = value.firstUse;
        if (next != null) next.previous = this;
        value.firstUse = this;
    }

    void unlink() {
        if (previous != null) previous.next = next;
        else value.firstUse = next;
        if (next != null) next.previous = previous;
    }
}
