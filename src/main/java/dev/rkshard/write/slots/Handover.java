package dev.rkshard.write.slots;

import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.redis.NodeFailure;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Opens and closes slots, in the order in which clients are served all along and a kill at any point loses nothing. */
record Handover(MasterPair pair, List<Integer> slots, BoundedWait waiting) {

    void open() {
        // Where the target already imports, perhaps from a master that has failed, that mark is all that tells of keys
        // which have moved. It stays until the slot closes, so that every later run knows of the failover.
        List<Integer> marked = where(pair.targetView.self().importing()::contains);
        pair.source.setSlots(marked, "MIGRATING", pair.target);
        pair.target.setSlots(where(slot -> !pair.importsFromFormerSource(slot)), "IMPORTING", pair.source);
        pair.source.setSlots(where(slot -> !marked.contains(slot)), "MIGRATING", pair.target);
        // Redis ignores all news of a slot that it imports. After the source's failover, the target would go on taking
        // the slot for unserved, and therefore refuse every command.
        SlotSet heard = pair.targetView.of(pair.source).slots();
        pair.target.setSlots(where(slot -> marked.contains(slot) && !heard.contains(slot)), "NODE", pair.source);
    }

    /** For slots of which the source was just found empty. */
    void claim() {
        if (!waiting.await(this::isSafeToClaim)) {
            throw NodeFailure.passing(pair.source + " and " + pair.target + " do not agree on their epochs.");
        }
        pair.target.setSlots(slots, "NODE", pair.target);
    }

    /**
     * A claim with an epoch that is not above the source's would be overruled, and the target would then delete the keys. So
     * it must know the source's epoch, and no collision may be about to raise that.
     */
    private boolean isSafeToClaim() {
        MasterConnection.View target = pair.target.view();
        MasterConnection.View source = pair.source.view();
        if (!slots.stream()
                .allMatch(slot -> target.self().importing().contains(slot)
                        && pair.target.id.equals(source.self().partners().get(slot)))) {
            throw NodeFailure.passing(
                    "Slot " + slots.get(0) + " is no longer open from " + pair.source + " to " + pair.target + ".");
        }
        long epoch = source.self().epoch();
        return target.of(pair.source).epoch() == epoch
                && Stream.of(source, target)
                        .flatMap(view -> view.nodes().lines().stream())
                        .noneMatch(line -> line.isMaster()
                                && !line.node().failed()
                                && !line.flags().contains("handshake")
                                && line.epoch() == epoch
                                && !line.node().id().equals(pair.source.id));
    }

    /** The source lets go only once it has heard the claim on the cluster bus, where the target's replicas hear it too. */
    void release() {
        if (!waiting.await(() -> {
            SlotSet heard = pair.source.view().of(pair.target).slots();
            boolean all = slots.stream().allMatch(heard::contains);
            if (!all && !slots.stream().allMatch(pair.target.view().self().slots()::contains)) {
                throw NodeFailure.passing(pair.target + " has lost its claim to slot " + slots.get(0) + ".");
            }
            return all;
        })) {
            throw NodeFailure.passing(
                    pair.source + " has not heard that " + pair.target + " now has slot " + slots.get(0) + ".");
        }
        SlotSet marked = pair.source.view().self().migrating();
        pair.source.setSlots(where(marked::contains), "NODE", pair.target);
    }

    private List<Integer> where(Predicate<Integer> wanted) {
        return slots.stream().filter(wanted).toList();
    }
}
