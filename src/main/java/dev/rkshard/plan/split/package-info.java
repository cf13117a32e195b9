/** Plans the split of one key: how many pieces, their names, and which member goes where. No I/O. */
@NullMarked
package dev.rkshard.plan.split;

import org.jspecify.annotations.NullMarked;
