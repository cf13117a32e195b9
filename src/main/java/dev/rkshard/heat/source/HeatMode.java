package dev.rkshard.heat.source;

/** Where traffic figures may come from. */
public enum HeatMode {
    AUTO,
    MONITOR,
    LFU,
    OFF
}
