package dev.tenon.quantize.calibrate;

import dev.tenon.ir.Tensor;
import java.util.List;

/** The inputs of one call, in the signature's order. */
public record Sample(String signature, List<Tensor> inputs) {}
