/** Accounts for each node's used_memory, from INFO and the keys that were counted. */
@NullMarked
package dev.rkshard.scan.ledger;

import org.jspecify.annotations.NullMarked;
