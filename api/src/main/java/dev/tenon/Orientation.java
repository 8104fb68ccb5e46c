package dev.tenon;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** How a camera was held, as EXIF numbers it: 1 is upright, 2 to 4 are mirrored or upside down, and 5 to 8 lie on a side. */
record Orientation(int code) {
    private static final Orientation UPRIGHT = new Orientation(1);
    private static final short START_OF_IMAGE = (short) 0xFFD8;
    private static final short START_OF_SCAN = (short) 0xFFDA;
    private static final short APP1 = (short) 0xFFE1;
    private static final int EXIF = 0x45786966;
    private static final short TAG = 0x0112;
    private static final int ENTRY_BYTES = 12;

    /** That of a JPEG file. Any other file, and one whose EXIF is damaged, is upright. */
    static Orientation of(byte[] file) {
        ByteBuffer jpeg = ByteBuffer.wrap(file);
        try {
            if (jpeg.getShort(0) != START_OF_IMAGE) return UPRIGHT;
            for (int at = 2; jpeg.getShort(at) != START_OF_SCAN; at += 2 + jpeg.getChar(at + 2)) {
                if (jpeg.getShort(at) == APP1 && jpeg.getInt(at + 4) == EXIF)
                    return inTiff(jpeg.slice(at + 10, file.length - at - 10));
            }
            return UPRIGHT;
        } catch (IndexOutOfBoundsException _) {
            return UPRIGHT;
        }
    }

    private static Orientation inTiff(ByteBuffer tiff) {
        tiff.order(tiff.get(0) == 'I' ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
        int directory = tiff.getInt(4);
        for (int i = 0; i < tiff.getChar(directory); i++) {
            int entry = directory + 2 + i * ENTRY_BYTES, code = tiff.getChar(entry + 8);
            if (tiff.getShort(entry) == TAG && code >= 1 && code <= 8) return new Orientation(code);
        }
        return UPRIGHT;
    }

    boolean transposes() {
        return code >= 5;
    }

    /** The sizes are those of the plane as it is stored. */
    float[] upright(float[] plane, int width, int height) {
        if (code == 1) return plane;
        boolean flipsX = code == 2 || code == 3 || code == 7 || code == 8;
        boolean flipsY = code == 3 || code == 4 || code == 6 || code == 7;
        float[] turned = new float[plane.length];
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                float pixel = plane[(flipsY ? height - 1 - y : y) * width + (flipsX ? width - 1 - x : x)];
                turned[transposes() ? x * height + y : y * width + x] = pixel;
            }
        }
        return turned;
    }
}
