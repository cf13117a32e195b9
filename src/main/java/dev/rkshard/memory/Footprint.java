package dev.rkshard.memory;

/** What MEMORY USAGE charges for a part of a stream, and what the allocator has really given it. */
record Footprint(double charged, double real) {
    static final Footprint NONE = new Footprint(0, 0);

    Footprint plus(Footprint other) {
        return new Footprint(charged + other.charged, real + other.real);
    }

    Footprint minus(Footprint other) {
        return plus(other.times(-1));
    }

    Footprint times(double factor) {
        return new Footprint(charged * factor, real * factor);
    }

    Footprint chargedIf(boolean counted) {
        return counted ? this : new Footprint(0, real);
    }
}
