/** Carries out a split plan: a class for each step of docs/split.md, and the comparing and repairing that they share. */
@NullMarked
package dev.rkshard.write.split;

import org.jspecify.annotations.NullMarked;
