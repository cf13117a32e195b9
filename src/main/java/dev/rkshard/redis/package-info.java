/** Connections, discovery and pacing. */
@NullMarked
package dev.rkshard.redis;

import org.jspecify.annotations.NullMarked;
