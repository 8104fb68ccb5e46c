/**
 * Converts TensorFlow models to .tflite files. Start at {@link dev.tenon.Tenon}.
 *
 * <p>Every object here is immutable and can be shared between threads. Whatever is wrong with a model, an option or a
 * file is reported as a {@link dev.tenon.TenonException}.
 */
package dev.tenon;
