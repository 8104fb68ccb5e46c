package dev.tenon.ir.convention;

import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Trait;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Which of a model's own ops each op was made from, by the rules that fired while this was {@linkplain #watch watching}. */
public final class Lineage {
    /** Keeps the work linear where a long chain folds into one op. */
    public static final int MOST_PARTS = 100;

    private static final ScopedValue<Lineage> WATCHING = ScopedValue.newInstance();

    /** An op as it was before any rule replaced it. */
    public record Part(OpDef def, Location location) {
        Part(Operation op) {
            this(op.def(), op.location());
        }
    }

    private final Map<Operation, Set<Part>> parts = new HashMap<>();

    /** Records the rewrites that the work does on this thread. */
    public <T> T watch(Supplier<T> work) {
        return ScopedValue.where(WATCHING, this).call(work::get);
    }

    /** Producers come before their users. It is empty for an op that no rule made. */
    public List<Part> partsOf(Operation op) {
        return List.copyOf(parts.getOrDefault(op, Set.of()));
    }

    /** A rule has fired. {@code gone} is its root, then the producers that were left without a user. */
    public static void rewritten(List<Operation> gone, List<Operation> made) {
        if (WATCHING.isBound()) WATCHING.get().pass(gone.reversed(), made);
    }

    /**
     * An op that is made again, as when a transpose moves, keeps its own parts. Those of the others go to the new kinds
     * of op, and to the remade op with the most operands, which is the one that has weights and an activation.
     */
    private void pass(List<Operation> erased, List<Operation> created) {
        List<Operation> gone = erased.stream()
                .filter(op -> !op.has(Trait.CONSTANT) && !created.contains(op))
                .toList();
        Map<Operation, Operation> successors = new HashMap<>();
        List<Operation> heirs = new ArrayList<>();
        Operation largest = null;
        for (Operation made : withoutCopies(gone, created)) {
            Optional<Operation> twin = gone.stream()
                    .filter(op -> op.is(made.def()) && !successors.containsKey(op))
                    .findFirst();
            if (twin.isEmpty()) heirs.add(made);
            else if (largest == null || made.operandCount() > largest.operandCount()) largest = made;
            twin.ifPresent(op -> successors.put(op, made));
        }
        if (largest != null) heirs.add(largest);
        for (Operation op : gone) {
            for (Operation heir : successors.containsKey(op) ? List.of(successors.get(op)) : heirs) inherit(heir, op);
            parts.remove(op);
        }
    }

    /** What was copied out of a region stands for its original alone. */
    private List<Operation> withoutCopies(List<Operation> gone, List<Operation> created) {
        Set<Location> places = new HashSet<>();
        Map<Part, Operation> nested = new HashMap<>();
        for (Operation op : gone) {
            places.add(op.location());
            for (Operation inner : op.walk()) nested.putIfAbsent(new Part(inner), inner);
        }
        List<Operation> fresh = new ArrayList<>();
        for (Operation made : created) {
            if (made.has(Trait.CONSTANT) || made.isErased() || made.isDead()) continue;
            Operation original = nested.get(new Part(made));
            if (original != null) inherit(made, original);
            else if (places.contains(made.location())) fresh.add(made);
        }
        return fresh;
    }

    private void inherit(Operation heir, Operation from) {
        Set<Part> own = parts.computeIfAbsent(heir, _ -> new LinkedHashSet<>());
        for (Part part : parts.getOrDefault(from, Set.of(new Part(from)))) if (own.size() < MOST_PARTS) own.add(part);
    }
}
