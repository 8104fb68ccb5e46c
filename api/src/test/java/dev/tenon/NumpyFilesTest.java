package dev.tenon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NumpyFilesTest {
    @TempDir
    Path folder;

    private static byte[] npy(int version, String dictionary, String hex) {
        byte[] text = (dictionary + "\n").getBytes(UTF_8), data = HexFormat.of().parseHex(hex.replace(" ", ""));
        ByteBuffer file = ByteBuffer.allocate((version == 1 ? 10 : 12) + text.length + data.length)
                .order(ByteOrder.LITTLE_ENDIAN);
        file.put((byte) 0x93).put("NUMPY".getBytes(UTF_8)).put((byte) version).put((byte) 0);
        if (version == 1) file.putShort((short) text.length);
        else file.putInt(text.length);
        return file.put(text).put(data).array();
    }

    private static byte[] npy(String descr, String shape, String hex) {
        return npy(1, "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }", hex);
    }

    private NdArray read(byte[] npy) throws IOException {
        return NumpyFiles.read(Files.write(folder.resolve("x.npy"), npy)).get("x");
    }

    private void assertRefused(byte[] file, String code, String words) {
        assertThatExceptionOfType(TenonException.class)
                .isThrownBy(() -> read(file))
                .withMessageStartingWith("error[" + code + "]")
                .withMessageContaining(words);
    }

    @ParameterizedTest
    @CsvSource({
        "|b1, 00 07, bool, 0, 1",
        "|i1, ff 02, int8, -1, 2",
        "|u1, ff 02, uint8, 255, 2",
        "<i2, feff 0001, int16, -2, 256",
        ">u2, fffe 0001, uint16, 65534, 1",
        ">i4, ffffffff 00000100, int32, -1, 256",
        "<u4, ffffffff 01000000, uint32, 4294967295, 1",
        ">i8, 0000000100000000 fffffffffffffffe, int64, 4294967296, -2",
        "<f2, 003c 00c1, float16, 1, -2.5",
        ">f4, 3f800000 c0200000, float32, 1, -2.5",
        "<f8, 000000000000f03f 00000000000004c0, float64, 1, -2.5"
    })
    void readsNumbersInEitherByteOrder(String descr, String hex, String type, double first, double second)
            throws IOException {
        NdArray array = read(npy("'" + descr + "'", "(2,)", hex));
        assertThat(array.elementType()).isEqualTo(type);
        assertThat(array.doubles()).containsExactly(first, second);
    }

    @Test
    void swapsEachPartOfAComplexNumber() throws IOException {
        assertThat(read(npy("'>c8'", "()", "3f800000 40000000")))
                .isEqualTo(read(npy("'<c8'", "()", "0000803f 00000040")));
    }

    @Test
    void readsPaddedStrings() throws IOException {
        assertThat(read(npy("'|S3'", "(3,)", "610000 620063 000000")).strings()).containsExactly("a", "b\0c", "");
        assertThat(read(npy("'<U2'", "(2,)", "00010000 00000000 00f60100 61000000"))
                        .strings())
                .containsExactly("Ā", "😀a");
        assertThat(read(npy("'>U2'", "()", "00000100 00000000")).strings()).containsExactly("Ā");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void readsFortranOrderUnderEveryHeaderVersion(int version) throws IOException {
        String header = "{\"shape\":(2L,3L,2L),'fortran_order':True,'descr':'|u1'}";
        NdArray array = read(npy(version, header, "00 06 02 08 04 0a 01 07 03 09 05 0b"));
        assertThat(array.shape()).containsExactly(2L, 3L, 2L);
        assertThat(array.longs()).containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
    }

    @Test
    void readsACompressedArchiveInItsOrder() throws IOException {
        Path file = folder.resolve("arrays.npz");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
            for (String name : List.of("z", "scope/a:0")) {
                zip.putNextEntry(new ZipEntry(name + ".npy"));
                zip.write(npy("'|u1'", "(1000,)", "05".repeat(1000)));
            }
        }
        assertThat(NumpyFiles.read(file).keySet()).containsExactly("z", "scope/a:0");
        assertThat(NumpyFiles.read(file).get("z").longs()).hasSize(1000).containsOnly(5);
    }

    @Test
    void readsWhatItWrites() {
        Map<String, NdArray> arrays = new LinkedHashMap<>();
        for (String type : List.of("bool", "int8", "uint16", "int32", "uint64", "float16", "float64", "complex128")) {
            int width = type.equals("bool") ? 1 : Integer.parseInt(type.replaceAll("\\D", "")) / 8;
            byte[] bytes = new byte[6 * width];
            new Random(width).nextBytes(bytes);
            arrays.put(type, NdArray.ofBytes(type, bytes, 2, 3));
        }
        arrays.put("scalar", NdArray.ofFloats(new float[] {1.5f}));
        arrays.put("empty", NdArray.ofLongs(new long[0], 3, 0));
        arrays.put("größe", NdArray.ofStrings(List.of("", "für"), 2));
        NumpyFiles.write(folder.resolve("all.npz"), arrays);
        assertThat(NumpyFiles.read(folder.resolve("all.npz"))).containsExactlyEntriesOf(arrays);
    }

    @Test
    void writesBfloat16AsFloat32AfterAnAlignedHeader() throws IOException {
        Path file = folder.resolve("y.npy");
        NumpyFiles.write(file, Map.of("any", NdArray.ofBytes("bfloat16", new byte[] {(byte) 0x80, 0x3f}, 1)));
        assertThat(NumpyFiles.read(file)).isEqualTo(Map.of("y", NdArray.ofFloats(new float[] {1}, 1)));
        assertThat(Files.size(file) % 64).isEqualTo(Float.BYTES);
    }

    @Test
    void aNpyHoldsOneArray() {
        NdArray one = NdArray.ofInts(new int[] {1});
        assertThatExceptionOfType(TenonException.class)
                .isThrownBy(() -> NumpyFiles.write(folder.resolve("y.npy"), Map.of("a", one, "b", one)))
                .withMessageContaining("name a .npz");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void refusesWhatNoModelTakes() {
        assertRefused(npy("'|O'", "(1,)", "8004"), "unsupported-type", "pickled");
        assertRefused(npy("[('a', '<f4')]", "(1,)", "00000000"), "unsupported-type", "named fields");
        assertRefused(npy("'<M8[ns]'", "()", "0000000000000000"), "unsupported-type", "M8");
        assertRefused(npy("'<f16'", "(0,)", ""), "unsupported-type", "f16");
    }

    @Test
    void doesNotTrustTheHeader() {
        assertRefused(npy("'<f4'", "(500000000,)", "00000000"), "corrupt-file", "1999999996 bytes early");
        assertRefused(npy("'<f4'", "(4294967296, 4294967296)", ""), "too-large", "2 GiB");
        assertRefused(npy("'<f4'", "(0, 4294967296, 4294967296)", ""), "too-large", "2 GiB");
        assertRefused(npy("'<f4'", "(-1,)", ""), "corrupt-file", "shape");
        assertRefused(npy("'<U1'", "()", "ffffffff"), "corrupt-file", "Unicode");
        assertRefused(npy(4, "{}", ""), "corrupt-file", "version");
        assertRefused(new byte[0], "unknown-format", "empty");
    }

    @Test
    void readsAnArchiveThatIsNotAPlainFile() throws IOException {
        Map<String, NdArray> arrays = Map.of("x", NdArray.ofInts(new int[] {1, 2}, 2));
        NumpyFiles.write(folder.resolve("x.npz"), arrays);
        try (FileSystem jar = FileSystems.newFileSystem(folder.resolve("app.jar"), Map.of("create", true))) {
            assertThat(NumpyFiles.read(Files.copy(folder.resolve("x.npz"), jar.getPath("x.npz"))))
                    .isEqualTo(arrays);
        }
    }
}
