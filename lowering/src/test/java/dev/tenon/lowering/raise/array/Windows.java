package dev.tenon.lowering.raise.array;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.stablehlo.attr.GatherAxes;
import dev.tenon.stablehlo.attr.ScatterAxes;
import dev.tenon.testkit.Tensors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A random way to lay windows over a tensor, as the text of a gather or a scatter, with indices in and out of range. */
final class Windows {
    private final Random random;
    private final long[] operand;
    private final long[] sizes;
    private final List<Integer> dropped = new ArrayList<>();
    private final List<Integer> operandBatch = new ArrayList<>();
    private final List<Integer> indicesBatch = new ArrayList<>();
    private final List<Integer> indexed = new ArrayList<>();
    private final List<Integer> window;
    private final int indexVector;
    private final Shape windows;
    private final Tensor indices;

    Windows(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        operand = random.longs(random.nextInt(1, 5), 1, 6).toArray();
        sizes = new long[operand.length];
        List<Long> points = new ArrayList<>();
        List<Long> kept = new ArrayList<>();
        for (int axis = 0; axis < operand.length; axis++) {
            int role = random.nextInt(8);
            sizes[axis] = role < 4 ? 1 : role < 6 ? operand[axis] : random.nextLong(operand[axis]) + 1;
            if (role == 0 && axis < operand.length - 1) operandBatch.add(axis);
            else if (role < 4) dropped.add(axis);
            else kept.add(sizes[axis]);
            if (!operandBatch.contains(axis) && random.nextInt(4) < (role < 4 ? 3 : 2)) indexed.add(axis);
        }
        if (indexed.isEmpty()) indexed.add(operand.length - 1);
        Collections.shuffle(indexed, random);

        int count = operandBatch.size() + random.nextInt(3);
        for (int i = 0; i < count; i++) points.add(random.nextLong(1, 4));
        indexVector = random.nextInt(count + 1);
        List<Integer> places = choose(operandBatch.size(), count);
        for (int i = 0; i < places.size(); i++) {
            points.set(places.get(i), operand[operandBatch.get(i)]);
            indicesBatch.add(places.get(i) + (places.get(i) >= indexVector ? 1 : 0));
        }
        Shape shape = Shape.of(points.stream().mapToLong(size -> size).toArray());
        window = choose(kept.size(), count + kept.size()).stream().sorted().toList();
        Shape all = shape;
        for (int i = 0; i < kept.size(); i++) all = all.insert(window.get(i), kept.get(i));
        windows = all;

        boolean implied = indexed.size() == 1 && indexVector == count && random.nextBoolean();
        if (!implied) shape = shape.insert(indexVector, indexed.size());
        long[] values = random.longs(shape.size(), 0, 10)
                .map(draw -> draw == 0 ? -1 : draw == 1 ? 5 : draw % 3)
                .toArray();
        indices = Tensor.ofLongs(
                List.of(DType.I32, DType.I32, DType.I64, DType.U8).get(random.nextInt(4)), shape, values);
    }

    private List<Integer> choose(int count, int of) {
        List<Integer> all = new ArrayList<>(IntStream.range(0, of).boxed().toList());
        Collections.shuffle(all, random);
        return all.subList(0, count);
    }

    /** The operand, the indices and the updates. */
    List<Tensor> inputs(DType dtype) {
        return List.of(Tensors.random(1, dtype, operand), indices, Tensors.random(2, dtype, windows.dims()));
    }

    /** Gathers and scatters, once with the indices that are passed and once with the same as a constant. */
    String program(DType dtype, String combine) {
        GatherAxes gather = new GatherAxes(window, dropped, operandBatch, indicesBatch, indexed, indexVector);
        ScatterAxes scatter = new ScatterAxes(window, dropped, operandBatch, indicesBatch, indexed, indexVector);
        StringBuilder bytes = new StringBuilder();
        for (byte each : indices.data().toArray(java.lang.foreign.ValueLayout.JAVA_BYTE))
            bytes.append("%02X".formatted(each));
        String both = """
                  %gN = "stablehlo.gather"(%x, %N) {dimension_numbers = GATHER, slice_sizes = array<i64: SIZES>}
                      : (OPERAND, INDICES) -> WINDOWS
                  %sN = "stablehlo.scatter"(%x, %N, %u) ({
                    ^bb0(%a: SCALAR, %b: SCALAR):
                      COMBINE
                  }) {scatter_dimension_numbers = SCATTER} : (OPERAND, INDICES, WINDOWS) -> OPERAND
                """;
        return ("func.func @main(%x: OPERAND, %i: INDICES, %u: WINDOWS) -> (WINDOWS, OPERAND, WINDOWS, OPERAND) {\n"
                        + "  %c = stablehlo.constant dense<\"0x" + bytes + "\"> : INDICES\n"
                        + both.replace("N =", "i =").replace("%N", "%i")
                        + both.replace("N =", "c =").replace("%N", "%c")
                        + "  return %gi, %si, %gc, %sc : WINDOWS, OPERAND, WINDOWS, OPERAND\n}")
                .replace("COMBINE", combine)
                .replace("GATHER", gather.spelling())
                .replace("SCATTER", scatter.spelling())
                .replace("SIZES", Arrays.toString(sizes).replaceAll("[\\[\\]]", ""))
                .replace("OPERAND", TensorType.of(dtype, operand).toString())
                .replace("INDICES", indices.type().toString())
                .replace("WINDOWS", new TensorType(dtype, windows).toString())
                .replace("SCALAR", TensorType.of(dtype).toString());
    }
}
