/** MONITOR: when it is safe, its bursts, and the requests that its lines tell of. */
@NullMarked
package dev.rkshard.heat.monitor;

import org.jspecify.annotations.NullMarked;
