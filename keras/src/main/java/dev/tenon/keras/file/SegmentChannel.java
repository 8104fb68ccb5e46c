package dev.tenon.keras.file;

import java.io.EOFException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;

/** Shows jHDF a file that is too large for a {@link ByteBuffer}. */
final class SegmentChannel implements SeekableByteChannel {
    private final MemorySegment data;
    private long position;

    SegmentChannel(MemorySegment data) {
        this.data = data;
    }

    /** Never reads less than is asked for: jHDF would fill up with the same bytes again. */
    @Override
    public int read(ByteBuffer target) throws EOFException {
        int count = target.remaining();
        if (count > size() - position) throw new EOFException();
        target.put(data.asSlice(position, count).asByteBuffer());
        position += count;
        return count;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public SeekableByteChannel position(long next) {
        position = next;
        return this;
    }

    @Override
    public long size() {
        return data.byteSize();
    }

    @Override
    public int write(ByteBuffer source) {
        throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long size) {
        throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public void close() {}
}
