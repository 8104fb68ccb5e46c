package dev.tenon.quantize.integer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.quantize.plan.Recipe;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which {@link Carrier}s hold integers: those that integer ops write, or else read. */
final class Carriers {
    private final Placement placement;
    private final Map<Carrier, DType> storages = new LinkedHashMap<>();
    private final Map<Value, DType> read = new HashMap<>();
    private final Map<Use, Carrier> written = new HashMap<>();

    /** For a placement that has decided all ops. */
    Carriers(List<Carrier> all, Placement placement, Recipe recipe) {
        this.placement = placement;
        List<Carrier> open = new ArrayList<>(all);
        open.removeIf(carrier -> !recipe.modeOf(carrier.owner()).isInteger() || !canHoldIntegers(carrier));
        // One carrier may learn its storage from another.
        for (int before = -1; before != open.size(); ) {
            before = open.size();
            open.removeIf(this::place);
        }
    }

    /** The integer ones, in a fixed order. */
    Map<Carrier, DType> storages() {
        return storages;
    }

    /** Null unless the value comes out of an integer carrier. */
    @Nullable
    DType storageOf(Value value) {
        return read.get(value);
    }

    /** Null unless the operand goes into an integer carrier. */
    @Nullable
    Carrier behind(Use operand) {
        return written.get(operand);
    }

    /** What a float op has computed is not rounded merely to be handed on. */
    private boolean canHoldIntegers(Carrier carrier) {
        for (Use write : carrier.writes()) {
            Value source = write.value();
            if (placement.rangeOf(source, DType.I8) == null) return false;
            Operation producer = source.producer();
            if (producer == null || Carrier.startsLoop(write) || Constant.of(source) != null) continue;
            if (!Carrier.handsOn(producer) && placement.storageOf(producer) == null) return false;
        }
        return true;
    }

    private boolean place(Carrier carrier) {
        DType storage = widest(carrier.writes().stream()
                .filter(write -> !Carrier.startsLoop(write))
                .map(Use::value)
                .map(source -> read.getOrDefault(source, placement.storageOf(source.producer()))));
        if (storage == null) storage = storageOfReaders(carrier);
        if (storage == null) return false;
        storages.put(carrier, storage);
        for (Value value : carrier.reads()) read.put(value, storage);
        for (Use write : carrier.writes()) written.put(write, carrier);
        return true;
    }

    /** Null if any of them takes floats, and so might need them exactly. */
    private @Nullable DType storageOfReaders(Carrier carrier) {
        List<@Nullable DType> wanted = new ArrayList<>();
        for (Value value : carrier.reads()) {
            for (Use use : value.uses()) {
                if (carrier.writes().contains(use) || Islands.measures(use.user())) continue;
                Carrier next = written.get(use);
                wanted.add(next != null ? storages.get(next) : placement.storageOf(use.user()));
            }
        }
        return wanted.contains(null) ? null : widest(wanted.stream());
    }

    private static @Nullable DType widest(Stream<@Nullable DType> storages) {
        return storages.filter(Objects::nonNull)
                .max(Comparator.comparingInt(DType::bytes))
                .orElse(null);
    }
}
