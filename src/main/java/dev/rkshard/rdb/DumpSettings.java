package dev.rkshard.rdb;

import dev.rkshard.memory.Allocator;
import dev.rkshard.model.cluster.ClusterNodes;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.Scope;
import dev.rkshard.tally.TallySettings;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What to read, and how.
 *
 * @param arguments the options that reach the same dumps again
 * @param nodes who owns which slots; null to judge by the keys
 * @param scope by name and slot
 * @param shards the chosen shards, each by its file's name or, with {@code nodes}, a node's address or id; empty for all
 * @param wanted keys to look out for
 */
public record DumpSettings(
        List<DumpFile> files,
        List<String> arguments,
        List<String> captures,
        @Nullable ClusterNodes nodes,
        Allocator allocator,
        Scope scope,
        List<String> shards,
        boolean withLfu,
        KeyListener listener,
        TallySettings tally,
        Set<KeyId> wanted) {}
