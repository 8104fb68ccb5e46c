package dev.tenon.cli;

import dev.tenon.SignatureInfo;
import dev.tenon.TensorInfo;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SortedMap;

/** Builds the text that commands print about a model. Every line is made safe for a terminal. */
final class Report {
    private static final int WIDTH = 100;

    private final StringBuilder text = new StringBuilder();

    void line(String line) {
        text.append(Terminal.printable(line)).append('\n');
    }

    void signature(SignatureInfo signature) {
        line("Signature " + signature.key());
        tensors(signature.inputs(), signature.outputs());
    }

    void tensors(List<TensorInfo> inputs, List<TensorInfo> outputs) {
        for (TensorInfo input : inputs) line("  input   " + input);
        for (TensorInfo output : outputs) line("  output  " + output);
    }

    /** The total, then each kind, most frequent first. */
    void operators(SortedMap<String, Integer> counts) {
        List<Map.Entry<String, Integer>> kinds = new ArrayList<>(counts.entrySet());
        kinds.sort(Map.Entry.comparingByValue(Comparator.reverseOrder()));
        long total = 0;
        for (int count : counts.values()) total += count;
        String line = total + (total == 1 ? " op" : " ops");
        String separator = ":";
        for (Map.Entry<String, Integer> kind : kinds) {
            String item = " " + kind.getValue() + " " + kind.getKey();
            line += separator;
            if (line.length() + item.length() >= WIDTH) {
                line(line);
                line = " ";
            }
            line += item;
            separator = ",";
        }
        line(line);
    }

    /** What the steps leave of the total went into writing the file. */
    void timings(SequencedMap<String, Duration> steps, Duration total) {
        line("Timing");
        Duration rest = total;
        for (Map.Entry<String, Duration> step : steps.entrySet()) {
            timing(step.getKey(), step.getValue());
            rest = rest.minus(step.getValue());
        }
        timing("write, and the rest", rest);
    }

    private void timing(String step, Duration time) {
        String millis = Units.tenths(time.toNanos() / 1e6);
        line(" ".repeat(Math.max(2, 9 - millis.length())) + millis + " ms  " + step);
    }

    void printTo(PrintStream stream) {
        stream.print(text);
    }
}
