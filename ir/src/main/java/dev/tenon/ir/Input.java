package dev.tenon.ir;

/** What a {@link Builder} accepts as an operand: a value, or a tensor that it turns into a constant. */
public sealed interface Input permits Value, Tensor {}
