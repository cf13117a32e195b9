package dev.rkshard.heat.monitor;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.traffic.NodeWork;
import java.util.List;

/**
 * One call, ready to be charged.
 *
 * @param keys all that it is charged to, that of its kind first
 * @param micros the time that it may have taken, or below 0 if that is unknown
 * @param firstOfRead false for one that followed another in a pipeline
 */
record HeardCall(
        NodeWork.Kind kind,
        List<KeyName> keys,
        long inputBytes,
        double micros,
        boolean firstOfRead,
        boolean inTransaction) {}
