/** The commands: each reads options, calls a service and renders. */
@NullMarked
package dev.rkshard.cli;

import org.jspecify.annotations.NullMarked;
