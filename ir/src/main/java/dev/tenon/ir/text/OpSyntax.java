package dev.tenon.ir.text;

import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;

/** A way of writing ops other than the generic one. */
public interface OpSyntax {
    /** Reads what follows an op's bare name, up to its location, and gives an op that is in no block. */
    Operation parse(OpParser parser, OpDef def, Location location);
}
