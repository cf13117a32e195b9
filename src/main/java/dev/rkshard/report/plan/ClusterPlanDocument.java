package dev.rkshard.report.plan;

import dev.rkshard.base.Units;
import dev.rkshard.plan.cluster.ClusterPlan;
import dev.rkshard.report.CpuTables;
import dev.rkshard.report.Document;
import dev.rkshard.report.ReportTables;
import dev.rkshard.report.Style;
import dev.rkshard.report.Table;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link ClusterPlan} to read. */
public final class ClusterPlanDocument {
    private ClusterPlanDocument() {}

    public static void write(Document page, ClusterPlan plan) {
        page.fact(plan.masters() == null ? Style.YELLOW : Style.GREEN, "Masters", plan.summary());
        String requests =
                plan.opsPerSec() == null ? "" : " and about " + Units.rate(plan.opsPerSec()) + " requests a second";
        String cpu =
                plan.cpuPercent() == null ? "" : " The busiest is at " + CpuTables.charged(plan.cpuPercent()) + " CPU.";
        String masters = Units.count(plan.currentMasters(), "master");
        page.fact("Today", Units.bytes(plan.bytes()) + " of keys" + requests + " on " + masters + "." + cpu);
        double usable = 1 - plan.headroomPercent() / 100;
        if (plan.memoryPerMaster() != null) {
            long memory = plan.memoryPerMaster();
            page.fact(
                    "Memory",
                    "A master may use " + Units.bytes(usable * memory) + " of its " + Units.bytes(memory) + ".");
        }
        if (plan.opsPerMaster() != null) {
            double ops = plan.opsPerMaster();
            String rate = Units.count(usable * ops) + " of its " + Units.count(ops) + " a second";
            String origin = plan.opsPerMasterEstimated() ? ", an estimate from the busiest master's CPU use." : ".";
            page.fact("Requests", "A master may take " + rate + origin);
        }
        if (plan.cpuJudged()) {
            page.fact(
                    "CPU",
                    "A master's slots may take " + Units.percent(usable)
                            + " of a core. CPU that belongs to no slot is in the table, but never decides the count.");
        }
        String grown = " at " + Units.decimal(plan.growth()) + "x";
        Table table = new Table(
                ">Masters",
                ">Equal ranges",
                ">Balanced",
                ">Memory" + grown,
                ">Req/s" + grown,
                ">CPU" + grown,
                "Fits",
                "");
        for (ClusterPlan.Candidate candidate : plan.candidates()) {
            table.row(
                    candidate.masters(),
                    Units.bytes(candidate.bytesInEqualRanges()),
                    Units.bytes(candidate.bytes()),
                    "~" + Units.bytes(candidate.memory()),
                    ReportTables.estimate(candidate.opsPerSec()),
                    CpuTables.charged(candidate.cpuPercent()),
                    candidate.fits() == null ? null : candidate.fits() ? "yes" : "no",
                    marks(plan, candidate.masters()));
        }
        page.heading("The heaviest master").table(table);
        page.paragraph(
                "Equal ranges and Balanced are today's keys, with slots as in a new cluster and as dealt out afresh to spare whichever of memory and load is scarcer. "
                        + "The other columns are for balanced slots.");
        if (plan.memoryPlateau() != null || plan.requestsPlateau() != null || plan.cpuPlateau() != null) {
            page.heading("Where more masters stop helping");
            plateau(page, "Memory", plan.memoryPlateau(), load -> "needs " + Units.bytes(load) + grown);
            plateau(
                    page,
                    "Requests  ",
                    plan.requestsPlateau(),
                    load -> "takes about " + Units.rate(load) + " a second" + grown);
            plateau(page, "CPU", plan.cpuPlateau(), load -> "takes " + CpuTables.charged(load) + " of a core" + grown);
        }
        page.section("Notes", plan.notes());
    }

    private static String marks(ClusterPlan plan, int masters) {
        StringJoiner marks = new StringJoiner(", ");
        if (masters == plan.currentMasters()) {
            marks.add("now");
        }
        if (plan.masters() != null && masters == plan.masters()) {
            marks.add("suggested");
        }
        return marks.toString();
    }

    private static void plateau(
            Document page, String label, ClusterPlan.@Nullable Plateau plateau, Function<Double, String> load) {
        if (plateau != null) {
            String excess = Boolean.FALSE.equals(plateau.fits()) ? " That is too much; scan names its key or tag." : "";
            String beyond =
                    "Beyond " + Units.count(plateau.masters(), "master") + ": the one with slot " + plateau.slot();
            page.fact(label, beyond + " " + load.apply(plateau.load()) + " for that slot alone." + excess);
        }
    }
}
