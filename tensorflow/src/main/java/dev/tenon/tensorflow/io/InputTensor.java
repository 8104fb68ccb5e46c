package dev.tenon.tensorflow.io;

import dev.tenon.ir.Shape;
import org.jspecify.annotations.Nullable;

/** An input of a signature, or a tensor of the graph as {@code node} or {@code node:1}. A null shape keeps the model's. */
public record InputTensor(String name, @Nullable Shape shape) {}
