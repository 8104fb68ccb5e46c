package dev.tenon.cli;

import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** A subcommand. It declares its options in code, since reading annotations would slow every start. */
interface Command {
    /** A new declaration, whose user object is this command. */
    CommandSpec spec();

    /** Returning means success; {@link Failures} reports whatever is thrown. */
    void run(ParseResult arguments, Terminal terminal);
}
