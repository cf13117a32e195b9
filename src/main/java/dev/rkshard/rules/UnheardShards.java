package dev.rkshard.rules;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.NodeLoad;
import java.util.List;

/** The busy shards whose keys were to be sampled and were not, where a hot key would go unnoticed. */
public final class UnheardShards {
    private static final double BUSY_REQUESTS = 500;
    private static final double BUSY_CPU_PERCENT = 20;
    private static final double BUSY_BYTES = 2e6;

    private UnheardShards() {}

    public static List<String> of(Survey survey) {
        return survey.heat().sources().stream()
                .filter(source -> source.source() == Heat.Kind.MONITOR && !source.used())
                .filter(source -> isBusy(survey, source))
                .map(Heat.Source::shard)
                .distinct()
                .toList();
    }

    /** Their names, or their number if they are many. */
    static String brief(List<String> shards) {
        return shards.size() > 3 ? shards.size() + " shards" : String.join(", ", shards);
    }

    private static boolean isBusy(Survey survey, Heat.Source source) {
        ShardStats shard = survey.shard(source.shard());
        NodeLoad master = shard == null ? null : shard.load();
        if (shard == null || master == null) {
            return false;
        }
        double commands = requireNonNullElse(master.commandsPerSec(), 0.0);
        if (!source.node().equals(source.shard())) {
            // What the master did not serve, its replicas did.
            return shard.rates().weight() - 1.1 * commands >= BUSY_REQUESTS;
        }
        return commands >= BUSY_REQUESTS
                || requireNonNullElse(master.cpuPercent(), 0.0) >= BUSY_CPU_PERCENT
                || requireNonNullElse(master.inputBytesPerSec(), 0.0) >= BUSY_BYTES
                || requireNonNullElse(master.outputBytesPerSec(), 0.0) >= BUSY_BYTES;
    }
}
