package dev.rkshard.scan.sample;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.PageScript;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.scan.KeyPages;
import dev.rkshard.scan.KeyProbe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks one master for its sample, over one connection. A step that fails or runs out of time keeps what it had. */
final class ShardSampler implements AutoCloseable {
    /** For the traffic sample, the keys that are asked for by name, and the closer look. */
    private static final int SPARE_COMMANDS = 4000;

    /** The rest of the commands ask for types and TTLs. */
    private static final double SIZING_SHARE = 0.7;

    /** For all shards together, which bounds our own memory and time. */
    private static final long MOST_KEYS = 90_000;

    private static final long MOST_NAME_BYTES = 8 * Units.MIB;
    private static final int CLOSER_KEYS = 20;
    private static final int CLOSER_KEYS_OF_A_WHOLE_NODE = 200;
    private static final int LEAST_PER_DATABASE = 200;
    private static final double NOTABLE_DATABASE = 0.05;

    private static final int FEWEST_KEYS = 50;
    private static final long QUICK_TRIP_NANOS = 20_000_000;

    /** A command that a node has not run before takes it 24 KiB. */
    private static final long ROOM_FOR_NEW_COMMANDS = 256 * Units.KIB;

    final Topology.Shard shard;
    final SampleSettings settings;
    final List<DrawPlan> plans = new ArrayList<>();
    final NamedKeys named = new NamedKeys();
    final SlotCensus census;
    final SampledMemory memory;
    ServerInfo info = new ServerInfo(Map.of());
    double detailShare = 1;

    private final Cluster cluster;

    private final int shardCount;
    private final Cancellation timeUp = new Cancellation();
    private final Map<Integer, Long> keysByDatabase = new TreeMap<>();
    private volatile @Nullable NodeConnection connection;
    private @Nullable Pacer pacer;
    private @Nullable KeyProbe probe;
    private List<KeyId> logged = List.of();
    private @Nullable String problem;
    private SlotLayout layout = SlotLayout.PLAIN;
    private boolean quick;
    private boolean exhausted;
    private boolean settled;

    ShardSampler(Cluster cluster, SampleSettings settings, Topology.Shard shard, int shardCount, Cancellation timeUp) {
        this.cluster = cluster;
        this.settings = settings;
        this.shard = shard;
        this.shardCount = shardCount;
        timeUp.onCancel(this.timeUp::cancel);
        this.census = new SlotCensus(shard.slots());
        this.memory = new SampledMemory(cluster, shard, settings.limits());
    }

    /** The round trips that come before any key. */
    void prepare() {
        attempt(() -> {
            NodeConnection opened = cluster.open(shard.master().address());
            connection = opened;
            timeUp.onCancel(opened::close);
            info = ServerInfo.read(opened);
            keysByDatabase.putAll(KeyPages.keysByDatabase(opened, info));
            layout = SlotLayout.of(cluster, opened, info);
            pacer = Pacer.forSample(opened, settings.maxLoadPercent(), timeUp);
            probe = new KeyProbe(pacer, info, settings.limits());
            logged = hasRoomForNewCommands() ? settings.loggedKeys().apply(opened, info) : List.of();
        });
    }

    boolean answered() {
        return probe != null;
    }

    boolean sizesKeys() {
        return probe != null && probe.sizesKeys();
    }

    long keys() {
        return keysByDatabase.values().stream().mapToLong(Long::longValue).sum();
    }

    boolean fitsWhole() {
        return answered() && keys() <= affordableKeys(settings.mostCommands() - SPARE_COMMANDS);
    }

    private long affordableKeys(long commands) {
        long scans = hasSlotTables() ? Math.min(Math.min(keys(), shard.slots().size()), commands / 5) : 0;
        return Math.min(MOST_KEYS / shardCount, (long) (SIZING_SHARE * (commands - scans)));
    }

    private boolean hasSlotTables() {
        return layout.ownTables();
    }

    private boolean hasRoomForNewCommands() {
        return info.freeMemory() >= ROOM_FOR_NEW_COMMANDS
                || (info.text("maxmemory_policy").equals("noeviction") && info.freeMemory() < 0);
    }

    void measure(List<KeyId> hot) {
        attempt(() -> named.measure(requireNonNull(probe), own(hot), own(logged)));
    }

