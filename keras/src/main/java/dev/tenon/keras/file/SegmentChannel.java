package dev.tenon.keras.file;

import java.io.EOFException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;

/** Shows jHDF a mapped file, which may be too large for a {@link ByteBuffer}. */
final class SegmentChannel implements SeekableByteChannel {
    /** The head of a datatype message, and the types "two opaque bytes" and "a string of two bytes". */
    private static final long TYPE_MESSAGE = 0x1_0008_0003L, OPAQUE_PAIR = 0x2_0000_0015L, STRING_PAIR = 0x2_0000_0013L;

    private final MemorySegment data;
    private long position;

    SegmentChannel(MemorySegment data) {
        this.data = data;
    }

    /**
     * Never reads less than is asked for: jHDF would fill up with the same bytes again. It asks for more than a B-tree
     * node holds, and a node may be the last thing in the file, so zeros follow the end.
     */
    @Override
    public int read(ByteBuffer target) throws EOFException {
        int count = target.remaining();
        if (count > 0 && position >= size()) throw new EOFException();
        ByteBuffer read = target.slice().order(ByteOrder.LITTLE_ENDIAN);
        target.put(data.asSlice(position, Math.min(count, size() - position)).asByteBuffer());
        while (target.hasRemaining()) target.put((byte) 0);
        relabelBfloat16(read);
        position += count;
        return count;
    }

    /** h5py stores bfloat16 as an opaque type with no tag, which jHDF fails to parse. It does parse a string. */
    private static void relabelBfloat16(ByteBuffer header) {
        for (int at = Long.BYTES; at <= header.limit() - Long.BYTES; at += Long.BYTES) {
            if (header.getLong(at) == OPAQUE_PAIR && header.getLong(at - Long.BYTES) == TYPE_MESSAGE)
                header.putLong(at, STRING_PAIR);
        }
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
