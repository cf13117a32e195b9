/** Requests and load, as they were sampled. */
@NullMarked
package dev.rkshard.model.traffic;

import org.jspecify.annotations.NullMarked;
