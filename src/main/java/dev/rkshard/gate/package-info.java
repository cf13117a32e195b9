/** What a report is held against: a config file, a baseline or an earlier report. */
@NullMarked
package dev.rkshard.gate;

import org.jspecify.annotations.NullMarked;
