/** What every source of traffic figures works with. */
@NullMarked
package dev.rkshard.heat.source;

import org.jspecify.annotations.NullMarked;
