package dev.rkshard.split;

/** Whoever runs a split. */
public interface Operator {
    /** Says what is about to be written, and returns only if that is agreed to. */
    void confirm(String action);

    /** Tells of progress. */
    void note(String message);
}
