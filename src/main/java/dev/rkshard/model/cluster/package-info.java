/** Nodes, what they run, and which slots they own. */
@NullMarked
package dev.rkshard.model.cluster;

import org.jspecify.annotations.NullMarked;
