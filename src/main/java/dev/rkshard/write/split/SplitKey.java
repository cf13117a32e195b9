package dev.rkshard.write.split;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.plan.split.Routing;
import dev.rkshard.plan.split.SplitPlan;
import dev.rkshard.redis.ReadCommand;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One collection of a plan: the source, its pieces, and the two names that a split uses in the source's slot.
 *
 * @param fieldExpiry whether it is a hash on a server whose fields can expire
 * @param isRetired whether the source goes by its retired name
 */
record SplitKey(SplitPlan.Companion planned, Routing routing, boolean fieldExpiry, boolean isRetired) {
    KeyName source() {
        return isRetired ? retired() : planned.key();
    }

    SplitKey asRetired() {
        return new SplitKey(planned, routing, fieldExpiry, true);
    }

    int pieceCount() {
        return planned.targets().size();
    }

    KeyType type() {
        return planned.type();
    }

    ReadCommand lengthCommand() {
        return requireNonNull(ReadCommand.lengthOf(type()));
    }

    List<KeyName> pieces() {
        return planned.targets().stream().map(SplitPlan.Target::key).toList();
    }

    KeyName piece(int index) {
        return planned.targets().get(index).key();
    }

    int route(KeyName member) {
        return routing.piece(member, pieceCount());
    }

    KeyName retired() {
        return beside(planned.key(), "rkshard-retired");
    }

    KeyName state() {
        return beside(planned.key(), "rkshard-split");
    }

    List<KeyName> scriptKeys() {
        return List.of(planned.key(), retired(), state());
    }

    /** A name in the key's slot. The three forms cannot clash, so {@code a} and {@code {a}} get different ones. */
    static KeyName beside(KeyName key, String role) {
        String name = new String(key.bytes(), ISO_8859_1);
        String result;
        if (key.tag() != null) {
            result = role + ":" + name;
        } else if (!name.isEmpty() && !name.contains("}")) {
            result = "{" + name + "}:" + role;
        } else {
            int slot = key.slot();
            int tag = IntStream.iterate(0, n -> n + 1)
                    .filter(n -> KeyName.utf8(Integer.toString(n)).slot() == slot)
                    .findFirst()
                    .orElseThrow();
            result = "{" + tag + "}:" + role + ":" + name;
        }
        return KeyName.of(result.getBytes(ISO_8859_1));
    }

    @Override
    public String toString() {
        return planned.key().abbreviated().toString();
    }
}
