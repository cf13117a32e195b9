/** The list of every key. */
@NullMarked
package dev.rkshard.report.csv;

import org.jspecify.annotations.NullMarked;
