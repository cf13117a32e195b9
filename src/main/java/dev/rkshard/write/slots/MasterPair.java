package dev.rkshard.write.slots;

import dev.rkshard.base.Failure;
import dev.rkshard.plan.slots.SlotPlan;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.ServerFacts;
import java.util.List;

/** A source and a target, and what each says of its slots at one moment. */
final class MasterPair {
    /** How far the move of one slot is. */
    enum Stage {
        WAITING,
        /** Only the target was told, so no key has moved. */
        ANNOUNCED,
        /** The source sends clients to the target for the keys that it lacks. */
        OPEN,
        /** Keys have moved, but a failover made the source forget, so it serves or has served the slot without them. */
        TORN,
        /** The target has claimed it, and the source has yet to let go. */
        CLAIMED,
        DONE;

        boolean isUnderWay() {
            return this != WAITING && this != DONE;
        }
    }

    final MasterConnection source;
    final MasterConnection target;
    final MasterConnection.View sourceView;
    final MasterConnection.View targetView;

    private final PlannedMasters masters;
    private final SlotPlan.Move move;

    /** The pair of this move. */
    MasterPair(PlannedMasters masters, SlotPlan.Move move) {
        this.masters = masters;
        this.move = move;
        source = masters.get(move.from());
        target = masters.get(move.to());
        // In this order, a slot that changes hands in between is seen on both and not on neither.
        sourceView = view(source, move.from());
        targetView = view(target, move.to());
    }

    /** Equal for the same two nodes. */
    List<String> nodeIds() {
        return List.of(source.id, target.id);
    }

    /** What the two say by now. */
    MasterPair again() {
        return new MasterPair(masters, move);
    }

    private MasterConnection.View view(MasterConnection master, String name) {
        MasterConnection.View view = master.view();
        if (!masters.fits(name, view.self().slots())) {
            throw new PlanMismatch(master + " has gained or lost other slots since the plan was made");
        }
        return view;
    }

    /** {@code opened} tells that this run has opened the slot, whatever the masters remember. */
    Stage stage(int slot, boolean opened) {
        String leavingTo = sourceView.self().partners().get(slot);
        String comingFrom = targetView.self().partners().get(slot);
        boolean onSource = sourceView.self().slots().contains(slot);
        boolean leavesAsPlanned = leavingTo == null
                || (masters.isOrWas(leavingTo, target)
                        && sourceView.self().migrating().contains(slot));
        boolean comesAsPlanned = comingFrom == null
                || (masters.isOrWas(comingFrom, source)
                        && targetView.self().importing().contains(slot));
        if (!leavesAsPlanned || !comesAsPlanned) {
            throw movedByAnother(slot);
        }
        if (targetView.self().slots().contains(slot)) {
            return onSource || leavingTo != null ? Stage.CLAIMED : Stage.DONE;
        }
        if (!onSource) {
            throw new PlanMismatch("slot " + slot + " is on neither " + source + " nor " + target);
        }
        if (importsFromFormerSource(slot)) {
            return Stage.TORN;
        }
        if (leavingTo != null) {
            return Stage.OPEN;
        }
        if (opened) {
            return Stage.TORN;
        }
        return comingFrom == null ? Stage.WAITING : Stage.ANNOUNCED;
    }

    boolean importsFromFormerSource(int slot) {
        String comingFrom = targetView.self().partners().get(slot);
        return comingFrom != null && !comingFrom.equals(source.id);
    }

    /** For opening slots. Finishing open ones may be what brings a master back up. */
    void requireUp() {
        for (MasterConnection master : List.of(source, target)) {
            if (!master.isUp()) {
                throw NodeFailure.passing(master + " says that the cluster is down.");
            }
        }
    }

    static PlanMismatch movedByAnother(int slot) {
        return new PlanMismatch(
                "something else is moving slot " + slot,
                "Let that finish; if it has stopped, resume the plan or tool that opened the slot. Then run plan slots again.");
    }

    /** A target rejects values in a newer format than its own, which would show only with the slot open. */
    void requireOneFormat() {
        if (!ServerFacts.loadsValuesOf(target.build, source.build)) {
            throw Failure.refused(target + " runs " + target.build + ", which cannot load the values of " + source
                    + " with " + source.build + ". Bring both to one version first.");
        }
    }

    /** Equal for the moves of one pair. */
    static List<String> of(SlotPlan.Move move) {
        return List.of(move.from(), move.to());
    }
}
