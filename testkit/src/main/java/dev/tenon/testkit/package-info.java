/** Test support: real TensorFlow and the real TFLite interpreter as oracles, and the inputs to give them. */
@NullMarked
package dev.tenon.testkit;

import org.jspecify.annotations.NullMarked;
