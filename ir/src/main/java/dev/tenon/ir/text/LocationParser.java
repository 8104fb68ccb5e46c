package dev.tenon.ir.text;

import dev.tenon.ir.Location;
import dev.tenon.ir.Operation;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads locations. A {@link Location} holds one name and one line, so of a call stack it keeps the innermost frame, and
 * of a fusion the last name and the first line. MLIR defines aliases at the end of the text, so ops are given their
 * locations only then.
 */
final class LocationParser {
    private sealed interface Parsed {}

    private record Plain(Location location) implements Parsed {}

    private record Alias(String name, int position) implements Parsed {}

    /** The first name and the first line among the parts, in the given orders. */
    private record Mixed(List<Parsed> forName, List<Parsed> forLine) implements Parsed {}

    private final Lexer lexer;
    private final AttributeParser attributes;
    private final Map<String, Location> aliases = new HashMap<>();
    private final Map<Operation, Parsed> located = new LinkedHashMap<>();

    LocationParser(Lexer lexer, AttributeParser attributes) {
        this.lexer = lexer;
        this.attributes = attributes;
    }

    /** Defines an alias if a location comes next, and says whether one did. */
    boolean define(String name, int position) {
        Parsed parsed = optional();
        if (parsed == null) return false;
        if (aliases.put(name, resolve(parsed)) != null) throw lexer.error(position, name + " is defined twice");
        return true;
    }

    void trailing(Operation op) {
        Parsed parsed = optional();
        if (parsed != null) located.put(op, parsed);
    }

    /** Passes the location of something that the IR keeps none for. */
    void skip() {
        optional();
    }

    /** An op whose location is unknown keeps its place in the text. */
    void finish() {
        located.forEach((op, parsed) -> {
            Location location = resolve(parsed);
            if (!location.equals(Location.UNKNOWN)) op.setLocation(location);
        });
    }

    private @Nullable Parsed optional() {
        return lexer.acceptWord("loc") ? parenthesized() : null;
    }

    private Parsed parenthesized() {
        lexer.expect("(");
        Parsed parsed = location();
        lexer.expect(")");
        return parsed;
    }

    private Parsed location() {
        return lexer.nested(() -> {
            int start = lexer.position();
            if (lexer.peek() == '#') return new Alias(lexer.prefixed('#', "an alias"), start);
            if (lexer.peek() == '"') return nameOrLine(lexer.string());
            if (lexer.acceptWord("unknown")) return new Plain(Location.UNKNOWN);
            if (lexer.acceptWord("callsite")) return callSite();
            if (lexer.acceptWord("fused")) return fused();
            throw lexer.expected("a location");
        });
    }

    private Parsed nameOrLine(String text) {
        if (!lexer.accept(":")) {
            Parsed name = new Plain(Location.named(text));
            return lexer.peek() == '(' ? new Mixed(List.of(name), List.of(parenthesized())) : name;
        }
        int line = number();
        int column = lexer.accept(":") ? number() : 0;
        if (lexer.acceptWord("to")) {
            if (lexer.peek() != ':') number();
            lexer.expect(":");
            number();
        }
        return new Plain(new Location("", text, line, column));
    }

    /** MLIR prints an unknown line or column as the unsigned form of -1. */
    private int number() {
        return Math.max((int) lexer.natural("a line or column", 0xFFFF_FFFFL), 0);
    }

    private Parsed callSite() {
        lexer.expect("(");
        Parsed callee = location();
        lexer.expect("at");
        List<Parsed> frames = List.of(callee, location());
        lexer.expect(")");
        return new Mixed(frames, frames);
    }

    private Parsed fused() {
        if (lexer.accept("<")) {
            attributes.attribute();
            lexer.expect(">");
        }
        List<Parsed> parts = lexer.list("[", this::location, "]");
        return new Mixed(parts.reversed(), parts);
    }

    private Location resolve(Parsed parsed) {
        Location source = first(parsed, false);
        return new Location(first(parsed, true).name(), source.file(), source.line(), source.column());
    }

    /** The first part that has a name, or the first that has a line. */
    private Location first(Parsed parsed, boolean named) {
        return switch (parsed) {
            case Plain plain -> plain.location;
            case Alias alias -> {
                Location location = aliases.get(alias.name);
                if (location == null)
                    throw lexer.error(alias.position, "the location " + alias.name + " is not defined");
                yield location;
            }
            case Mixed mixed -> {
                for (Parsed part : named ? mixed.forName : mixed.forLine) {
                    Location found = first(part, named);
                    if (!(named ? found.name() : found.file()).isEmpty()) yield found;
                }
                yield Location.UNKNOWN;
            }
        };
    }
}
