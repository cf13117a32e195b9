package dev.rkshard.write.slots;

import dev.rkshard.model.keys.SlotSet;
import java.util.List;
import java.util.stream.Stream;

/** Opens and closes slots, in the order in which clients are served all along and a kill at any point loses nothing. */
final class Handover {
    private final Patience patience;

    Handover(Patience patience) {
        this.patience = patience;
    }

    void open(Route route, List<Integer> slots) {
        // Where the target already imports, perhaps from a master that has failed, that mark is all that tells of keys
        // which have moved. It stays until the slot closes, so that every later run knows of the failover.
        List<Integer> marked = slots.stream()
                .filter(route.targetView.self().importing()::contains)
                .toList();
        route.source.setSlots(marked, "MIGRATING", route.target);
        route.target.setSlots(
                slots.stream()
                        .filter(slot -> !route.importsFromFormerSource(slot))
                        .toList(),
                "IMPORTING",
                route.source);
        route.source.setSlots(
                slots.stream().filter(slot -> !marked.contains(slot)).toList(), "MIGRATING", route.target);
        // Redis ignores all news of a slot that it imports. After the source's failover, the target would go on taking
        // the slot for unserved, and therefore refuse every command.
        SlotSet heard = route.targetView.of(route.source).slots();
        route.target.setSlots(
                marked.stream().filter(slot -> !heard.contains(slot)).toList(), "NODE", route.source);
    }

    /** For slots of which the source was just found empty. */
    void claim(Route route, List<Integer> slots) {
        if (!patience.await(() -> isSafeToClaim(route, slots))) {
            throw Master.passing(route.source + " and " + route.target + " do not agree on their epochs.");
        }
        route.target.setSlots(slots, "NODE", route.target);
    }

    /**
     * A claim with an epoch that is not above the source's would be overruled, and the target would then delete the keys. So
     * it must know the source's epoch, and no collision may be about to raise that.
     */
    private static boolean isSafeToClaim(Route route, List<Integer> slots) {
        Master.View target = route.target.view();
        Master.View source = route.source.view();
        if (!slots.stream()
                .allMatch(slot -> target.self().importing().contains(slot)
                        && route.target.id().equals(source.self().partners().get(slot)))) {
            throw Master.passing(
                    "Slot " + slots.get(0) + " is no longer open from " + route.source + " to " + route.target + ".");
        }
        long epoch = source.self().epoch();
        return target.of(route.source).epoch() == epoch
                && Stream.of(source, target)
                        .flatMap(view -> view.nodes().lines().stream())
                        .noneMatch(line -> line.isMaster()
                                && !line.node().failed()
                                && !line.flags().contains("handshake")
                                && line.epoch() == epoch
                                && !line.node().id().equals(route.source.id()));
    }

    /** The source lets go only once it has heard the claim on the cluster bus, where the target's replicas hear it too. */
    void release(Route route, List<Integer> slots) {
        if (!patience.await(() -> {
            SlotSet heard = route.source.view().of(route.target).slots();
            boolean all = slots.stream().allMatch(heard::contains);
            if (!all && !slots.stream().allMatch(route.target.view().self().slots()::contains)) {
                throw Master.passing(route.target + " has lost its claim to slot " + slots.get(0) + ".");
            }
            return all;
        })) {
            throw Master.passing(
                    route.source + " has not heard that " + route.target + " now has slot " + slots.get(0) + ".");
        }
        SlotSet marked = route.source.view().self().migrating();
        route.source.setSlots(slots.stream().filter(marked::contains).toList(), "NODE", route.target);
    }
}
