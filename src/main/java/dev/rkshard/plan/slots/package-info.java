/** Plans the slot moves that even out a cluster. */
@NullMarked
package dev.rkshard.plan.slots;

import org.jspecify.annotations.NullMarked;
