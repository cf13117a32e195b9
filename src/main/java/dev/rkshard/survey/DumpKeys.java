package dev.rkshard.survey;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.inspect.Surroundings;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Owner;
import dev.rkshard.plan.split.KeySource;
import dev.rkshard.plan.split.SourceKey;
import dev.rkshard.rdb.DumpFile;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The keys in dumps, for the split planner.
 *
 * @param similarNames those that exist, among the names that a piece could get
 */
record DumpKeys(
        List<DumpFile> files,
        SurveyResult dumps,
        int db,
        Set<KeyName> similarNames,
        Function<KeySample, @Nullable Owner> owners,
        Cancellation cancellation)
        implements KeySource {
    SourceKey describe(KeyName name) {
        KeySize size = find(name).size();
        return Surroundings.join(
                new SourceKey(name, requireNonNull(size.type()), size, null, null), db, dumps.survey());
    }

    private KeyStats find(KeyName name) {
        for (KeyStats key : dumps.sizedKeys()) {
            if (key.id().equals(new KeyId(db, name)) && key.size().type() != null) {
                return key;
            }
        }
        throw Failure.usage("There is no key " + name.abbreviated() + " in database " + db + " of these dumps.");
    }

    /** Reads the key's dump again, as far as that key. */
    @Override
    public <T extends Sink> T walk(SourceKey key, Supplier<T> sinks) {
        KeyStats found = find(key.key());
        DumpFile file = files.stream()
                .filter(one -> one.name().equals(found.shard()))
                .findFirst()
                .orElseThrow();
        if (!file.canBeReadAgain()) {
            throw Failure.usage("A key's members take a second reading, and " + file.label()
                    + " is a pipe. Save the dump to a file, and give that to --rdb.");
        }
        T sink = sinks.get();
        file.readMembers(found.id(), cancellation, (name, length) -> sink.member(KeyName.of(name), length, null));
        return sink;
    }

    @Override
    public @Nullable Owner ownerOf(SourceKey key) {
        return owners.apply(KeySample.of(new KeyId(db, key.key()), key.type()));
    }

    @Override
    public Set<KeyName> existing(List<KeyName> names) {
        return names.stream()
                .filter(name -> similarNames.contains(name.abbreviated()))
                .collect(Collectors.toSet());
    }
}
