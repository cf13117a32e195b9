package dev.rkshard.library;

import static java.util.Objects.requireNonNull;

import dev.rkshard.library.KeyLayout.Place;
import dev.rkshard.model.keys.HashTag;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.Owner;
import dev.rkshard.model.survey.PatternStats;
import dev.rkshard.model.survey.TagStats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the queues, maps and other units of libraries that some keys belong to. */
public final class Recognition {
    /** One queue or map. */
    private record Unit(int library, int db, Place place) {}

    /** One way in which a key could be a library's. */
    private record Reading(Unit unit, Library.Key kind) {}

    /** A key to find the owner of. */
    private record Candidate(KeyName key, List<Reading> readings) {}

    private final List<Library> libraries;
    private final Map<KeyId, KeySize> known = new HashMap<>();

    /** Whether each unit that was found is proven. */
    private final Map<Unit, Boolean> units = new HashMap<>();

    private Recognition(List<Library> libraries, List<KeySample> companions) {
        this.libraries = libraries;
        companions.forEach(key -> known.put(key.id(), key.size()));
    }

    /** The owners of the keys, patterns and tags that a keyspace lists. The first library that fits wins. */
    public static List<Owner> owners(List<Library> libraries, Keyspace keyspace, List<KeySample> companions) {
        return new Recognition(libraries, companions).owners(keyspace);
    }

    /** The keys whose presence would tell who owns this one. */
    public static List<KeyName> companionsOf(List<Library> libraries, KeyId key, KeyType type) {
        return new Recognition(libraries, List.of())
                .candidate(key.key(), type, List.of(key.db())).readings.stream()
                        .flatMap(reading -> libraries
                                .get(reading.unit.library)
                                .companions()
                                .flatMap(sign -> Stream.ofNullable(sign.at(reading.unit.place))))
                        .distinct()
                        .toList();
    }

    /** The owner of one key, given those of its {@link #companionsOf companions} that exist. */
    public static @Nullable Owner owner(List<Library> libraries, KeySample key, List<KeySample> companions) {
        Keyspace alone = new Keyspace(
                List.of(KeyStats.of(key, "", null, true)),
                List.of(),
                List.of(),
                List.of(),
                0,
                List.of(),
                List.of(),
                List.of(),
                List.of());
        return owners(libraries, alone, companions).stream().findFirst().orElse(null);
    }

    private List<Owner> owners(Keyspace keyspace) {
        Map<KeyId, Candidate> keys = new LinkedHashMap<>();
        Map<KeyName, Candidate> examples = new LinkedHashMap<>();
        List<KeyStats> listed = Stream.concat(keyspace.bigKeys().stream(), keyspace.hotKeys().stream())
                .toList();
        for (KeyStats key : listed) {
            known.merge(key.id(), key.size(), (seen, described) -> described.elements() == null ? seen : described);
            keys.computeIfAbsent(key.id(), id -> candidate(id.key(), key.size().type(), List.of(id.db())));
            examples.putIfAbsent(key.key(), requireNonNull(keys.get(key.id())));
            // A script may name a key that is never there, such as a lock's channel.
            Stream.ofNullable(key.usage())
                    .flatMap(usage -> usage.with().stream())
                    .forEach(other -> known.putIfAbsent(new KeyId(key.db(), other), KeySize.UNKNOWN));
        }
        // An example does not say which database it is from.
        List<Integer> dbs = Stream.concat(Stream.of(0), known.keySet().stream().map(KeyId::db))
                .distinct()
                .sorted()
                .toList();
        for (PatternStats pattern : keyspace.patterns()) {
            KeyType type = pattern.types().size() == 1
                    ? new KeyType(pattern.types().keySet().iterator().next())
                    : null;
            examples.computeIfAbsent(pattern.example(), name -> candidate(name, type, dbs));
        }
        keyspace.tags().forEach(tag -> examples.computeIfAbsent(tag.example(), name -> candidate(name, null, dbs)));
        establish(Stream.concat(keys.values().stream(), examples.values().stream())
                .toList());

        Map<Unit, Holdings> holdings = new LinkedHashMap<>();
        BiFunction<Reading, KeyName, Holdings> holdingsOf =
                (reading, key) -> holdings.computeIfAbsent(reading.unit, unit -> new Holdings(key));
        keys.forEach((id, key) -> claim(key).ifPresent(reading -> holdingsOf
                .apply(reading, id.key())
                .keys
                .add(new Owner.Key(id.key(), id.db(), ownCure(reading)))));
        for (PatternStats pattern : keyspace.patterns()) {
            Candidate example = requireNonNull(examples.get(pattern.example()));
            List<Candidate> members = listed.stream()
                    .filter(key -> pattern.pattern().equals(key.pattern()))
                    .map(key -> requireNonNull(keys.get(key.id())))
                    .toList();
            // A key that is known by its companions says nothing of others that are named alike.
            Optional<Reading> reading =
                    members.stream().anyMatch(member -> claim(member).isEmpty())
                            ? Optional.empty()
                            : claim(example).filter(one -> !one.kind.layout().isBare() || !members.isEmpty());
            if (reading.isPresent() && pattern.pattern().literalLength() > 0) {
                holdingsOf.apply(reading.get(), example.key).patterns.add(pattern.pattern());
            }
        }
        for (TagStats tag : keyspace.tags()) {
            // Several queues may share a tag, and its example is only its largest key.
            KeyName typical = keyspace.patterns().stream()
                    .filter(row -> row.example().slot() == tag.slot() && row.weight() <= tag.weight())
                    .max(Comparator.comparingLong(PatternStats::weight))
                    .map(PatternStats::example)
                    .filter(example ->
                            claim(requireNonNull(examples.get(example))).isPresent())
                    .orElse(tag.example());
            claim(requireNonNull(examples.get(tag.example())))
                    .flatMap(unused -> claim(requireNonNull(examples.get(typical))))
                    .ifPresent(
                            reading -> holdingsOf.apply(reading, typical).tags.add(tag.tag()));
        }
        return holdings.entrySet().stream()
                .map(entry -> owner(entry.getKey(), entry.getValue()))
                .toList();
    }

