package dev.tenon.quantize.integer;

import dev.tenon.ir.Operation;

/** An op that an integer mode left in float. The reason is a clause, such as "it has no int8 kernel". */
public record FloatOp(Operation op, String reason) {}
