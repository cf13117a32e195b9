package dev.rkshard.rules.advice;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.survey.TagStats;
import dev.rkshard.model.traffic.Heat;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How to narrow a tag, as far as the atomic operations that were seen allow it. */
public record TagAdvice(Text text, @Nullable Text command) {
    public static TagAdvice of(Survey survey, TagStats tag) {
        return of(
                survey,
                tag.pattern(),
                "Keep a tag only on keys that must change atomically together, and make it the smallest such entity.");
    }

    public static TagAdvice of(Survey survey, @Nullable KeyPattern pattern, String general) {
        if (pattern == null) {
            return new TagAdvice(Text.of(general), null);
        }
        Set<KeyPattern> together = new LinkedHashSet<>(List.of(pattern));
        int size = 0;
        while (size < together.size()) {
            size = together.size();
            for (Heat.Boundary boundary : survey.heat().boundaries()) {
                if (Collections.disjoint(boundary.patterns(), together)) {
                    continue;
                }
                if (!boundary.sameIds()) {
                    return new TagAdvice(
                            Text.of(
                                    "Do not narrow this tag: " + operation(boundary) + " was seen using ",
                                    Text.join(", ", boundary.patterns().stream().limit(3)),
                                    " with different ids together, and would fail with CROSSSLOT. Divide the entity itself, into more queues or tenants, or change that operation first."),
                            null);
                }
                together.addAll(boundary.patterns());
            }
        }
        Map<KeyPattern, KeyPattern> renames = new LinkedHashMap<>();
        for (KeyPattern member : together) {
            KeyPattern narrower = Retagging.narrower(member);
            if (narrower == null) {
                return new TagAdvice(Text.of(general), null);
            }
            renames.put(Retagging.withNamedParts(member), narrower);
        }
        long seen = survey.heat().sampledRequests();
        return new TagAdvice(
                Text.of(
                        "Put the inner id into the first tag, as in ",
                        renames.values().iterator().next(),
                        ". "
                                + (seen == 0
                                        ? "No traffic was seen, so first check that no MULTI, script or multi-key command spans those ids."
                                        : "None of the " + Units.count(seen)
                                                + " sampled requests needs the wider tag, but rare operations may.")),
                NextCommand.planRename(survey, renames));
    }

    private static String operation(Heat.Boundary boundary) {
        return boundary.operation().equals("script")
                ? "a script"
                : boundary.operation().toUpperCase(Locale.ROOT);
    }
}
