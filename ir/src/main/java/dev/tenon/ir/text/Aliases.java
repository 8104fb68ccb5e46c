package dev.tenon.ir.text;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.Diagnostic;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** The types and attributes that a text has named, as {@code !name = ...} and {@code #name = ...}. */
final class Aliases {
    /** An alias can use another twice, so a few lines could stand for more than any memory holds. */
    private static final long MAX_LENGTH = 64 << 20;

    /** The length is what the definition would have with every alias in it written out. */
    private record Alias(Attribute value, int depth, long length) {}

    private final Lexer lexer;
    private final Map<String, Alias> defined = new HashMap<>();
    private long used;
    private long substituted;

    Aliases(Lexer lexer) {
        this.lexer = lexer;
    }

    void define(String name, int position, Supplier<Attribute> definition) {
        int start = lexer.position();
        lexer.takeDeepest();
        used = 0;
        Attribute value = definition.get();
        if (used > MAX_LENGTH) throw tooLong(position);
        Alias alias = new Alias(value, lexer.takeDeepest(), used + lexer.position() - start);
        if (defined.put(name, alias) != null) throw lexer.error(position, name + " is defined twice");
    }

    /** A name with a dot or a body is a dialect's own. Call this right after reading the name. */
    boolean isAlias(String name) {
        return name.indexOf('.') < 0 && !lexer.touches('<');
    }

    Attribute get(String name, int position) {
        Alias alias = defined.get(name);
        if (alias == null) throw lexer.error(position, name + " is not defined before its use");
        lexer.reach(alias.depth);
        used += alias.length;
        return alias.value;
    }

    /** The bracketed text that comes next, made to stand without the aliases. */
    String body() {
        int start = lexer.position();
        return lexer.balanced(name -> {
            Alias alias = defined.get(name);
            if (alias == null) return name;
            used += alias.length;
            substituted += alias.length;
            if (substituted > MAX_LENGTH) throw tooLong(start);
            return AttributePrinter.spell(alias.value);
        });
    }

    private Diagnostic tooLong(int position) {
        return lexer.error(position, "aliases expand to more than " + MAX_LENGTH + " characters");
    }
}
