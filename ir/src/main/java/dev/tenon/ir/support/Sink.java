package dev.tenon.ir.support;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;

/** Buffers writes to a channel. It takes any segment, though only those over bytes can be viewed as a ByteBuffer. */
public final class Sink {
    private static final int CAPACITY = 256 << 10;

    private final WritableByteChannel channel;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(CAPACITY);
    private final MemorySegment memory = MemorySegment.ofBuffer(buffer);
    private int filled;
    private long position;

    public Sink(WritableByteChannel channel) {
        this.channel = channel;
    }

    public void write(MemorySegment data) throws IOException {
        for (long done = 0; done < data.byteSize(); ) {
            int count = (int) Math.min(data.byteSize() - done, CAPACITY - filled);
            MemorySegment.copy(data, done, memory, filled, count);
            done += count;
            filled += count;
            if (filled == CAPACITY) flush();
        }
        position += data.byteSize();
    }

    /** Writes zeros up to a position, unless that is behind. */
    public void padTo(long target) throws IOException {
        write(MemorySegment.ofArray(new byte[Math.toIntExact(Math.max(target - position, 0))]));
    }

    public void flush() throws IOException {
        buffer.clear().limit(filled);
        while (buffer.hasRemaining()) channel.write(buffer);
        Progress.add(Progress.BYTES, filled);
        filled = 0;
    }
}
