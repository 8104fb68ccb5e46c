package dev.tenon.lowering.array;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.I64;
import static dev.tenon.lowering.array.Sketch.converts;
import static dev.tenon.lowering.array.Sketch.ints;
import static dev.tenon.lowering.array.Sketch.longs;
import static dev.tenon.lowering.array.Sketch.lowersTo;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class StridedSlicesTest {
    /** The operands and masks of a subscript that is written as in Python. */
    private static GraphNode slice(Sketch g, GraphValue x, String subscript, boolean computed) {
        String[] items = subscript.split(",", -1);
        long[][] bounds = new long[3][items.length];
        Map<String, Integer> masks = new TreeMap<>();
        for (int i = 0; i < items.length; i++) {
            String[] parts = items[i].strip().split(":", -1);
            bounds[2][i] = 1;
            if (parts[0].equals("...") || parts[0].equals("None")) {
                masks.merge(parts[0].equals("None") ? "new_axis_mask" : "ellipsis_mask", 1 << i, Integer::sum);
                continue;
            }
            if (parts.length == 1) masks.merge("shrink_axis_mask", 1 << i, Integer::sum);
            for (int part = 0; part < parts.length; part++) {
                if (!parts[part].isEmpty()) bounds[part][i] = Long.parseLong(parts[part]);
                else masks.merge(part == 0 ? "begin_mask" : "end_mask", 1 << i, Integer::sum);
            }
        }
        GraphNode slice = computed
                ? g.op("StridedSlice", x, g.fed(ints(bounds[0])), g.fed(ints(bounds[1])), ints(bounds[2]))
                : g.op("StridedSlice", x, longs(bounds[0]), longs(bounds[1]), longs(bounds[2]));
        masks.forEach(slice::attr);
        return slice;
    }

    @TestFactory
    Stream<DynamicTest> constantSubscriptsAreOneOperator() {
        return Stream.of(
                        ":, ::2, 1:-1",
                        "0, ..., ::-1",
                        ":, None, -1",
                        "..., None, 1",
                        ":, 4:1:-2, 3:",
                        ":, :, ..., 1:, :",
                        "1:, :100",
                        ":2",
                        "-2:",
                        "-4:, 1",
                        ":4",
                        "::-1, -100:100:3",
                        ":, 100:-100:-1",
                        ":, :9223372036854775807, 1:")
                .flatMap(subscript -> Stream.of(6, -1)
                        .map(size -> lowersTo(
                                "strided_slice",
                                subscript + " of " + size,
                                g -> slice(g, g.x(size, 5, 4, 2), subscript, false))));
    }

    @TestFactory
    List<DynamicTest> specialCases() {
        return List.of(
                lowersTo("reshape", "only axes change", g -> slice(g, g.x(-1, 1, 4), ":, 0, None, ..., None", false)),
                lowersTo("", "known to be empty", g -> slice(g, g.x(3, 4), "1:0", false)),
                converts("an end of 0", g -> slice(g, g.x(-1, 4), ":, 1:0", false)),
                converts("an end of 0 on an unknown axis", g -> slice(g, g.x(-1, 4), ":0", false)),
                converts("a stride that takes one element", g -> slice(g, g.x(-1, 4), ":2, 1:2:3", false)),
                converts("a stride that takes none", g -> slice(g, g.x(-1, 4), ":, 7::2", false)),
                lowersTo("strided_slice", "computed bounds", g -> slice(g, g.x(-1, 5, 4), ":, 1:-1, -2", true)));
    }

    @TestFactory
    Stream<DynamicTest> randomSubscripts() {
        return IntStream.range(0, 150).mapToObj(seed -> {
            Random random = new Random(seed * 7919L);
            long[] dims = random.longs(1 + random.nextInt(7), 0, 5)
                    .map(size -> size == 0 ? -1 : size)
                    .toArray();
            List<String> items = new ArrayList<>();
            for (int axis = random.nextInt(dims.length); axis < dims.length; axis++) items.add(randomItem(random));
            if (random.nextBoolean()) items.add(random.nextInt(items.size() + 1), "...");
            while (random.nextInt(3) == 0) items.add(random.nextInt(items.size() + 1), "None");
            String subscript = String.join(", ", items);
            DType dtype = seed % 4 == 0 ? I64 : F32;
            return converts(
                    Shape.of(dims) + "[" + subscript + "] " + seed,
                    g -> slice(g, g.x(dtype, dims), subscript, seed % 3 == 0));
        });
    }

    private static String randomItem(Random random) {
        if (random.nextInt(4) == 0) return random.nextBoolean() ? "0" : "-1";
        List<String> bounds = List.of("", "", "", "", "0", "1", "2", "-1", "-2", "7", "-7");
        return bounds.get(random.nextInt(bounds.size())) + ":" + bounds.get(random.nextInt(bounds.size()))
                + List.of("", "", "", ":2", ":-1", ":-2").get(random.nextInt(6));
    }
}