    /** A list of jobs keeps its own state's cure, whatever the state of most. */
    private @Nullable String ownCure(Reading reading) {
        Library library = libraries.get(reading.unit.library);
        return reading.kind.cure() == null && library.jobLists().contains(reading.kind.layout())
                ? library.cure()
                : reading.kind.cure();
    }

    /** What a report lists of one unit. */
    private static final class Holdings {
        final KeyName example;
        final List<Owner.Key> keys = new ArrayList<>();
        final List<KeyPattern> patterns = new ArrayList<>();
        final List<HashTag> tags = new ArrayList<>();

        Holdings(KeyName example) {
            this.example = example;
        }
    }

    private Owner owner(Unit unit, Holdings holdings) {
        Library library = libraries.get(unit.library);
        String name = library.unit() == null ? null : unit.place.name();
        return new Owner(
                library.name(),
                name == null ? null : library.unit(),
                name == null ? null : KeyName.ofChars(name),
                requireNonNull(units.get(unit)),
                library.custom(),
                library.needsTag(),
                JobCure.of(library, unit.db, unit.place, libraries, known),
                library.loadCure(),
                holdings.example,
                holdings.keys,
                holdings.patterns,
                holdings.tags);
    }

    private Candidate candidate(KeyName key, @Nullable KeyType type, List<Integer> dbs) {
        List<Reading> readings = new ArrayList<>();
        for (int i = 0; i < libraries.size(); i++) {
            Set<Place> taken = new HashSet<>();
            for (Library.Key kind : libraries.get(i).keys()) {
                for (Place place : kind.layout().places(key)) {
                    if (taken.add(place) && allows(kind, type)) {
                        for (int db : dbs) {
                            readings.add(new Reading(new Unit(i, db, place), kind));
                        }
                    }
                }
            }
        }
        return new Candidate(key, readings);
    }

    private static boolean allows(Library.Key kind, @Nullable KeyType type) {
        return kind.type() == null || type == null || kind.type().equals(type);
    }

    /**
     * Proofs come before hints. Keys with a free name come first of all: only they tell whether the braces in
     * {@code redisson__timeout__set:{a}} are part of the map's name.
     */
    private void establish(List<Candidate> candidates) {
        candidates.forEach(
                key -> establish(key, true, reading -> reading.kind.layout().isBare()));
        candidates.forEach(key -> establish(key, true, reading -> true));
        candidates.forEach(key -> establish(key, false, reading -> true));
    }

    private void establish(Candidate key, boolean sure, Predicate<Reading> considered) {
        if (claim(key).isEmpty()) {
            key.readings.stream()
                    .filter(reading -> considered.test(reading) && isShown(key.key, reading.unit, sure))
                    .findFirst()
                    .ifPresent(reading -> units.put(reading.unit, sure));
        }
    }

    private boolean isShown(KeyName key, Unit unit, boolean sure) {
        Library library = libraries.get(unit.library);
        return (library.signs().isEmpty() && library.hints().isEmpty())
                || (sure ? library.signs() : library.hints())
                        .stream().anyMatch(signs -> signs.stream().allMatch(sign -> isThere(sign, key, unit)));
    }

    /** A sign with a wildcard cannot be looked up, so it has to be the key itself. */
    private boolean isThere(KeyLayout sign, KeyName key, Unit unit) {
        if (sign.hasWildcard()) {
            return sign.places(key).stream().anyMatch(place -> !sign.hasName() || place.equals(unit.place));
        }
        KeyName name = sign.at(unit.place);
        if (name == null) {
            return false;
        }
        KeySize size = known.get(new KeyId(unit.db, name));
        return size != null
                && libraries
                        .get(unit.library)
                        .kindOf(name, unit.place)
                        .map(kind -> allows(kind, size.type()))
                        .orElse(true);
    }

    private Optional<Reading> claim(Candidate key) {
        return key.readings.stream()
                .filter(reading -> units.containsKey(reading.unit))
                .min(Comparator.comparing(reading -> !requireNonNull(units.get(reading.unit))));
    }
}
