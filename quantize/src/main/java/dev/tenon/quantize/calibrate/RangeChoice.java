package dev.tenon.quantize.calibrate;

/** How a value's range follows from what was seen of it. */
public sealed interface RangeChoice {
    /** Clips nothing. */
    record MinMax() implements RangeChoice {}

    /** Clips at most {@code 100 - percent} per cent of the elements at each end. */
    record Percentile(double percent) implements RangeChoice {}

    /** Balances the error of clipping against that of rounding. */
    record LeastError() implements RangeChoice {}
}
