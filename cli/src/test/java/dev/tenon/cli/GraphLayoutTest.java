package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.report.Structure.Node;
import dev.tenon.report.Structure.Operand;
import dev.tenon.report.Structure.Role;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GraphLayoutTest {
    private static Node reading(int... sources) {
        List<Operand> operands = IntStream.of(sources)
                .mapToObj(from -> new Operand("", from, ""))
                .toList();
        return new Node(Role.OP, "add", "", operands, List.of(), Map.of(), 0, 0, "", "", List.of(), List.of());
    }

    /** One node feeds a row of this many, and one reads them all. */
    private static GraphLayout fan(int width) {
        List<Node> nodes = new ArrayList<>(List.of(reading()));
        nodes.addAll(Collections.nCopies(width, reading(0)));
        nodes.add(reading(IntStream.rangeClosed(1, width).toArray()));
        return GraphLayout.of(nodes);
    }

    private static boolean isSquare(GraphLayout.Edge edge) {
        List<GraphLayout.Point> points = edge.points();
        return IntStream.range(1, points.size())
                .allMatch(i -> points.get(i - 1).x() == points.get(i).x()
                        || points.get(i - 1).y() == points.get(i).y());
    }

    @Test
    void aNarrowGraphIsRoutedAtRightAngles() {
        assertThat(fan(5).edges()).hasSize(10).allMatch(GraphLayoutTest::isSquare);
    }

    @Test
    void aWideGraphHasSlantedEdgesAndNoOverlap() {
        int width = 250;
        GraphLayout layout = fan(width);
        assertThat(layout.edges())
                .hasSize(2 * width)
                .allMatch(edge -> edge.points().size() >= 2)
                .anyMatch(edge -> !isSquare(edge));
        long[] lefts = layout.corners().subList(1, 1 + width).stream()
                .mapToLong(GraphLayout.Point::x)
                .sorted()
                .toArray();
        for (int i = 1; i < width; i++) assertThat(lefts[i] - lefts[i - 1]).isGreaterThan(GraphLayout.NODE_WIDTH);
    }
}
