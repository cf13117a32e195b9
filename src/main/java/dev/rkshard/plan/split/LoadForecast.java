package dev.rkshard.plan.split;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What each master carries once the old keys are gone. Requests and CPU are taken to follow members, or else to spread evenly. */
final class LoadForecast {
    private LoadForecast() {}

    static SplitPlan.MasterLoad of(TargetCluster.Master master, List<SplitPlan.Companion> keys) {
        Long bytes = master.bytes();
        Double ops = master.opsPerSec();
        Double cpu = master.cpuPercent();
        for (SplitPlan.Companion key : keys) {
            if (!key.targets().isEmpty()) {
                bytes = bytesAfter(bytes, master.name(), key);
                ops = loadAfter(ops, key.source().opsPerSec(), master.name(), key);
                cpu = loadAfter(cpu, key.source().cpuPercent(), master.name(), key);
            }
        }
        return new SplitPlan.MasterLoad(
                master.name(),
                (int) on(master.name(), keys.get(0)).count(),
                master.bytes(),
                bytes,
                master.opsPerSec(),
                ops,
                master.cpuPercent(),
                cpu);
    }

    private static @Nullable Long bytesAfter(@Nullable Long before, String master, SplitPlan.Companion key) {
        Long size = key.source().bytes();
        if (before == null || size == null) {
            return null;
        }
        return Math.max(0, before - (key.source().shard().equals(master) ? size : 0))
                + on(master, key)
                        .mapToLong(target -> requireNonNullElse(target.bytes(), 0L))
                        .sum();
    }

    private static @Nullable Double loadAfter(
            @Nullable Double before, @Nullable Double rate, String master, SplitPlan.Companion key) {
        if (before == null || rate == null) {
            return null;
        }
        ToDoubleFunction<SplitPlan.Target> weight = target -> target.elements() == null ? 1 : target.elements();
        double share = on(master, key).mapToDouble(weight).sum()
                / Math.max(1, key.targets().stream().mapToDouble(weight).sum());
        return Math.max(0, before - (key.source().shard().equals(master) ? rate : 0)) + rate * share;
    }

    private static Stream<SplitPlan.Target> on(String master, SplitPlan.Companion key) {
        return key.targets().stream().filter(target -> target.shard().equals(master));
    }
}
