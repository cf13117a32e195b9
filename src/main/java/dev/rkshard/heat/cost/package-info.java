/** Divides a node's CPU into a ledger, and charges it to commands, keys and clients. */
@NullMarked
package dev.rkshard.heat.cost;

import org.jspecify.annotations.NullMarked;
