package dev.tenon.cli;

import dev.tenon.report.Structure.Node;
import dev.tenon.report.Structure.Operand;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.eclipse.elk.alg.layered.LayeredLayoutProvider;
import org.eclipse.elk.alg.layered.options.GreedySwitchType;
import org.eclipse.elk.alg.layered.options.LayeredOptions;
import org.eclipse.elk.core.data.LayoutMetaDataService;
import org.eclipse.elk.core.options.Direction;
import org.eclipse.elk.core.options.EdgeRouting;
import org.eclipse.elk.core.util.NullElkProgressMonitor;
import org.eclipse.elk.graph.ElkEdge;
import org.eclipse.elk.graph.ElkEdgeSection;
import org.eclipse.elk.graph.ElkNode;
import org.eclipse.elk.graph.util.ElkGraphUtil;

/**
 * Where a graph's nodes and edges are drawn, as the Eclipse Layout Kernel places them.
 *
 * @param corners the top left corner of each node
 */
record GraphLayout(List<Point> corners, List<Edge> edges) {
    static final int NODE_WIDTH = 184;
    static final int NODE_HEIGHT = 42;
    static final int MOST_NODES = 10_000;
    /** ELK's work grows with the rows that edges pass, and one mask that every layer reads makes those quadratic. */
    private static final int MOST_ROWS_PASSED = 10_000;
    /** Routing at right angles compares each edge between two rows with every other. */
    private static final int MOST_SQUARE_EDGES = 200;
    /** ELK recurses along edges. */
    private static final long STACK_BYTES = 256L << 20;

    record Point(long x, long y) {
        Point(double x, double y) {
            this(Math.round(x), Math.round(y));
        }
    }

    /** One that is too long to route has no points. */
    record Edge(int from, int to, List<Point> points) {}

    private record Link(int from, int to, int row, int rowsPassed) {}

    /** Is empty for more than {@link #MOST_NODES}. */
    static GraphLayout of(List<Node> nodes) {
        if (nodes.size() > MOST_NODES) return new GraphLayout(List.of(), List.of());
        return CompletableFuture.supplyAsync(
                        () -> place(nodes),
                        task -> Thread.ofPlatform()
                                .daemon()
                                .stackSize(STACK_BYTES)
                                .start(task))
                .join();
    }

    private static GraphLayout place(List<Node> nodes) {
        ElkNode root = emptyGraph();
        List<ElkNode> boxes = new ArrayList<>();
        for (int i = 0; i < nodes.size(); i++) {
            boxes.add(ElkGraphUtil.createNode(root));
            boxes.getLast().setDimensions(NODE_WIDTH, NODE_HEIGHT);
        }
        List<Link> links = shortestFirst(nodes);
        List<ElkEdge> routed = new ArrayList<>();
        long passed = 0;
        int[] arriving = new int[nodes.size()];
        for (Link link : links) {
            passed += link.rowsPassed;
            if (passed > MOST_ROWS_PASSED) break;
            if (++arriving[link.row] > MOST_SQUARE_EDGES)
                root.setProperty(LayeredOptions.EDGE_ROUTING, EdgeRouting.POLYLINE);
            routed.add(ElkGraphUtil.createSimpleEdge(boxes.get(link.from), boxes.get(link.to)));
        }
        new LayeredLayoutProvider().layout(root, new NullElkProgressMonitor());
        List<Edge> edges = new ArrayList<>();
        for (int i = 0; i < links.size(); i++) {
            List<Point> points = i < routed.size() ? route(routed.get(i)) : List.of();
            edges.add(new Edge(links.get(i).from, links.get(i).to, points));
        }
        return new GraphLayout(
                boxes.stream().map(box -> new Point(box.getX(), box.getY())).toList(), edges);
    }

    private static ElkNode emptyGraph() {
        LayoutMetaDataService.getInstance(); // registers the options' default values
        ElkNode root = ElkGraphUtil.createGraph();
        root.setProperty(LayeredOptions.DIRECTION, Direction.DOWN);
        root.setProperty(LayeredOptions.THOROUGHNESS, 2);
        root.setProperty(LayeredOptions.CROSSING_MINIMIZATION_GREEDY_SWITCH_TYPE, GreedySwitchType.OFF);
        root.setProperty(LayeredOptions.SPACING_NODE_NODE_BETWEEN_LAYERS, 24.0);
        root.setProperty(LayeredOptions.SPACING_EDGE_NODE_BETWEEN_LAYERS, 16.0);
        root.setProperty(LayeredOptions.SPACING_EDGE_NODE, 18.0);
        return root;
    }

    private static List<Link> shortestFirst(List<Node> nodes) {
        int[] rows = new int[nodes.size()];
        List<Link> links = new ArrayList<>();
        for (int to = 0; to < rows.length; to++) {
            int[] sources = nodes.get(to).operands().stream()
                    .mapToInt(Operand::from)
                    .filter(from -> from >= 0)
                    .distinct()
                    .toArray();
            for (int from : sources) rows[to] = Math.max(rows[to], rows[from] + 1);
            for (int from : sources) links.add(new Link(from, to, rows[to], rows[to] - rows[from] - 1));
        }
        links.sort(Comparator.comparingInt(Link::rowsPassed));
        return links;
    }

    private static List<Point> route(ElkEdge edge) {
        List<Point> points = new ArrayList<>();
        for (ElkEdgeSection section : edge.getSections()) {
            points.add(new Point(section.getStartX(), section.getStartY()));
            section.getBendPoints().forEach(bend -> points.add(new Point(bend.getX(), bend.getY())));
            points.add(new Point(section.getEndX(), section.getEndY()));
        }
        return points;
    }
}
