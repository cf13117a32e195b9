/** The commands that change a cluster: {@code apply} and the steps of {@code split}. */
@NullMarked
package dev.rkshard.cli.write;

import org.jspecify.annotations.NullMarked;
