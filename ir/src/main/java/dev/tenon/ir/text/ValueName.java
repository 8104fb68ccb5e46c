package dev.tenon.ir.text;

/** A mention of a value, such as {@code %x} or {@code %0#1}, and where in the text it is. */
public record ValueName(String name, int index, int position) {
    @Override
    public String toString() {
        return index == 0 ? name : name + "#" + index;
    }
}
