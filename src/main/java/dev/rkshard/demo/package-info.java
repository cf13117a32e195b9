/** A throwaway local cluster, its data and its traffic. */
@NullMarked
package dev.rkshard.demo;

import org.jspecify.annotations.NullMarked;
