package dev.tenon.ir.text;

import dev.tenon.ir.Block;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** The blocks of one region by name. A branch may name a block before its label comes. */
final class Labels {
    private final Lexer lexer;
    private final Map<String, Block> blocks = new HashMap<>();
    private final Map<String, Integer> awaited = new LinkedHashMap<>();

    Labels(Lexer lexer) {
        this.lexer = lexer;
    }

    Block use() {
        int start = lexer.position();
        return blocks.computeIfAbsent(lexer.prefixed('^', "a block"), name -> {
            awaited.put(name, start);
            return new Block();
        });
    }

    Block define() {
        int start = lexer.position();
        String name = lexer.prefixed('^', "a block");
        if (blocks.containsKey(name) && awaited.remove(name) == null)
            throw lexer.error(start, name + " is defined twice");
        return blocks.computeIfAbsent(name, _ -> new Block());
    }

    void finish() {
        if (awaited.isEmpty()) return;
        Map.Entry<String, Integer> first = awaited.entrySet().iterator().next();
        throw lexer.error(first.getValue(), first.getKey() + " is not defined in this region");
    }
}
