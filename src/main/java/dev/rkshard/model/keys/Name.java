package dev.rkshard.model.keys;

/** A name from the user's data. It keeps its type until it is written, so that redaction can find it. */
public sealed interface Name permits KeyName, HashTag, KeyPattern, KeyFilter, Channel, Label {}
