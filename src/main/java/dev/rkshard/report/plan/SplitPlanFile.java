package dev.rkshard.report.plan;

import dev.rkshard.base.Failure;
import dev.rkshard.json.JsonFile;
import dev.rkshard.plan.split.SplitPlan;
import java.nio.file.Path;

/** A split plan as JSON. */
public final class SplitPlanFile {
    private SplitPlanFile() {}

    /** Reads a plan that can be carried out as it was made. */
    public static SplitPlan read(Path file) {
        SplitPlan plan = JsonFile.read(file, "split plan", "targets", SplitPlan.VERSION, SplitPlan.class);
        if (!plan.kind().equals(SplitPlan.KIND)) {
            throw Failure.usage(file + " is a plan of the kind " + plan.kind() + ", not a split plan.");
        }
        if (!plan.id().equals(plan.expectedId())) {
            throw Failure.usage(file + " was edited: its key, type, routing, count or names are not those that were "
                    + "planned, so members could go to the wrong keys. Use the original, or run plan split again.");
        }
        if (!plan.type().isSplittable()) {
            throw Failure.usage(
                    file + " is a plan for a " + plan.type()
                            + ". rkshard carries out splits of hashes, sets and sorted sets; this one is the application's job.");
        }
        if (plan.nodeIds().isEmpty()) {
            throw Failure.usage(
                    file
                            + " names no cluster, as a plan from dumps without --nodes does. Plan again with --nodes, or on the running cluster.");
        }
        return plan;
    }
}
