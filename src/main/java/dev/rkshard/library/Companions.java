package dev.rkshard.library;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.KeySample;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Keeps, from all the keys of a scan, the few that may prove a library. They are mostly too small to be listed. */
public final class Companions implements KeyListener {
    private static final int MOST_PER_LAYOUT = 500;

    /** A million keys like {@code user:7:meta} must not crowd out {@code bull:mail:meta}: names without digits stay. */
    private record Seen(boolean plain, KeySample sample) {
        static final Comparator<Seen> LEAST_TELLING = Comparator.comparing(Seen::plain)
                .thenComparingLong(seen -> seen.sample.size().weight())
                .thenComparing(seen -> seen.sample.id());
    }

    private final KeyLayout[] layouts;
    private final List<TreeSet<Seen>> kept;

    public Companions(List<Library> libraries) {
        layouts = libraries.stream().flatMap(Library::companions).distinct().toArray(KeyLayout[]::new);
        kept = Stream.of(layouts)
                .map(layout -> new TreeSet<>(Seen.LEAST_TELLING))
                .toList();
    }

    @Override
    public void key(String shard, KeySample sample) {
        byte[] name = sample.key().bytes();
        for (int i = 0; i < layouts.length && name.length <= KeyName.MAX_STORED; i++) {
            if (layouts[i].mayFit(name)) {
                keep(kept.get(i), new Seen(hasNoDigit(name), sample));
            }
        }
    }

    private static boolean hasNoDigit(byte[] name) {
        for (byte b : name) {
            if (b >= '0' && b <= '9') {
                return false;
            }
        }
        return true;
    }

    private synchronized void keep(NavigableSet<Seen> others, Seen seen) {
        if (others.size() < MOST_PER_LAYOUT || Seen.LEAST_TELLING.compare(seen, others.first()) > 0) {
            others.add(seen);
        }
        if (others.size() > MOST_PER_LAYOUT) {
            others.pollFirst();
        }
    }

    /** A key that was seen once is evidence still. */
    @Override
    public void discard(String shard) {}

    public synchronized List<KeySample> found() {
        return kept.stream().flatMap(TreeSet::stream).map(Seen::sample).toList();
    }
}
