package dev.tenon.ir;

/** The position and name of an operand in an op's declaration. */
public record Operand(int index, String name) {}
