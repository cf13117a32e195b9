package dev.rkshard.redact;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.keys.Channel;
import dev.rkshard.model.keys.HashTag;
import dev.rkshard.model.keys.KeyFilter;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Label;
import dev.rkshard.model.keys.Name;
import dev.rkshard.model.keys.PatternIndex;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.model.survey.Owner;
import dev.rkshard.model.survey.PatternStats;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.TagStats;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Redacts the keys, tags and patterns of one survey, so that they still agree with one another. */
final class Names {
    private static final Pattern WILDCARD = Pattern.compile("<[A-Za-z_][\\w-]*>|[*?]");

    private static final int LABEL_LENGTH = 9;

    private final Secrets secrets;
    private final Placeholders placeholders;
    private final Map<KeyName, KeyPattern> families = new HashMap<>();
    private final Map<KeyName, KeyName> tagExamples = new HashMap<>();
    private final Map<KeyName, KeyName> unitExamples = new HashMap<>();
    private final PatternIndex index;

    Names(Secrets secrets, Placeholders placeholders, Survey survey) {
        Keyspace keyspace = survey.keyspace();
        this.secrets = secrets;
        this.placeholders = placeholders;
        Stream.concat(keyspace.bigKeys().stream(), keyspace.hotKeys().stream())
                .forEach(key -> learn(key.key(), key.pattern()));
        keyspace.patterns().forEach(pattern -> learn(pattern.example(), pattern.pattern()));
        keyspace.tagFamilies().forEach(family -> learn(family.example(), family.pattern()));
        for (TagStats tag : keyspace.tags()) {
            learn(tag.example(), tag.pattern());
            tagExamples.put(tag.tag().name(), tag.example());
        }
        for (Owner owner : keyspace.owners()) {
            if (owner.name() != null) {
                unitExamples.put(owner.name(), owner.example());
            }
        }
        for (Cost cost : requireNonNullElse(survey.costs().calls(), List.<Cost>of())) {
            Stream.of(cost.key(), cost.channel() == null ? null : cost.channel().name())
                    .filter(Objects::nonNull)
                    .forEach(name -> learn(name, cost.pattern()));
        }
        index = new PatternIndex(
                keyspace.patterns().stream().map(PatternStats::pattern).toList());
    }

    private void learn(KeyName key, @Nullable KeyPattern family) {
        if (family != null && family.captureLoosely(key) != null) {
            families.putIfAbsent(key, family);
        }
    }

    Name hide(Name name) {
        if (name instanceof KeyName key) {
            return key(key);
        }
        if (name instanceof HashTag tag) {
            return new HashTag(tag(tag.name()));
        }
        if (name instanceof Channel channel) {
            return new Channel(key(channel.name()));
        }
        if (name instanceof Label label) {
            // Hidden whole, since even a common word tells who a client is. Sentences still learn its rare words.
            String text = new String(label.name().bytes(), UTF_8);
            glob(text, secrets, placeholders::brief);
            return text.equals("default")
                    ? label
                    : Label.of(placeholders.full(label.name().chars()).substring(0, LABEL_LENGTH));
        }
        return name instanceof KeyPattern pattern
                ? pattern(pattern)
                : new KeyFilter(glob(((KeyFilter) name).text(), secrets, placeholders::brief));
    }

    private KeyName key(KeyName key) {
        return Secrets.replace(key, hiddenIn(key), placeholders::brief);
    }

    /** Like {@link #key}, in constant memory. */
    KeyName anyKey(KeyName key) {
        return Secrets.replace(key, hiddenIn(key), placeholders::full);
    }

    private BitSet hiddenIn(KeyName key) {
        KeyPattern family = families.get(key);
        BitSet hidden = secrets.in(key, family != null ? family : index.find(key));
        // The name of a queue shows no more than its keys do.
        KeyName example = unitExamples.get(key);
        int start = example == null || example.length() <= key.length()
                ? -1
                : example.chars().indexOf(key.chars());
        if (example != null && start >= 0) {
            hidden.or(hiddenIn(example).get(start, start + key.length()));
        }
        return hidden;
    }

    /** As it reads inside its keys. */
    private KeyName tag(KeyName tag) {
        KeyName example = tagExamples.get(tag);
        BitSet hidden = new BitSet();
        if (example != null && tag.equals(example.tag())) {
            int start = Slots.indexOf(example.bytes(), '{', 0) + 1;
            hidden = hiddenIn(example).get(start, start + tag.length());
        } else {
            hidden.set(0, tag.length());
        }
        return Secrets.replace(tag, hidden, placeholders::brief);
    }

    private KeyPattern pattern(KeyPattern pattern) {
        String shape = Secrets.chars(pattern);
        String shown = Secrets.replace(shape, secrets.in(shape), placeholders::brief);
        String[] literals = shown.split(String.valueOf(Secrets.PART), -1);
        return new KeyPattern(Stream.of(literals).map(KeyName::ofChars).toList(), pattern.parts());
    }

    /** A glob or template as the user typed it. */
    static String glob(String text, Secrets secrets, UnaryOperator<String> placeholder) {
        KeyName name = KeyName.utf8(text);
        String part = String.valueOf(Secrets.PART);
        String shape = WILDCARD.matcher(name.chars())
                .replaceAll(wildcard -> part.repeat(wildcard.group().length()));
        return new String(Secrets.replace(name, secrets.in(shape), placeholder).bytes(), UTF_8);
    }
}
