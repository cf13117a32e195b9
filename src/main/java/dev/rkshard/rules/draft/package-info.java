/** What every rule is made of: a finding before it has its id, and the loads that shards are compared by. */
@NullMarked
package dev.rkshard.rules.draft;

import org.jspecify.annotations.NullMarked;
