package dev.tenon.keras.file;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.function.Supplier;

/** A weight in a file, whose elements are not read until it is known to fit. */
record Stored(String name, Shape shape, Supplier<Tensor> reader) {}
