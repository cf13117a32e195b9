package dev.rkshard.write.split;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.plan.split.Routing;
import dev.rkshard.plan.split.SplitPlan;
import dev.rkshard.write.compare.Member;
import dev.rkshard.write.compare.MemberPair;
import dev.rkshard.write.compare.MemberValue;
import java.util.BitSet;
import java.util.Collections;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PieceLossTest {
    private static final MemberValue HELD = new MemberValue(MemberValue.NOTHING, MemberValue.NO_EXPIRY);

    /** Deletes each member by chance, and with {@code lost} also all of piece 0 but for a tenth that is written anew. */
    private static BitSet judge(Random random, int pieces, int members, double deleted, boolean lost) {
        SplitPlan.Target target = new SplitPlan.Target(KeyName.utf8("piece"), 0, "", null, null);
        SplitPlan.Companion planned =
                new SplitPlan.Companion(KeyName.utf8("key"), KeyType.SET, null, Collections.nCopies(pieces, target));
        PieceLoss loss = new PieceLoss(new SplitKey(planned, Routing.DEFAULT, false, false));
        for (int i = 0; i < members; i++) {
            int piece = random.nextInt(pieces);
            boolean gone = random.nextDouble() < (lost && piece == 0 ? 0.9 : deleted);
            loss.add(new MemberPair(new Member(MemberValue.NOTHING, piece, false, 0, i), gone ? null : HELD, HELD));
        }
        return loss.lostPieces(Set.of());
    }

    @ParameterizedTest
    @CsvSource({"2,2000", "16,2000", "16,20000", "256,30000"})
    void evenDeletionsAreNoLossAndALostPieceAmongThemIs(int pieces, int members) {
        Random random = new Random(pieces + members);
        for (int trial = 0; trial < 100; trial++) {
            double deleted = random.nextDouble() * 0.4;
            assertThat(judge(random, pieces, members, deleted, false).stream())
                    .as("with %s deleted", deleted)
                    .isEmpty();
            assertThat(judge(random, pieces, members, deleted, true).stream())
                    .as("with %s deleted", deleted)
                    .containsExactly(0);
        }
    }
}
