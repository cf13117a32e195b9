package dev.rkshard.model.keys;

/** Any other name that an application chose: of a client, its user or host, a script or a function. */
public record Label(KeyName name) implements Name {
    public static Label parse(String text) {
        return new Label(KeyName.parse(text));
    }

    public static Label of(String text) {
        return new Label(KeyName.utf8(text).abbreviated());
    }

    @Override
    public String toString() {
        return name.toString();
    }
}
