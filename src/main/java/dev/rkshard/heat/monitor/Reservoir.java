package dev.rkshard.heat.monitor;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** A uniform sample of a stream. */
final class Reservoir<T> {
    final List<T> items = new ArrayList<>();

    private final int capacity;
    private final SplittableRandom random;
    private long offered;

    Reservoir(int capacity, SplittableRandom random) {
        this.capacity = capacity;
        this.random = random;
    }

    void offer(Supplier<T> item) {
        long place = offered < capacity ? offered : random.nextLong(offered + 1);
        offered++;
        if (items.size() < capacity) {
            items.add(item.get());
        } else if (place < capacity) {
            items.set((int) place, item.get());
        }
    }

    double weightOfEach() {
        return (double) offered / items.size();
    }
}
