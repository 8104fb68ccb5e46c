package dev.tenon.ir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class ShapeTest {
    @Provide
    Arbitrary<Shape> shapes() {
        return Arbitraries.longs()
                .between(-1, 2)
                .array(long[].class)
                .ofMaxSize(2)
                .map(Shape::of);
    }

    /** The static shapes, with sizes up to 3, that a shape can stand for. */
    private static List<Shape> instances(Shape shape) {
        List<Shape> found = List.of(shape);
        for (int i = 0; i < shape.rank(); i++) {
            int axis = i;
            if (shape.dim(axis) != Shape.UNKNOWN) continue;
            found = found.stream()
                    .flatMap(s -> LongStream.range(0, 4).mapToObj(n -> s.withDim(axis, n)))
                    .toList();
        }
        return found;
    }

    private static Optional<Shape> broadcast(Shape a, Shape b) {
        try {
            return Optional.of(a.broadcast(b));
        } catch (InvalidOpException e) {
            return Optional.empty();
        }
    }

    @Property(seed = "1")
    void mergeIsWhatBothAllow(@ForAll("shapes") Shape a, @ForAll("shapes") Shape b) {
        List<Shape> common =
                instances(a).stream().filter(instances(b)::contains).toList();
        assertThat(a.isCompatibleWith(b)).isEqualTo(!common.isEmpty());
        if (!common.isEmpty()) assertThat(instances(a.merge(b))).isEqualTo(common);
    }

    @Property(seed = "2")
    void joinAllowsBoth(@ForAll("shapes") Shape a, @ForAll("shapes") Shape b) {
        assertThat(instances(a)).allMatch(a.join(b)::isCompatibleWith);
        assertThat(a.join(b)).isEqualTo(b.join(a));
    }

    @Property(seed = "3")
    void broadcastHoldsWhateverTheUnknownSizesAre(@ForAll("shapes") Shape a, @ForAll("shapes") Shape b) {
        for (Shape x : instances(a)) {
            for (Shape y : instances(b)) {
                broadcast(x, y)
                        .ifPresent(
                                actual -> assertThat(instances(a.broadcast(b))).contains(actual));
                if (a.broadcastsTo(b)) assertThat(broadcast(x, y)).contains(y);
            }
        }
    }

    @Test
    void broadcastAlignsTheLastAxes() {
        assertThat(Shape.of(5, 1, -1).broadcast(Shape.of(4, 3))).isEqualTo(Shape.of(5, 4, 3));
        assertThat(Shape.of(3).broadcast(Shape.UNRANKED)).isEqualTo(Shape.UNRANKED);
        assertThatThrownBy(() -> Shape.of(2).broadcast(Shape.of(3))).hasMessage("shapes [2] and [3] do not broadcast");
        assertThat(Shape.of(1, 1).broadcastsTo(Shape.of(7))).isFalse();
        assertThat(Shape.of(1, 7).broadcastsTo(Shape.of(-1, 7))).isTrue();
    }

    @Test
    void axesCountFromEitherEnd() {
        Shape shape = Shape.of(2, 3, 4);
        assertThat(shape.dim(-1)).isEqualTo(4);
        assertThat(shape.insert(-1, 9)).isEqualTo(Shape.of(2, 3, 4, 9));
        assertThat(shape.remove(-3)).isEqualTo(Shape.of(3, 4));
        assertThatThrownBy(() -> shape.dim(3)).hasMessage("axis 3 is not in shape [2, 3, 4]");
    }

    @Test
    void sizeIsExactOrUnknownOrRefused() {
        assertThat(Shape.SCALAR.size()).isOne();
        assertThat(Shape.of(1 << 20, 1 << 20).size()).isEqualTo(1L << 40);
        assertThat(Shape.of(2, -5).size()).isEqualTo(Shape.UNKNOWN);
        assertThatThrownBy(() -> Shape.of(1L << 32, 1L << 32).size()).hasMessageContaining("too many elements");
    }
}
