package dev.rkshard.model.keys;

/** The hashed part of some keys. Its text form has no braces. */
public record HashTag(KeyName name) implements Name {
    public static HashTag parse(String text) {
        return new HashTag(KeyName.parse(text));
    }

    public int slot() {
        return Slots.ofRange(name.bytes(), 0, name.length());
    }

    @Override
    public String toString() {
        return name.toString();
    }
}
