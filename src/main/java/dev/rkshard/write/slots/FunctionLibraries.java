package dev.rkshard.write.slots;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Printable;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerFacts;
import dev.rkshard.write.Operator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Function libraries belong to a master, and do not move with its slots. */
final class FunctionLibraries {
    private final Operator operator;
    /** Pairs of node ids. */
    private final Set<List<String>> compared = new HashSet<>();

    private boolean toldOfDenial;

    FunctionLibraries(Operator operator) {
        this.operator = operator;
    }

    void requireOnTarget(MasterPair pair) {

        if (compared.contains(pair.nodeIds())) {
            return;
        }
        Map<String, Set<String>> needed = of(pair.source);
        Map<String, Set<String>> present = needed == null || needed.isEmpty() ? null : of(pair.target);
        if (needed != null && present != null) {
            needed.entrySet().removeIf(library -> present.getOrDefault(library.getKey(), Set.of())
                    .containsAll(library.getValue()));
            if (!needed.isEmpty()) {
                throw Failure.refused(pair.target + " lacks functions that " + pair.source
                        + " has, so FCALL would fail on the slots that it takes. Their libraries: "
                        + Printable.of(String.join(", ", needed.keySet()))
                        + ". Load each there with FUNCTION LOAD, as the application does; FUNCTION LIST WITHCODE on "
                        + pair.source + " shows the code. Then run the same command again.");
            }
        }
        compared.add(pair.nodeIds());
    }

    /** The functions of each library, or null if the master will not tell. */
    private @Nullable Map<String, Set<String>> of(MasterConnection master) {
        Map<String, Set<String>> libraries = new TreeMap<>();
        if (!ServerFacts.FUNCTIONS.holdsFor(master.build)) {
            return libraries;
        }
        Reply reply = master.call(MoveCommand.FUNCTION_LIST);
        if (reply.isCommandDenied()) {
            if (!toldOfDenial) {
                operator.note(master + " denies FUNCTION LIST, so whether the targets have the sources' function"
                        + " libraries is not known. If the application uses FCALL, check that first.");
            }
            toldOfDenial = true;
            return null;
        }
        for (Reply library :
                master.connection.checked(MoveCommand.FUNCTION_LIST, reply).asList()) {
            Set<String> functions = new HashSet<>();
            field(library, "functions")
                    .asList()
                    .forEach(one -> functions.add(field(one, "name").asText()));
            libraries.put(field(library, "library_name").asText(), functions);
        }
        return libraries;
    }

    private static Reply field(Reply map, String name) {
        return requireNonNull(map.asMap().get(name));
    }
}
