package dev.tenon.lowering.control;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.lowering.Conversions;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.TestFunction;
import dev.tenon.testkit.TestGraph;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.tensorflow.proto.DataType;

/** Builds functional control flow in a test graph. The functions see their arguments as a list. */
final class Flow {
    interface Body {
        List<? extends GraphValue> of(TestGraph f, List<GraphValue> arguments);
    }

    private static final AtomicInteger NAMES = new AtomicInteger();

    private Flow() {}

    static TestFunction function(TestGraph g, List<DataType> types, Body body) {
        return g.function("f" + NAMES.incrementAndGet(), f -> {
            List<GraphValue> arguments = new ArrayList<>();
            for (DataType type : types) arguments.add(f.input("a" + arguments.size(), type));
            return body.of(f, arguments);
        });
    }

    static GraphNode call(TestGraph g, List<DataType> types, List<?> operands, Body body) {
        return g.op("StatefulPartitionedCall", operands).attr("f", function(g, types, body));
    }

    static GraphNode branch(
            TestGraph g, Object condition, List<DataType> types, List<?> operands, Body ifTrue, Body ifFalse) {
        return g.op("If", condition, operands)
                .attr("then_branch", function(g, types, ifTrue))
                .attr("else_branch", function(g, types, ifFalse));
    }

    static GraphNode loop(TestGraph g, List<DataType> types, List<?> operands, Body condition, Body body) {
        return g.op("While", operands)
                .attr("cond", function(g, types, condition))
                .attr("body", function(g, types, body));
    }

    /** A loop of {@code count} turns. The body gets the turn's number after its values, which are results 0, 1 and so on. */
    static GraphNode repeat(TestGraph g, Object count, List<DataType> types, List<?> operands, Body body) {
        int turn = types.size();
        return loop(
                g,
                Stream.concat(types.stream(), Stream.of(DataType.DT_INT32, DataType.DT_INT32))
                        .toList(),
                Stream.<Object>concat(operands.stream(), Stream.of(0, count)).toList(),
                (f, a) -> List.of(f.op("Less", a.get(turn), a.getLast())),
                (f, a) -> {
                    List<GraphValue> next = new ArrayList<>(body.of(f, a));
                    next.add(f.op("AddV2", a.get(turn), 1));
                    next.add(f.op("Identity", a.getLast()));
                    return next;
                });
    }

    /**
     * One call for each value of the integer input {@code n}. The other inputs keep their sizes: once an XNNPACK without
     * subgraph reshaping has taken part of an IF or WHILE, the next resize fails, whichever converter wrote the file.
     */
    static List<Map<String, Tensor>> calls(TestGraph g, int... values) {
        List<Map<String, Tensor>> calls = new ArrayList<>();
        for (int value : values) {
            Map<String, Tensor> feeds = new HashMap<>(Conversions.randomFeeds(g, 3));
            feeds.put("n", Tensor.scalar(DType.I32, value));
            calls.add(feeds);
        }
        return calls;
    }
}