    private List<KeyId> own(List<KeyId> keys) {
        return keys.stream()
                .filter(key -> shard.slots().contains(key.key().slot()))
                .toList();
    }

    /** Counts the slots' keys, and then draws keys until it has enough or the deadline comes. */
    void draw(long deadline) {
        attempt(() -> {
            Pacer paced = requireNonNull(pacer);
            long asked = System.nanoTime();
            readState(paced.connection());
            quick = System.nanoTime() - asked < QUICK_TRIP_NANOS;
            memory.read(paced.connection(), info);
            int pageBytes = KeyPages.pageBytes(info);
            // The counts are of one database.
            boolean countable =
                    cluster.topology().cluster() && keysByDatabase.size() == 1 && keys() > 0 && hasRoomForNewCommands();
            // One table can be sampled without the counts, and a slow node takes many turns over them.
            if (countable && (hasSlotTables() || (quick && !fitsWhole()))) {
                census.count(paced, info, quick, true, part(deadline, hasSlotTables() ? 0.6 : 0.3));
            }
            drawDatabases(paced, pageBytes, deadline);
            if (countable && !exhausted && !census.isComplete()) {
                census.count(paced, widestSlots());
            }
        });
    }

    private void readState(NodeConnection open) {
        info = ServerInfo.readAll(open);
        if (info.text("loading").equals("1")) {
            throw NodeFailure.passing(open.address() + " is still LOADING its data.");
        }
        if (info.isReplica() && cluster.topology().cluster()) {
            throw NodeFailure.passing(open.address() + " is no longer the master.");
        }
        if (!info.fields().isEmpty()) {
            keysByDatabase.clear();
            keysByDatabase.putAll(KeyPages.keysByDatabase(open, info));
        }
    }

    private void drawDatabases(Pacer paced, int pageBytes, long deadline) {
        KeyProbe keyProbe = requireNonNull(probe);
        long lastCommand = settings.mostCommands() - SPARE_COMMANDS;
        long commands = lastCommand - paced.connection().sentCommands();
        long target = Math.max(1, Math.min(keys(), affordableKeys(commands)));
        double spare = affordableKeys(commands) / SIZING_SHARE - target;
        detailShare = keyProbe.sizesKeys() ? Math.max(0.1, Math.min(1, spare / 2 / target)) : 1;
        PageScript script = KeyPages.scriptFor(paced.connection(), info);
        // The largest comes last, and has the time that the others leave.
        List<Map.Entry<Integer, Long>> databases = keysByDatabase.entrySet().stream()
                .filter(db -> db.getValue() > 0)
                .sorted(Map.Entry.comparingByValue())
                .toList();
        long missed = 0;
        for (int i = 0; i < databases.size(); i++) {
            int db = databases.get(i).getKey();
            long keys = databases.get(i).getValue();
            double share = (double) keys / keys();
            long own = Math.max(LEAST_PER_DATABASE, (long) Math.ceil(share * target));
            long suspect = (long) Math.min(Units.MIB, settings.limits().get(Limit.MAX_KEY_BYTES)) / 2;
            SlotCensus counts = keysByDatabase.size() == 1 ? census : censusOf(db, share, part(deadline, 0.3));
            // One SCAN passes over empty slots, of which a database with a few keys has thousands.
            DrawPlan plan = hasSlotTables() && (keys > LEAST_PER_DATABASE || counts.isComplete())
                    ? new DrawPlan(db, keys, own, counts, counts.heavierThanTheirKeys(suspect))
                    : new DrawPlan(db, keys, own);
            plans.add(plan);
            Drawing.Allowance allowance = new Drawing.Allowance(
                    pageBytes,
                    script,
                    detailShare,
                    lastCommand,
                    (long) Math.max(KeyPages.PAGE_BYTES, share * MOST_NAME_BYTES / shardCount),
                    (long) (share * LEAST_PER_DATABASE),
                    part(deadline, 1.0 / (databases.size() - i)));
            Drawing drawing = new Drawing(paced, keyProbe, db, plan, allowance);
            drawing.run();
            missed += drawing.missed();
        }
        exhausted = missed == 0 && plans.stream().allMatch(DrawPlan::isExhausted);
        problem = keyProbe.refusal() == null ? null : "some keys could not be measured: " + keyProbe.refusal();
    }

