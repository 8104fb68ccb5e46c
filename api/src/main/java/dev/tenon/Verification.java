package dev.tenon;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** How the results of a converted model compare with those of its source. */
public final class Verification {
    private final List<Output> outputs;
    private final Optional<Departure> firstDeparture;

    /**
     * The worst that was seen of one output.
     *
     * @param error the largest difference, as a fraction of the largest magnitude in the source's output; infinite if
     *     the two differ in shape, in a string, or in where they are finite
     * @param tolerance the largest error that passes
     * @param detail where the error is, as a phrase that is safe to print; empty if there is none
     */
    public record Output(String signature, String name, double error, double tolerance, String detail) {
        /** Returns whether the error is within the tolerance. */
        public boolean passed() {
            return error <= tolerance;
        }
    }

    /**
     * A tensor of the file that differs from the source's, and from which a path of such tensors leads to a wrong output.
     *
     * @param tensor its name in the file
     * @param operator the operator that computes it, such as {@code conv_2d}
     * @param node the op of the source that it stands for, with its name
     * @param error as for an {@link Output}
     */
    public record Departure(String tensor, String operator, String node, double error) {}

    Verification(List<Output> outputs, Optional<Departure> firstDeparture) {
        this.outputs = List.copyOf(outputs);
        this.firstDeparture = firstDeparture;
    }

    /** Returns whether every output is within its tolerance. */
    public boolean passed() {
        return outputs.stream().allMatch(Output::passed);
    }

    /** Returns each output of each signature, in the file's order. */
    public List<Output> outputs() {
        return outputs;
    }

    /** Returns where a mismatch begins. It is empty if there is none, or if the file is right when run by the reference loops. */
    public Optional<Departure> firstDeparture() {
        return firstDeparture;
    }

    /**
     * Returns this verification if it passed.
     *
     * @throws TenonException with the code {@code mismatch}, naming the wrong outputs and the first departure
     */
    public Verification orThrow() {
        if (passed()) return this;
        List<Diagnostic.Detail> details = new ArrayList<>();
        for (Output output : outputs) {
            if (output.passed()) continue;
            String size = Double.isInfinite(output.error)
                    ? ""
                    : "the error is " + spell(output.error) + ", over the tolerance of " + spell(output.tolerance)
                            + ": ";
            details.add(new Diagnostic.Detail(
                    "output " + Texts.quote(output.name) + " of " + Texts.quote(output.signature),
                    size + output.detail,
                    ""));
        }
        details.add(firstDeparture
                .map(first -> new Diagnostic.Detail(
                        "the first tensor that departs is " + Texts.quote(first.tensor) + ", from " + first.operator,
                        "it differs from " + first.node
                                + (Double.isInfinite(first.error) ? "" : " by " + spell(first.error)),
                        "if Tenon converted this source, report it; if the error is only rounding, raise --tolerance"))
                .orElse(new Diagnostic.Detail(
                        "",
                        "the file is right when plain loops run it, so the fault is in Tenon's runtime, or in rounding",
                        "report it, or raise --tolerance")));
        throw TenonException.of(
                new Diagnostic("mismatch", "the converted model does not compute what its source does", details));
    }

    private static String spell(double error) {
        return String.format(Locale.ROOT, "%.1e", error);
    }
}
