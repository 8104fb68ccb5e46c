package dev.tenon.ir;

/** A type that a tensor can hold. */
public sealed interface ElementType extends Type permits DType, QuantizedType, HandleType, OpaqueType {}
