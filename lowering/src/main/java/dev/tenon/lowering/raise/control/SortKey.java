package dev.tenon.lowering.raise.control;

import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum;
import dev.tenon.stablehlo.ops.HloMath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One criterion of a comparator.
 *
 * @param value what the comparator computes from its left arguments, and compares with the same of its right ones
 */
record SortKey(Value value, boolean ascends, boolean totalOrder) {
    /** The criteria of {@code a1 < b1 || (a1 == b1 && (...))}, the weightiest first, or null for any other region. */
    static @Nullable List<SortKey> allOf(Block comparator) {
        Map<Value, Value> twins = twins(comparator);
        List<SortKey> keys = new ArrayList<>();
        Value rest = comparator.terminator().operand(0);
        for (Operation or = rest.producer(HloMath.OR); or != null; or = rest.producer(HloMath.OR)) {
            SortKey key = strict(or.operand(0), twins);
            Operation and = or.operand(1).producer(HloMath.AND);
            Operation equal = and == null ? null : and.operand(0).producer(HloMath.COMPARE);
            if (key == null || and == null || equal == null || !key.tiesBy(equal, twins)) return null;
            keys.add(key);
            rest = and.operand(1);
        }
        SortKey last = strict(rest, twins);
        if (last == null) return null;
        keys.add(last);
        return keys;
    }

    private static @Nullable SortKey strict(Value test, Map<Value, Value> twins) {
        Operation compare = test.producer(HloMath.COMPARE);
        if (compare == null || !(compare.operand(0).element() instanceof DType dtype) || dtype.isComplex()) return null;
        HloEnum.Direction direction = compare.get(HloAttrs.DIRECTION);
        if (direction != HloEnum.Direction.LT && direction != HloEnum.Direction.GT) return null;
        for (int left = 0; left < 2; left++) {
            if (twins.get(compare.operand(left)) == compare.operand(1 - left))
                return new SortKey(
                        compare.operand(left), (direction == HloEnum.Direction.LT) == (left == 0), isTotal(compare));
        }
        return null;
    }

    private boolean tiesBy(Operation compare, Map<Value, Value> twins) {
        return compare.get(HloAttrs.DIRECTION) == HloEnum.Direction.EQ
                && isTotal(compare) == totalOrder
                && compare.operands().contains(value)
                && compare.operands().contains(twins.get(value));
    }

    private static boolean isTotal(Operation compare) {
        return compare.has(HloAttrs.COMPARE_TYPE)
                && compare.get(HloAttrs.COMPARE_TYPE) == HloEnum.CompareType.TOTALORDER;
    }

    /** For each value that is made from left arguments, the one that is made alike from the right ones. */
    private static Map<Value, Value> twins(Block body) {
        Map<Value, Value> twins = new HashMap<>();
        for (int i = 0; i < body.arguments().size(); i += 2) twins.put(body.argument(i), body.argument(i + 1));
        Map<List<Object>, Value> made = new HashMap<>();
        List<Operation> ops = body.ops().stream()
                .filter(op -> op.resultCount() == 1 && !op.has(Trait.CONSTANT))
                .toList();
        for (Operation op : ops) made.put(recipe(op, op.operands()), op.result());
        for (Operation op : ops) {
            List<Value> mirrored = new ArrayList<>();
            for (Value operand : op.operands()) {
                Value twin = operand.block() != body || operand.constant() != null ? operand : twins.get(operand);
                if (twin != null) mirrored.add(twin);
            }
            Value twin = mirrored.size() == op.operandCount() ? made.get(recipe(op, mirrored)) : null;
            if (twin != null) twins.put(op.result(), twin);
        }
        return twins;
    }

    private static List<Object> recipe(Operation op, List<Value> operands) {
        List<Object> parts =
                new ArrayList<>(List.of(op.def(), op.attributes(), op.result().type()));
        for (Value operand : operands) parts.add(Objects.requireNonNullElse(operand.constant(), operand));
        return parts;
    }
}
