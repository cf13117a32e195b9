/** A split plan as text and as a file. */
@NullMarked
package dev.rkshard.report.split;

import org.jspecify.annotations.NullMarked;
