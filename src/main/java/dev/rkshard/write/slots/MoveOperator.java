package dev.rkshard.write.slots;

import dev.rkshard.write.Operator;
import java.util.List;

/** Whoever runs apply, and may have to settle keys by hand. */
public interface MoveOperator extends Operator {
    /** Shows the lines as they are, unwrapped. */
    void list(List<String> lines);
}
