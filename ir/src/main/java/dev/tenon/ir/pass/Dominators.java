package dev.tenon.ir.pass;

import dev.tenon.ir.Block;
import dev.tenon.ir.Region;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The dominator tree of a region's blocks, by the iteration of Cooper, Harvey and Kennedy. */
final class Dominators {
    /** The blocks that can be reached, each after all that it leads to unless they lead back. The entry is last. */
    private final List<Block> postOrder = new ArrayList<>();

    private final Map<Block, Integer> numbers = new HashMap<>();
    private final Map<Block, List<Block>> children = new HashMap<>();

    Dominators(Region region) {
        number(region.entry());
        int[] parents = parents();
        for (int i = parents.length - 2; i >= 0; i--) {
            children.computeIfAbsent(postOrder.get(parents[i]), _ -> new ArrayList<>())
                    .add(postOrder.get(i));
        }
    }

    boolean reaches(Block block) {
        return numbers.containsKey(block);
    }

    /** The blocks of which this one is the nearest dominator. */
    List<Block> childrenOf(Block block) {
        return children.getOrDefault(block, List.of());
    }

    private static List<Block> successors(Block block) {
        return block.first() == null ? List.of() : block.terminator().successors();
    }

    private void number(Block entry) {
        record Visit(Block block, Iterator<Block> rest) {}
        Set<Block> seen = new HashSet<>(List.of(entry));
        Deque<Visit> path =
                new ArrayDeque<>(List.of(new Visit(entry, successors(entry).iterator())));
        while (!path.isEmpty()) {
            if (path.element().rest.hasNext()) {
                Block next = path.element().rest.next();
                if (seen.add(next)) path.push(new Visit(next, successors(next).iterator()));
            } else {
                numbers.put(path.element().block, postOrder.size());
                postOrder.add(path.pop().block);
            }
        }
    }

    private int[] parents() {
        int entry = postOrder.size() - 1;
        int[] parents = new int[postOrder.size()];
        Arrays.fill(parents, -1);
        parents[entry] = entry;
        boolean changed = true;
        while (changed) {
            changed = false;
            for (int from = entry; from >= 0; from--) {
                for (Block successor : successors(postOrder.get(from))) {
                    int to = Objects.requireNonNull(numbers.get(successor));
                    int parent = parents[to] < 0 ? from : commonAncestor(parents, from, parents[to]);
                    changed |= parent != parents[to];
                    parents[to] = parent;
                }
            }
        }
        return parents;
    }

    private static int commonAncestor(int[] parents, int a, int b) {
        while (a != b) {
            if (a < b) a = parents[a];
            else b = parents[b];
        }
        return a;
    }
}
