package dev.tenon.ir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class OperationTest {
    private final Block block = new Block();
    private final Builder builder = new Builder(Toy.CONST, block, Location.UNKNOWN);
    private final Value x = block.addArgument(Toy.T);

    @Property(seed = "1", tries = 200)
    void useListsAndOpListsFollowAnyEdits(@ForAll long seed) {
        Random random = new Random(seed);
        List<Value> values = List.of(x, block.addArgument(Toy.T), block.addArgument(Toy.T));
        Supplier<Value> any = () -> values.get(random.nextInt(values.size()));
        List<Operation> ops = new ArrayList<>();
        block.ops().forEach(Operation::erase);
        for (int step = 0; step < 60; step++) {
            int at = ops.isEmpty() ? 0 : random.nextInt(ops.size());
            switch (ops.isEmpty() ? 0 : random.nextInt(6)) {
                case 0, 1 -> ops.add(builder.op(Toy.ADD, any.get(), any.get()).build());
                case 2 -> ops.remove(at).erase();
                case 3 -> ops.get(at).setOperand(random.nextInt(2), any.get());
                case 4 -> any.get().replaceAllUsesWith(any.get());
                default -> {
                    ops.getLast().moveBefore(ops.get(at));
                    ops.add(at, ops.removeLast());
                }
            }
            assertThat(block.ops()).isEqualTo(ops);
            for (Value value : values) {
                long count = ops.stream()
                        .mapToLong(op -> Collections.frequency(op.operands(), value))
                        .sum();
                assertThat(value.uses())
                        .hasSize((int) count)
                        .allMatch(use -> use.user().operand(use.index()) == value);
                assertThat(value.hasOneUse()).isEqualTo(count == 1);
            }
        }
    }

    private Operation scope(OpDef inner) {
        Block body = builder.block(List.of(Toy.T), Toy.YIELD, own -> List.of(builder.call(inner, own.getFirst(), x)));
        return builder.op(Toy.SCOPE).type(Toy.T).region(body).build();
    }

    @Test
    void erasingAnOpDropsTheUsesInItsRegions() {
        Operation scope = scope(Toy.ADD);
        assertThat(scope.captures()).containsExactly(x);
        scope.erase();
        assertThat(x.isUnused()).isTrue();
        assertThat(block.ops()).isEmpty();
    }

    @Test
    void aCopySharesOnlyWhatIsOutside() {
        Operation copy = scope(Toy.ADD).copy(new HashMap<>());
        assertThat(copy.body(0).first().operands()).containsExactly(copy.body(0).argument(0), x);
    }

    @Test
    void removingAnArgumentRenumbersTheRest() {
        Value second = block.addArgument(Toy.T);
        block.removeArgument(0);
        assertThat(second.index()).isZero();
    }

    @Test
    void theBuilderInfersTypesAndChecksStatedOnes() {
        Value column = block.addArgument(TensorType.of(DType.F32, -1, 1));
        assertThat(builder.call(Toy.ADD, x, column).shape()).isEqualTo(Shape.of(-1, 2));
        assertThat(builder.op(Toy.ADD, x, column)
                        .type(TensorType.of(DType.F32, 5, -1))
                        .value()
                        .shape())
                .isEqualTo(Shape.of(5, 2));
        assertThatThrownBy(() -> builder.op(Toy.NEG, x).element(DType.I32).value())
                .hasMessageContaining("is declared as");
    }

    @Test
    void attributesAreSortedAndTyped() {
        Attr<Integer> count = Attr.i32("count");
        Attributes attributes =
                Attributes.EMPTY.with(Attr.bool("z"), true).with(count, 3).with(count, 4);
        assertThat(attributes.toMap().keySet()).containsExactly("count", "z");
        assertThat(attributes.get(Attr.i64("count"))).isEqualTo(4);
        assertThat(attributes.without("count").get(count.orElse(1))).isOne();
        assertThatThrownBy(() -> attributes.get(Attr.string("count"))).hasMessage("attribute count cannot be 4");
        assertThatThrownBy(() -> attributes.with(Attr.i64("count"), 1L << 40).get(count))
                .hasMessageContaining("cannot be");
    }
}
