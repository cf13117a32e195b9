package dev.rkshard.report.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.limits.PieceCount;
import dev.rkshard.plan.split.SplitPlan;
import dev.rkshard.report.CpuTables;
import dev.rkshard.report.Document;
import dev.rkshard.report.Style;
import dev.rkshard.report.Table;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link SplitPlan} to read. */
public final class SplitPlanDocument {
    private static final int PIECES_SHOWN = 5;

    private final SplitPlan plan;
    private final Document page;
    private final boolean buckets;

    private SplitPlanDocument(SplitPlan plan, Document page) {
        this.plan = plan;
        this.page = page;
        buckets = plan.remedy() == SplitPlan.Remedy.BUCKETS;
    }

    /** {@code next} is the command that carries the plan out; null if the plan was not saved. */
    public static void write(Document page, SplitPlan plan, @Nullable String next) {
        SplitPlanDocument text = new SplitPlanDocument(plan, page);
        if (plan.breaks() != null) {
            page.item(Style.RED, "DO NOT SPLIT  ", plan.breaks()).blank();
        }
        text.summary();
        if (plan.remedy() == SplitPlan.Remedy.ADVICE && plan.breaks() != null) {
            return;
        }
        if (plan.remedy() == SplitPlan.Remedy.ADVICE) {
            text.bullets("What fits instead");
            page.blank().paragraph("Remove the old key with UNLINK or in batches, never with DEL.");
            return;
        }
        text.count();
        text.pieces();
        text.masters();
        // One piece is a move to another name, which needs no routing.
        if (plan.shards() > 1) {
            text.bullets("What changes for the application");
            text.routing();
        }
        if (plan.remedy() == SplitPlan.Remedy.PIECES && !plan.nodeIds().isEmpty()) {
            String save = "Save the plan with --output plan.json, since another run may choose other names. ";
            page.heading("Next")
                    .paragraph((next == null ? save : "") + "Before the application writes to the pieces, run:");
            page.command(2, requireNonNullElse(next, "rkshard split begin plan.json"));
        }
    }

    private void summary() {
        SplitPlan.Measured source = plan.source();
        KeyName key = plan.key().abbreviated();
        String headline =
                switch (plan.remedy()) {
                    case PIECES ->
                        (plan.breaks() == null ? "Split " : "If you must: split ") + key + " into "
                                + Units.count(plan.shards(), "piece");
                    case BUCKETS -> "Spread the writes to " + key + " over " + Units.count(plan.shards(), "bucket");
                    case ADVICE -> key + " cannot be split by member";
                };
        String length = source.elements() == null
                ? ""
                : " of " + Units.count(source.elements()) + " " + plan.type().elementNoun();
        String size = source.bytes() == null ? "" : " that takes about " + Units.bytes(source.bytes());
        String cpu = source.cpuPercent() == null
                ? "."
                : ", which take " + CpuTables.charged(source.cpuPercent()) + " of a core.";
        String traffic = source.opsPerSec() == null
                ? "Its traffic was not measured."
                : "It was seen to get " + Units.rate(source.opsPerSec()) + " requests/s" + cpu;
        String place = ", in slot " + source.slot() + " on " + source.shard() + ". ";
        page.paragraph(headline + ".").paragraph("It is a " + plan.type() + length + size + place + traffic);
        plan.gaps().forEach(gap -> page.item(Style.RED, "INCOMPLETE  ", gap));
        plan.warnings().forEach(warning -> page.item(Style.YELLOW, "WARNING  ", warning));
    }

    private void count() {
        SplitPlan.Sizing sizing = plan.sizing();
        page.heading("Why " + Units.count(plan.shards()));
        sizing.workings().forEach(line -> page.item(Style.PLAIN, "  ", line));
        page.item(
                Style.PLAIN,
                "  ",
                switch (sizing.decidedBy()) {
                    case "given" -> "The count was given. The limits alone would make it " + sizing.suggested() + ".";
                    case "minimum" -> "No limit needs more than the minimum, " + PieceCount.MINIMUM + ".";
                    default ->
                        "The limit on " + sizing.decidedBy() + " decides, rounded up to a power of two so that it can "
                                + "double later.";
                });
    }

