/** Estimates a running cluster's keyspace from a sample of its keys, in a time that does not depend on their number. */
@NullMarked
package dev.rkshard.scan.sample;

import org.jspecify.annotations.NullMarked;
