package dev.tenon.stablehlo.bytecode;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Type;
import dev.tenon.ir.bytecode.Codec;
import dev.tenon.ir.bytecode.Decoder;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.ops.HloBounds;
import dev.tenon.stablehlo.types.HloTypes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the {@code stablehlo} dialect from ordinary bytecode. */
final class HloCodec implements Codec {
    @Override
    public String dialect() {
        return Hlo.STABLEHLO.name();
    }

    @Override
    public List<List<Property>> layouts(String op) {
        VhloOps.Row row = VhloOps.find(op.substring(dialect().length() + 1));
        if (row == null) return List.of();
        return List.of(layout(row, 1), layout(row, 2));
    }

    private static List<Property> layout(VhloOps.Row row, int version) {
        return row.slots().stream()
                .filter(slot -> slot.isIn(version))
                .map(slot -> new Property(slot.name(), slot.optional()))
                .sorted(Comparator.comparing(Property::name))
                .toList();
    }

    @Override
    public @Nullable Attribute attribute(int code, Decoder in) {
        for (Enums kind : Enums.values()) if (kind.hloCode == code) return kind.read(in);
        return switch (code) {
            case 1 -> Struct.CHANNEL_HANDLE.read(in);
            case 4 -> Struct.CONV.read(in);
            case 5 -> Struct.DOT.read(in);
            case 7 -> indexing(Struct.GATHER, in);
            case 11 -> indexing(Struct.SCATTER, in);
            case 13 -> bounds(in);
            case 14 -> Struct.OUTPUT_OPERAND_ALIAS.read(in);
            case 15 -> Struct.DOT_ALGORITHM.read(in);
            case 17 -> Struct.RESULT_ACCURACY.read(in);
            default -> null;
        };
    }

    /** Lists of axes, and one axis, which takes a byte. Before 1.1 there were no lists of batch axes. */
    private static Attribute indexing(Struct kind, Decoder in) {
        List<Attribute> parts = new ArrayList<>();
        while (in.remaining() > 1 && parts.size() < kind.parts.size() - 1) parts.add(Struct.ints(in.signeds()));
        parts.add(Struct.integer(in.signed()));
        if (parts.size() == kind.parts.size() - 2) parts.addAll(2, List.of(Struct.ints(), Struct.ints()));
        if (parts.size() != kind.parts.size()) throw in.fault("lists of axes are missing");
        return kind.join(parts);
    }

    @Override
    public @Nullable Type type(int code, Decoder in) {
        return code == 0 ? HloTypes.TOKEN : code == 1 ? future(in) : null;
    }

    static Type future(Decoder in) {
        return in.spelledType(HloTypes.future(in.types()).toString());
    }

    static Attribute bounds(Decoder in) {
        return new HloBounds(
                Arrays.stream(Shape.of(in.signeds()).dims()).boxed().toList());
    }
}
