package dev.rkshard.write;

import java.util.List;

/** Whoever runs a command that writes. */
public interface Operator {
    /** Says what is about to be written, and returns only if that is agreed to. */
    void confirm(String action);

    /** Tells of progress. */
    void note(String message);

    /** Shows the lines as they are, unwrapped. */
    void list(List<String> lines);
}
