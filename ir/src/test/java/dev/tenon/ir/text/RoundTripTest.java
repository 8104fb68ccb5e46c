package dev.tenon.ir.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builder;
import dev.tenon.ir.Bytes;
import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Func;
import dev.tenon.ir.FunctionType;
import dev.tenon.ir.HandleType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Toy;
import dev.tenon.ir.Type;
import dev.tenon.ir.pass.Verifier;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RoundTripTest {
    private static final String EVERYTHING = resource("everything.mlir");

    private static String resource(String name) {
        try (InputStream in = RoundTripTest.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static IrModule parse(String text) {
        return MlirParser.parse(text, "test.mlir", List.of());
    }

    private static Attribute reread(Attribute attribute) {
        IrModule module = IrModule.create();
        module.op().setAttributes(Attributes.EMPTY.with("a", attribute));
        return parse(MlirPrinter.print(module)).op().attributes().find("a");
    }

    @Test
    void everyConstructPrintsAsItWasRead() {
        IrModule module = parse(EVERYTHING);
        Verifier.verify(module);
        assertThat(MlirPrinter.print(module)).isEqualTo(EVERYTHING);
    }

    @Test
    void aCopyPrintsTheSame() {
        assertThat(MlirPrinter.print(parse(EVERYTHING).copy())).isEqualTo(EVERYTHING);
    }

    @Test
    void lineEndsAndAByteOrderMarkDoNotMatter() {
        assertThat(MlirPrinter.print(parse("\uFEFF// note\r\n" + EVERYTHING.replace("\n", "\r\n"))))
                .isEqualTo(EVERYTHING);
    }

    @Property(seed = "1", tries = 2000)
    void attributesSurvive(@ForAll("attributes") Attribute attribute) {
        assertThat(reread(attribute)).isEqualTo(attribute);
    }

    @Property(seed = "2", tries = 500)
    void typesSurvive(@ForAll("types") Type type) {
        assertThat(reread(new Attribute.OfType(type))).isEqualTo(new Attribute.OfType(type));
    }

    @Test
    void aFloatSurvivesBeingRoundedTwice() {
        Tensor tensor = Tensor.ofFloats(Shape.SCALAR, Float.intBitsToFloat(0x15AE43FD));
        assertThat(reread(tensor)).isEqualTo(tensor);
    }

    @ParameterizedTest
    @EnumSource(names = {"F16", "BF16"})
    void everyHalfWidthFloatSurvives(DType type) {
        for (long from = 0; from < 1 << 16; from += 64) {
            Tensor bits = Tensor.ofLongs(
                    DType.U16, Shape.of(64), LongStream.range(from, from + 64).toArray());
            Tensor floats = bits.reinterpret(TensorType.of(type, 64));
            assertThat(reread(floats)).isEqualTo(floats);
        }
    }

    @Test
    void aLargeTensorIsPrintedAsItsBytes() {
        Tensor tensor = Tensor.ints(LongStream.range(0, 5000).toArray());
        assertThat(AttributePrinter.spell(tensor))
                .startsWith("dense<\"0x0000000001000000")
                .hasSize(40_030);
        assertThat(reread(tensor)).isEqualTo(tensor);
    }

    @Test
    void locationsSurvive() {
        List<Location> locations = List.of(
                Location.named("a/\"b\""), new Location("", "m.py", 3, 0), new Location("n", "dir/m.py", 7, 12));
        IrModule module = Toy.function((b, x) -> locations.stream()
                .map(location -> {
                    b.setLocation(location);
                    return b.call(Toy.NEG, x);
                })
                .toList());
        Func read = parse(MlirPrinter.print(module, MlirPrinter.Option.LOCATIONS))
                .functions()
                .getFirst();
        assertThat(read.results().stream().map(value -> value.producer().location()))
                .isEqualTo(locations);
    }

    @Test
    void aHalfBuiltModuleStillPrints() {
        IrModule module = IrModule.create();
        new Builder(Toy.CONST, module.addFunction("f").body(), Location.UNKNOWN)
                .call(Toy.NEG, new Block().addArgument(Toy.T));
        assertThat(MlirPrinter.print(module)).contains("\"toy.neg\"(<<undefined>>)");
    }

    @Property(seed = "3", tries = 3000)
    void aMistypedTextIsReadOrRefusedWithItsPlace(@ForAll("mistyped") String text) {
        IrModule module;
        try {
            module = parse(text);
        } catch (Diagnostic e) {
            assertThat(e.getMessage()).containsPattern("test\\.mlir:\\d+:\\d+");
            return;
        }
        String printed = MlirPrinter.print(module);
        assertThat(MlirPrinter.print(parse(printed))).isEqualTo(printed);
    }

    @Provide
    Arbitrary<String> mistyped() {
        return Arbitraries.randomValue(random -> {
            int at = random.nextInt(EVERYTHING.length());
            int end = random.nextInt(10) == 0
                    ? EVERYTHING.length()
                    : Math.min(at + random.nextInt(4), EVERYTHING.length());
            String typed =
                    random.nextBoolean() ? "" : String.valueOf(EVERYTHING.charAt(random.nextInt(EVERYTHING.length())));
            return EVERYTHING.substring(0, at) + typed + EVERYTHING.substring(end);
        });
    }

    @Provide
    Arbitrary<Attribute> attributes() {
        Arbitrary<String> names = Arbitraries.strings().ofMaxLength(6);
        Arbitrary<Attribute> leaves = Arbitraries.oneOf(List.<Arbitrary<? extends Attribute>>of(
                tensors(),
                tensors()
                        .filter(t -> t.size() > 0 && t.dtype().isInteger())
                        .map(t -> new Attribute.Int(t.asLong(), t.dtype())),
                tensors()
                        .filter(t -> t.size() > 0 && t.dtype().isFloat())
                        .map(t -> new Attribute.Real(t.asDouble(), t.dtype())),
                shapes(),
                bytes().map(Bytes::of),
                names.map(Attribute.Symbol::new),
                Arbitraries.of(new Attribute.Unit(), new Attribute.Bool(true), new Attribute.Bool(false))));
        return Arbitraries.recursive(
                () -> leaves,
                inner -> Arbitraries.oneOf(
                        inner.list().ofMaxSize(3).map(Attribute.Array::new),
                        Arbitraries.maps(names, inner).ofMaxSize(3).map(Attribute.Dict::new)),
                0,
                2);
    }

    @Provide
    Arbitrary<Type> types() {
        Arbitrary<ElementType> plain = Arbitraries.oneOf(Arbitraries.of(DType.class), quantized());
        Arbitrary<ElementType> handles = Combinators.combine(
                        Arbitraries.of(HandleType.Kind.class),
                        Combinators.combine(plain, shapes())
                                .as(TensorType::new)
                                .list()
                                .ofMaxSize(2))
                .as(HandleType::new);
        Arbitrary<Type> tensors =
                Combinators.combine(Arbitraries.oneOf(plain, handles), shapes()).as(TensorType::new);
        return Arbitraries.recursive(
                () -> tensors,
                inner -> Combinators.combine(
                                inner.list().ofMaxSize(2), inner.list().ofMaxSize(2))
                        .as(FunctionType::new),
                0,
                2);
    }

    private static Arbitrary<QuantizedType> quantized() {
        return Arbitraries.randomValue(random -> {
            DType storage = List.of(DType.I8, DType.U8, DType.I16, DType.I32).get(random.nextInt(4));
            int axis = random.nextInt(-1, 3);
            int count = axis == QuantizedType.PER_TENSOR ? 1 : random.nextInt(1, 4);
            List<Double> scales =
                    random.doubles(count, -20, 20).map(Math::exp).boxed().toList();
            List<Long> zeroPoints = random.longs(count, -1, 2).boxed().toList();
            long min = QuantizedType.lowest(storage) + random.nextInt(2);
            return new QuantizedType(storage, min, QuantizedType.highest(storage), DType.F32, scales, zeroPoints, axis);
        });
    }

    private static Arbitrary<Shape> shapes() {
        return Arbitraries.oneOf(
                Arbitraries.just(Shape.UNRANKED),
                Arbitraries.longs()
                        .between(-1, 9)
                        .array(long[].class)
                        .ofMaxSize(4)
                        .map(Shape::of));
    }

    private static Arbitrary<byte[]> bytes() {
        return Arbitraries.bytes().array(byte[].class).ofMaxSize(8);
    }

    /** Random bits, so every NaN, subnormal and extreme integer can occur. */
    private static Arbitrary<Tensor> tensors() {
        return Arbitraries.randomValue(random -> {
            DType dtype = List.of(DType.values()).get(random.nextInt(DType.values().length));
            TensorType type =
                    TensorType.of(dtype, random.longs(random.nextInt(4), 0, 8).toArray());
            int count = Tensor.lengthOf(type.shape());
            if (dtype == DType.BOOL)
                return Tensor.ofLongs(
                        dtype, type.shape(), random.longs(count, 0, 2).toArray());
            if (dtype != DType.STRING)
                return Tensor.of(type, MemorySegment.ofArray(draw(random, count * dtype.bytes())));
            return Tensor.ofStrings(
                    type,
                    Stream.generate(() -> draw(random, random.nextInt(3)))
                            .limit(count)
                            .toList());
        });
    }

    private static byte[] draw(Random random, int count) {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        return bytes;
    }
}
