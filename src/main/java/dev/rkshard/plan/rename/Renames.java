package dev.rkshard.plan.rename;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Printable;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.SlotSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Pairs of a pattern and a template. The first pattern that fits a key renames it. */
public final class Renames {
    /**
     * A key's new name.
     *
     * @param rule the index of the pair that gave it
     */
    record Renamed(int rule, List<KeyName> captured, KeyName name) {}

    private final List<KeyPattern> patterns;
    private final List<String> templateTexts;
    private final List<NewNameTemplate> templates;
    private final boolean loose;

    /** If {@code loose}, a part may hold colons and braces too. */
    public Renames(List<KeyPattern> from, List<String> to, boolean loose) {
        if (from.size() != to.size()) {
            throw Failure.usage("Each --from needs its own --to: there are " + from.size() + " and " + to.size() + ".");
        }
        if (to.contains("")) {
            throw Failure.usage("--to is empty.");
        }
        patterns = List.copyOf(from);
        templateTexts = List.copyOf(to);
        templates = IntStream.range(0, to.size())
                .mapToObj(i -> new NewNameTemplate(to.get(i), from.get(i)))
                .toList();
        this.loose = loose;
    }

    /** The slots of all keys that can fit, if every pattern spells out its hash tag or its whole name; else null. */
    public @Nullable SlotSet fixedSlots() {
        boolean fixed = patterns.stream()
                .allMatch(pattern ->
                        pattern.parts().isEmpty() || pattern.literals().get(0).tag() != null);
        return fixed
                ? SlotSet.of(patterns.stream()
                        .map(pattern -> pattern.literals().get(0).slot())
                        .toList())
                : null;
    }

    int size() {
        return patterns.size();
    }

    KeyPattern from(int rule) {
        return patterns.get(rule);
    }

    String to(int rule) {
        return Printable.of(templateTexts.get(rule));
    }

    /** Null for a key that keeps its name. */
    @Nullable
    Renamed apply(KeyName key) {
        for (int rule = 0; rule < patterns.size(); rule++) {
            List<KeyName> captured =
                    loose ? from(rule).captureLoosely(key) : from(rule).capture(key);
            if (captured != null) {
                return new Renamed(rule, captured, templates.get(rule).fill(captured));
            }
        }
        return null;
    }

    /** Whether a pattern would fit if its parts could hold colons and braces. */
    boolean fitsLoosely(KeyName key) {
        return patterns.stream().anyMatch(pattern -> pattern.captureLoosely(key) != null);
    }

    boolean couldGive(KeyName name) {
        return templates.stream().anyMatch(template -> template.couldGive(name));
    }

    /** Whether the new name shows which key it came from, by its rule and every part. */
    boolean isReversible(Renamed renamed) {
        return templates.get(renamed.rule()).isReversible(renamed.name(), renamed.captured())
                && templates.subList(0, renamed.rule()).stream()
                        .noneMatch(template -> template.couldGive(renamed.name()));
    }
}
