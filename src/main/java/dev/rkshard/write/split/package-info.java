/** Carries out a split plan. The only code that writes to a user's cluster; docs/split.md has the protocol. */
@NullMarked
package dev.rkshard.write.split;

import org.jspecify.annotations.NullMarked;
