package dev.tenon.quantize.calibrate;

/** For each index of a value's last axis: its least, greatest and mean element. */
@SuppressWarnings("ArrayRecordComponent") // copies that the caller owns, and never compares
public record Channels(float[] low, float[] high, float[] mean) {}
