package dev.tenon.plugin;

import java.nio.file.Path;

/**
 * One run of {@code tenon convert}.
 *
 * @param output the result's path among the resources
 */
public record Conversion(String name, Path model, String output, Flags flags) {}
