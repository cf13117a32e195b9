/** Carries out a slot plan. All that it needs to resume is read from the cluster, so it keeps no state of its own. */
@NullMarked
package dev.rkshard.write.slots;

import org.jspecify.annotations.NullMarked;
