package dev.rkshard.tally;

/**
 * Keys that were drawn alike, from one slot or one table. Its keys are added one after the other, under one instance.
 */
public final class Stratum {
    final double keys;
    final int drawn;
    final double chance;
    final double keysError;

    /** Of so many keys, so many were drawn at random; {@code chance} is that of being drawn from at all. */
    public Stratum(double keys, int drawn, double chance) {
        this(keys, drawn, chance, 0);
    }

    /** Where the number of keys is itself an estimate, with this relative error. */
    public Stratum(double keys, int drawn, double chance, double keysError) {
        this.keysError = keysError;
        this.keys = Math.max(keys, drawn);
        this.drawn = drawn;
        this.chance = chance;
    }

    /** How many keys it stands for. */
    public double allKeys() {
        return keys / chance;
    }

    /** How many keys a drawn one stands for. */
    public double weight() {
        return weightWithin() / chance;
    }

    /** The same within this stratum alone. */
    public double weightWithin() {
        return keys / drawn;
    }
}
