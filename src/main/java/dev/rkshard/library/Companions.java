package dev.rkshard.library;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.KeySample;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Keeps, from all the keys of a scan, the few that may prove a library. They are mostly too small to be listed. */
public final class Companions implements KeyListener {
    private static final int MOST_PER_LAYOUT = 500;

    /** A million keys like {@code user:7:meta} must not crowd out {@code bull:mail:meta}: names without digits stay. */
    private record Seen(boolean plain, KeySample sample) {
        static final Comparator<Seen> LEAST_TELLING = Comparator.comparing(Seen::plain)
                .thenComparingLong(seen -> seen.sample.size().weight())
                .thenComparing(seen -> seen.sample.id());
    }

    /** The keys of one layout, whose fixed text has these {@link #bytesIn bytes}. */
    private record Search(KeyLayout layout, long fixedBytes, NavigableSet<Seen> kept) {}

    private final List<Search> searches;
    /** Every key of a scan comes by, so most must be turned away before any layout is tried. */
    private final Search[][] byLastByte = new Search[256][];

    public Companions(List<Library> libraries) {
        searches = libraries.stream()
                .flatMap(Library::companions)
                .distinct()
                .map(layout -> new Search(
                        layout,
                        layout.template().literals().stream()
                                .mapToLong(text -> bytesIn(text.bytes()))
                                .reduce(0, (some, more) -> some | more),
                        new TreeSet<>(Seen.LEAST_TELLING)))
                .toList();
        Arrays.setAll(byLastByte, last -> searches.stream()
                .filter(search -> search.layout.mayEndWith((byte) last))
                .toArray(Search[]::new));
    }

    @Override
    public void key(String shard, KeySample sample) {
        byte[] name = sample.key().bytes();
        if (name.length == 0 || name.length > KeyName.MAX_STORED) {
            return;
        }
        long bytes = bytesIn(name);
        for (Search search : byLastByte[name[name.length - 1] & 0xff]) {
            if ((search.fixedBytes & ~bytes) == 0 && search.layout.mayFit(name)) {
                keep(search.kept, new Seen(hasNoDigit(name), sample));
            }
        }
    }

    /** One bit for each byte that occurs, by its low six bits. */
    private static long bytesIn(byte[] text) {
        long bits = 0;
        for (byte b : text) {
            bits |= 1L << b;
        }
        return bits;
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
        return searches.stream()
                .flatMap(search -> search.kept.stream())
                .map(Seen::sample)
                .toList();
    }
}
