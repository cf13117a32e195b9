/** A split plan on its cluster: its state, and comparing and repairing its keys while the application writes. */
@NullMarked
package dev.rkshard.write.split;

import org.jspecify.annotations.NullMarked;
