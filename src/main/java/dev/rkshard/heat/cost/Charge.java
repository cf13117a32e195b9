package dev.rkshard.heat.cost;

import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.Label;
import dev.rkshard.model.traffic.Client;
import dev.rkshard.model.traffic.NodeWork;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.ObjDoubleConsumer;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** What calls of one kind are charged for the whole window, while that is being worked out. Times are microseconds. */
final class Charge {
    final NodeWork.Command command;
    final NodeWork.Kind kind;
    /** Null for calls that MONITOR did not hear. */
    final NodeWork.@Nullable Calls heard;

    double calls;
    double commandMicros;
    double networkMicros;
    double bytes;
    /** Whether the server itself measured the command time. */
    boolean exact;
    /** For a script, the command that takes most of its time. */
    @Nullable
    String runs;

    Charge(NodeWork.Command command, NodeWork.Kind kind, NodeWork.@Nullable Calls heard, double calls) {
        this.command = command;
        this.kind = kind;
        this.heard = heard;
        this.calls = calls;
    }

    static Charge unheard(
            NodeWork.Command command, @Nullable Label script, @Nullable KeyId key, @Nullable Client client) {
        return new Charge(command, new NodeWork.Kind(command.name(), script, false, false, key, client), null, 0);
    }

    void addBytes(double amount) {
        bytes += amount;
    }

    double micros() {
        return commandMicros + networkMicros;
    }

    /** The keys that share the charge of a key's row, or examples of a family's. */
    List<KeyName> keys() {
        return heard != null
                ? heard.examples()
                : kind.key() == null ? List.of() : List.of(kind.key().key());
    }

    boolean publishes() {
        return command.name().endsWith("publish");
    }

    /** Whether its calls are known to touch nothing but its key. */
    boolean isOfOneKey() {
        return kind.key() != null && keys().size() == 1 && kind.script() == null && !publishes();
    }

    static double sum(Collection<Charge> charges, ToDoubleFunction<Charge> figure) {
        return charges.stream().mapToDouble(figure).sum();
    }

    /** Shares out an amount by weight. Returns what is left, which is all of it if nothing weighs anything. */
    static double share(
            Collection<Charge> charges,
            double amount,
            ToDoubleFunction<Charge> weight,
            ObjDoubleConsumer<Charge> give) {
        double[] weights = charges.stream().mapToDouble(weight).toArray();
        double all = Arrays.stream(weights).sum();
        if (all <= 0) {
            return amount;
        }
        int i = 0;
        for (Charge charge : charges) {
            give.accept(charge, amount * weights[i++] / all);
        }
        return 0;
    }
}
