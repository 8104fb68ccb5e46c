package dev.tenon.tensorflow.io;

/** Decompresses Snappy's raw format, in which early versions of TensorFlow wrote the index of a checkpoint. */
final class Snappy {
    /** No three bytes stand for more than 64. */
    private static final int MAX_RATIO = 22;

    private static final int LONGEST_INLINE_LITERAL = 60;

    private Snappy() {}

    static Message decompress(Message compressed) {
        Cursor in = compressed.cursor();
        long size = in.varint();
        require(size >= 0 && size <= Math.min((long) MAX_RATIO * compressed.size(), Message.MAX_BYTES));
        byte[] out = new byte[(int) size];
        int done = 0;
        while (in.hasMore()) {
            int tag = (int) in.unsigned(1);
            int kind = tag & 3;
            long length = kind == 1 ? (tag >> 2 & 7) + 4 : (tag >> 2) + 1;
            if (kind == 0 && length > LONGEST_INLINE_LITERAL)
                length = in.unsigned((int) length - LONGEST_INLINE_LITERAL) + 1;
            require(length <= size - done);
            if (kind == 0) {
                System.arraycopy(in.take(length).bytes(), 0, out, done, (int) length);
            } else {
                long distance = kind == 1 ? (tag >> 5) * 256L + in.unsigned(1) : in.unsigned(kind == 2 ? 2 : 4);
                require(distance > 0 && distance <= done);
                // A copy may overlap itself, and then repeats.
                for (int i = done; i < done + length; i++) out[i] = out[i - (int) distance];
            }
            done += (int) length;
        }
        require(done == size);
        return Message.of(out);
    }

    private static void require(boolean condition) {
        if (!condition) throw new MalformedException("a block cannot be decompressed");
    }
}
