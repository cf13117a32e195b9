package dev.rkshard.heat;

/** Where traffic figures may come from. */
public enum HeatMode {
    AUTO,
    MONITOR,
    LFU,
    OFF
}
