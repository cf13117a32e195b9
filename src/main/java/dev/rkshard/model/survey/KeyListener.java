package dev.rkshard.model.survey;

/** Sees every key that a source counts, under its full name. Shards call it from their own threads. */
public interface KeyListener {
    KeyListener NONE = new KeyListener() {
        @Override
        public void key(String shard, KeySample sample) {}

        @Override
        public void discard(String shard) {}
    };

    void key(String shard, KeySample sample);

    /** A large key whose {@link #key} waits for a closer look at the end of its shard's walk. */
    default void sighted(String shard, KeySample sample) {}

    /** The keys given for this shard so far do not count: it is read again, perhaps under another name. */
    void discard(String shard);

    default KeyListener and(KeyListener other) {
        KeyListener first = this;
        return new KeyListener() {
            @Override
            public void key(String shard, KeySample sample) {
                first.key(shard, sample);
                other.key(shard, sample);
            }

            @Override
            public void sighted(String shard, KeySample sample) {
                first.sighted(shard, sample);
                other.sighted(shard, sample);
            }

            @Override
            public void discard(String shard) {
                first.discard(shard);
                other.discard(shard);
            }
        };
    }
}
