/** What a report is held against: a config file or a baseline. */
@NullMarked
package dev.rkshard.gate;

import org.jspecify.annotations.NullMarked;
