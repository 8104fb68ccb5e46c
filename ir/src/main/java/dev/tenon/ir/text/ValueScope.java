package dev.tenon.ir.text;

import dev.tenon.ir.Block;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The values that have names under one isolated op. A use that precedes its definition gets a stand-in until then. */
final class ValueScope {
    private record Key(String name, int index) {}

    private record Forward(ValueName use, Value standIn) {}

    private final Lexer lexer;
    private final Map<String, List<Value>> visible = new HashMap<>();
    private final List<String> inOrder = new ArrayList<>();
    private final Map<Key, Forward> forward = new LinkedHashMap<>();

    ValueScope(Lexer lexer) {
        this.lexer = lexer;
    }

    void define(ValueName name, List<Value> values) {
        if (visible.put(name.name(), values) != null) throw lexer.error(name.position(), name + " is defined twice");
        inOrder.add(name.name());
        for (int i = 0; i < values.size() && !forward.isEmpty(); i++) {
            Forward earlier = forward.remove(new Key(name.name(), i));
            if (earlier == null) continue;
            earlier.standIn.replaceAllUsesWith(checked(earlier.use, values.get(i), earlier.standIn.type()));
        }
    }

    /** A value that is defined by now. */
    Value get(ValueName use) {
        List<Value> values = visible.get(use.name());
        if (values == null || use.index() >= values.size()) throw undefined(use);
        return values.get(use.index());
    }

    Value get(ValueName use, Type type) {
        if (visible.containsKey(use.name())) return checked(use, get(use), type);
        Forward pending = forward.computeIfAbsent(
                new Key(use.name(), use.index()), _ -> new Forward(use, new Block().addArgument(type)));
        return checked(use, pending.standIn, type);
    }

    private Value checked(ValueName use, Value value, Type type) {
        if (value.type().equals(type)) return value;
        throw lexer.error(use.position(), use + " is used as " + type + ", but elsewhere it is " + value.type());
    }

    /** Starts a region, and gives what {@link #leave} needs to end it. */
    int enter() {
        return inOrder.size();
    }

    void leave(int mark) {
        while (inOrder.size() > mark) visible.remove(inOrder.removeLast());
    }

    void finish() {
        if (!forward.isEmpty()) throw undefined(forward.values().iterator().next().use);
    }

    private Diagnostic undefined(ValueName use) {
        return lexer.error(use.position(), use + " is not defined");
    }
}
