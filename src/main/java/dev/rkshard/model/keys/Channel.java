package dev.rkshard.model.keys;

/** A channel that messages are published to. */
public record Channel(KeyName name) implements Name {
    public static Channel parse(String text) {
        return new Channel(KeyName.parse(text));
    }

    @Override
    public String toString() {
        return name.toString();
    }
}
