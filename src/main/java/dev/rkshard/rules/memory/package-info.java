/** Judges each node's memory ledger. */
@NullMarked
package dev.rkshard.rules.memory;

import org.jspecify.annotations.NullMarked;
