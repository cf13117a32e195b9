/** Where a node's CPU goes, and who is charged for it. Percentages are of one core. */
@NullMarked
package dev.rkshard.model.cost;

import org.jspecify.annotations.NullMarked;