    /** For one of several databases. It stays empty for a small one, or once half of the commands would be spent. */
    private SlotCensus censusOf(int db, double share, long deadline) {
        SlotCensus own = new SlotCensus(shard.slots());
        Pacer paced = requireNonNull(pacer);
        if (hasSlotTables()
                && hasRoomForNewCommands()
                && share >= NOTABLE_DATABASE
                && paced.connection().sentCommands() + own.slotCount() < settings.mostCommands() / 2) {
            requireNonNull(probe).select(db);
            own.count(paced, info, quick, false, deadline);
        }
        return own;
    }

    /** Whether a wide slot can have gone unseen, since slots were drawn without knowing their sizes. */
    boolean mayMissSlots() {
        return plans.stream().anyMatch(plan -> plan.isBlind() && plan.keys >= NOTABLE_DATABASE * keys());
    }

    private static long part(long deadline, double share) {
        long now = System.nanoTime();
        return now + (long) ((deadline - now) * share);
    }

    private int[] widestSlots() {
        return drawn().collect(Collectors.groupingBy(KeySample::slot, Collectors.counting())).entrySet().stream()
                .filter(slot -> slot.getValue() >= Strata.OWN_SLOT_DRAWS
                        && shard.slots().contains(slot.getKey()))
                .sorted(Map.Entry.<Integer, Long>comparingByValue().reversed())
                .limit(CLOSER_KEYS)
                .mapToInt(Map.Entry::getKey)
                .toArray();
    }

    Stream<KeySample> drawn() {
        return plans.stream().flatMap(plan -> plan.tables.stream()).flatMap(table -> table.keys.stream());
    }

    /** The last step, which is cut off at this time. Waits as long for the replicas' ledgers. */
    void lookCloser(long end) {
        Duration left = Duration.ofNanos(end - System.nanoTime());
        if (!left.isNegative()) {
            timeUp.cancelAfter(left);
            lookCloser();
            memory.awaitReplicas(Duration.ofNanos(end - System.nanoTime()));
        }
    }

    /** Settles the size of the largest keys. */
    void lookCloser() {
        attempt(() -> {
            int most = exhausted ? CLOSER_KEYS_OF_A_WHOLE_NODE : CLOSER_KEYS;
            List<KeySample> largest = drawn().filter(
                            key -> exhausted || key.size().bytes() != null)
                    .sorted(Comparator.comparingLong(key -> -key.size().weight()))
                    .limit(most + 1)
                    .toList();
            named.lookCloser(requireNonNull(probe), largest.subList(0, Math.min(most, largest.size())));
            // No element takes less than a byte.
            settled = sizesKeys()
                    && largest.stream()
                            .skip(most)
                            .allMatch(key ->
                                    key.size().weight() <= settings.limits().lowestSizeLimit())
                    && largest.stream().noneMatch(key -> key.key().isAbbreviation());
        });
    }

    /** Why its figures do not stand for all of it, or null. */
    @Nullable
    String problem() {
        long sampled = plans.stream()
                .filter(plan -> plan.isExhausted()
                        || plan.tables.stream()
                                        .mapToLong(table -> table.reach.asked())
                                        .sum()
                                >= FEWEST_KEYS * (double) plan.keys / keys())
                .mapToLong(plan -> plan.keys)
                .sum();
        if (problem != null || layout.migration() != null) {
            return problem != null ? problem : layout.migration();
        }
        return sampled < 0.95 * keys() ? "it answered too slowly to give a sample of its keys in time" : null;
    }

    /** Whether every key was looked at. */
    boolean isWhole() {
        return exhausted && problem == null && layout.migration() == null;
    }

    /** Whether, besides, each is known to be over a limit or not. */
    boolean isSettled() {
        return isWhole() && settled && named.undecided() == 0;
    }

    private void attempt(Runnable step) {
        if (problem != null || (connection != null && connection.isClosed())) {
            return;
        }
        try {
            step.run();
        } catch (Failure e) {
            problem = cluster.cancellation().isCancelled()
                    ? "the triage was stopped early"
                    : timeUp.isCancelled() && answered() ? null : e.getMessage();
            close();
        }
    }

    @Override
    public void close() {
        NodeConnection open = connection;
        if (open != null) {
            open.close();
        }
    }
}
