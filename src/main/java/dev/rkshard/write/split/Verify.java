package dev.rkshard.write.split;

import dev.rkshard.model.Failure;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Compares every collection of a split with its pieces, and writes nothing to the cluster. */
public final class Verify {
    private Verify() {}

    /** Writes a {@link Receipt} if it is given a writer. */
    public static List<Verification> run(Split split, @Nullable Writer receipt) {
        split.requireSource();
        LongConsumer record = receipt == null ? print -> {} : Receipt.start(split.planId(), receipt);
        List<Verification> results = new ArrayList<>();
        for (SplitKey key : split.keys()) {
            split.existingPieces(key);
            Values values = new Values(split, key);
            Consumer<Look> agreed = receipt == null
                    ? look -> {}
                    : look -> record.accept(values.fingerprint(look.spot().member(), look.source()));
            Verification found = Pass.undisturbed(split, () -> Pass.run(split, key, null, agreed))
                    .found();
            if (found.otherTtl() == 0) {
                record.accept(Receipt.ttlPrint(values));
            }
            // Resuming a copy overwrites the pieces, so the application must get no green light to move on before it
            // ends.
            if (found.differences() == 0 && split.state(key).phase() == SplitState.Phase.COPYING) {
                throw Failure.refused(
                        "The pieces of " + key
                                + " agree with it, but its copy has not finished. Run split copy to its end before the application moves on.");
            }
            results.add(found);
        }
        return results;
    }
}
