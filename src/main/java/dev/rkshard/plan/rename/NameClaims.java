package dev.rkshard.plan.rename;

import dev.rkshard.model.keys.KeyName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * Finds names that two keys would end up with, in bounded memory. It keeps 64-bit hashes. When its table is full, it
 * goes on with the half of the names whose hash has one more leading zero; all claims to one name share that fate, so
 * the collisions among the rest are a fair sample.
 *
 * <p>A key that is seen twice makes the same claim twice, so repeats by SCAN and shards that are read again do no harm.
 */
final class NameClaims {
    static final int BYTES_PER_ROW = 2 * Long.BYTES;

    private static final int EXAMPLES = 20;
    private static final int FIRST_ROWS = 1024;
    private static final long EMPTY = 0;

    /** Claimants that are not the hash of an old name. */
    private static final long ITS_HOLDER = 2;

    private static final long SEVERAL = 4;

    private final int mostRows;
    private final List<RenamePlan.Collision> examples = new ArrayList<>();
    private long[] names = new long[0];
    private long[] claimants = new long[0];
    private int size;
    private int halvings;

    NameClaims(int mostRows) {
        this.mostRows = Integer.highestOneBit(Math.max(FIRST_ROWS, mostRows));
        rebuild(FIRST_ROWS);
    }

    /** The key would have this name, which may be its own. */
    synchronized void claim(int db, KeyName key, KeyName name) {
        long hash = hash(db, name);
        if (Long.numberOfLeadingZeros(hash) < halvings) {
            return;
        }
        long claimant = key.equals(name) ? ITS_HOLDER : hash(db, key);
        int row = rowOf(hash);
        if (names[row] == EMPTY) {
            names[row] = hash;
            claimants[row] = claimant;
            size++;
            makeRoom();
        } else if (claimants[row] != claimant && claimants[row] != SEVERAL) {
            if (examples.size() < EXAMPLES) {
                examples.add(new RenamePlan.Collision(
                        name.abbreviated(),
                        db,
                        claimant == ITS_HOLDER ? null : key.abbreviated(),
                        claimant == ITS_HOLDER || claimants[row] == ITS_HOLDER));
            }
            claimants[row] = SEVERAL;
        }
    }

    synchronized RenamePlan.Collisions collisions() {
        long found =
                Arrays.stream(claimants).filter(claimant -> claimant == SEVERAL).count();
        examples.sort(Comparator.comparing(RenamePlan.Collision::name));
        long estimate = Math.max(examples.size(), found << halvings);
        return new RenamePlan.Collisions(estimate, Math.scalb(1.0, -halvings), List.copyOf(examples));
    }

    private void makeRoom() {
        while (size > names.length / 4 * 3) {
            halvings += names.length < mostRows ? 0 : 1;
            rebuild(Math.min(mostRows, 2 * names.length));
        }
    }

    private void rebuild(int rows) {
        long[] oldNames = names;
        long[] oldClaimants = claimants;
        names = new long[rows];
        claimants = new long[rows];
        size = 0;
        for (int i = 0; i < oldNames.length; i++) {
            if (oldNames[i] != EMPTY && Long.numberOfLeadingZeros(oldNames[i]) >= halvings) {
                int row = rowOf(oldNames[i]);
                names[row] = oldNames[i];
                claimants[row] = oldClaimants[i];
                size++;
            }
        }
    }

    private int rowOf(long hash) {
        int row = (int) (hash >>> 1) & (names.length - 1);
        while (names[row] != EMPTY && names[row] != hash) {
            row = (row + 1) & (names.length - 1);
        }
        return row;
    }

    /** Always odd, and so never one of the markers. */
    private static long hash(int db, KeyName name) {
        long hash = (db + 1L) * 0x9E3779B97F4A7C15L;
        for (byte b : name.bytes()) {
            hash = (hash ^ (b & 0xff)) * 0xBF58476D1CE4E5B9L;
            hash ^= hash >>> 29;
        }
        hash *= 0x94D049BB133111EBL;
        return (hash ^ (hash >>> 32)) | 1;
    }
}
