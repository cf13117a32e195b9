package dev.rkshard.tally;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.limits.Budget;
import dev.rkshard.model.survey.KeySample;
import java.util.Optional;
import java.util.function.Predicate;

/** The keys under one budget's pattern. */
final class BudgetTally {
    private final Budget budget;
    private final Predicate<KeyName> matcher;
    private final TopKeys largest =
            new TopKeys(1, sample -> (double) sample.size().weight());
    private final TopKeys longest =
            new TopKeys(1, sample -> (double) requireNonNullElse(sample.size().elements(), 0L));
    private final TopKeys withoutTtl = new TopKeys(1, sample -> 0);
    private long keys;
    private long sizedKeys;
    private long bytes;
    private long keysOverBytes;
    private long keysOverElements;
    private long keysWithoutTtl;
    private long unmeasuredKeys;

    BudgetTally(Budget budget) {
        this.budget = budget;
        this.matcher = budget.pattern().matcher();
    }

    Budget budget() {
        return budget;
    }

    boolean covers(KeyName key) {
        return matcher.test(key);
    }

    void add(KeySample sample) {
        KeySize size = sample.size();
        keys++;
        if (size.bytes() != null) {
            sizedKeys++;
            bytes += size.bytes();
            keysOverBytes += budget.maxKeyBytes() != null && size.bytes() > budget.maxKeyBytes() ? 1 : 0;
            largest.offer(sample);
        }
        if (size.elements() != null && !KeyType.STRING.equals(size.type())) {
            keysOverElements += budget.maxElements() != null && size.elements() > budget.maxElements() ? 1 : 0;
            longest.offer(sample);
        }
        if (size.ttlMillis() != null && size.ttlMillis() == KeySize.NO_TTL) {
            keysWithoutTtl++;
            withoutTtl.offer(sample);
        }
        boolean needsBytes = budget.maxBytes() != null || budget.maxKeyBytes() != null;
        unmeasuredKeys +=
                (needsBytes && size.bytes() == null) || (budget.requireTtl() && size.ttlMillis() == null) ? 1 : 0;
    }

    void addUnknownLength() {
        unmeasuredKeys += budget.maxElements() == null ? 0 : 1;
    }

    void absorb(BudgetTally other) {
        keys += other.keys;
        sizedKeys += other.sizedKeys;
        bytes += other.bytes;
        keysOverBytes += other.keysOverBytes;
        keysOverElements += other.keysOverElements;
        keysWithoutTtl += other.keysWithoutTtl;
        unmeasuredKeys += other.unmeasuredKeys;
        other.largest.sorted().forEach(largest::offer);
        other.longest.sorted().forEach(longest::offer);
        other.withoutTtl.sorted().forEach(withoutTtl::offer);
    }

    Budget.Usage usage() {
        Optional<KeySample> heaviest = largest.sorted().stream().findFirst();
        Optional<KeySample> fullest = longest.sorted().stream().findFirst();
        Optional<KeySample> lasting = withoutTtl.sorted().stream().findFirst();
        return new Budget.Usage(
                budget,
                keys,
                keys > 0 && sizedKeys == 0 ? null : bytes,
                keysOverBytes,
                heaviest.map(KeySample::key).orElse(null),
                heaviest.map(key -> key.size().bytes()).orElse(null),
                keysOverElements,
                fullest.map(KeySample::key).orElse(null),
                fullest.map(key -> key.size().elements()).orElse(null),
                budget.requireTtl() ? keysWithoutTtl : null,
                lasting.filter(key -> budget.requireTtl()).map(KeySample::key).orElse(null),
                unmeasuredKeys);
    }
}