    private void pieces() {

        KeyPattern template = requireNonNull(plan.naming()).template();
        page.heading(buckets ? "Buckets" : "Largest pieces")
                .paragraph(
                        template == null
                                ? "No one template spreads them evenly over these masters, so the code below lists the names."
                                : "Named " + template + ".");
        Table table = buckets
                ? new Table("Key", ">Slot", "Master")
                : new Table("Key", ">Slot", "Master", ">Length", ">~Bytes");
        Comparator<SplitPlan.Target> longestFirst =
                Comparator.comparingLong(target -> -requireNonNullElse(target.elements(), 0L));
        Comparator<SplitPlan.Target> heaviestFirst =
                Comparator.comparingLong(target -> buckets ? 0 : -requireNonNullElse(target.bytes(), 0L));
        Stream.concat(
                        plan.targets().stream().sorted(heaviestFirst).limit(PIECES_SHOWN),
                        plan.targets().stream().sorted(longestFirst).limit(1))
                .distinct()
                .forEach(target -> table.row(
                        target.key().abbreviated(),
                        target.slot(),
                        target.shard(),
                        Units.count(target.elements()),
                        Units.bytes(target.bytes())));
        page.table(table);
        if (table.rows().size() < plan.shards()) {
            page.line(Style.DIM, "--format json lists all " + Units.count(plan.shards()) + ".");
        }
        if (!plan.companions().isEmpty()) {
            Table companions = new Table("Key", "Type", "First piece", ">Largest", "Filled by");
            for (SplitPlan.Companion companion : plan.companions()) {
                companions.row(
                        companion.key().abbreviated(),
                        companion.type(),
                        companion.targets().get(0).key().abbreviated(),
                        Units.count(companion.targets().stream()
                                .flatMap(target -> Stream.ofNullable(target.elements()))
                                .max(Comparator.naturalOrder())
                                .orElse(null)),
                        companion.type().isSplittable() && !buckets ? "split copy" : "the application");
            }
            page.heading("Companions, under each piece's tag").table(companions);
        }
    }

    private void masters() {
        Table table = new Table(
                "Master",
                ">Pieces",
                Boolean.TRUE.equals(plan.sampled()) ? ">~Bytes now" : ">Bytes now",
                ">~After",
                ">Requests/s now",
                ">~After",
                ">CPU now",
                ">~After");
        plan.masters()
                .forEach(master -> table.row(
                        master.shard(),
                        master.pieces(),
                        Units.bytes(master.bytesBefore()),
                        Units.bytes(master.bytesAfter()),
                        Units.rate(master.opsPerSecBefore()),
                        Units.rate(master.opsPerSecAfter()),
                        CpuTables.charged(master.cpuPercentBefore()),
                        CpuTables.charged(master.cpuPercentAfter())));
        page.heading("Masters, now and with the old key gone").table(table);
        String spread = "Requests are taken to spread as the " + (buckets ? "buckets" : "members") + " do.";
        page.line(Style.DIM, "~ is an estimate, - is not measured. " + spread);
        if (plan.source().cpuPercent() != null) {
            page.paragraph("So is the key's CPU, with the same total: a whole read of all "
                    + (buckets ? "buckets" : "pieces")
                    + " still costs as much, plus a request for each. The rest of a master's CPU stays.");
        }
    }

    private void bullets(String title) {
        page.heading(title);
        Consequences.of(plan).forEach(point -> page.item(Style.PLAIN, "  - ", point));
    }

    private void routing() {
        page.heading("Routing: " + plan.routing().formula(plan.shards())
                + (plan.routing().by() == null
                        ? ""
                        : ", with the id from " + plan.routing().by()));
        if (buckets) {
            page.paragraph("The member here is the stable id of the write.");
        }
        for (RoutingCode language : RoutingCode.values()) {
            page.line(Style.DIM, language.title()).code(language.lines(plan));
        }
        Table vectors = new Table("Member (UTF-8)", ">Piece", "Key");
        for (SplitPlan.Vector vector : plan.testVectors()) {
            KeyName key = plan.targets().get(vector.target()).key();
            vectors.row(vector.member(), vector.target(), key.abbreviated());
        }
        page.heading("Test vectors").table(vectors);
    }
}
