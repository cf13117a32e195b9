/** Bounded aggregation of keys by slot, tag and pattern. */
@NullMarked
package dev.rkshard.tally;

import org.jspecify.annotations.NullMarked;
