package dev.locksmith.bench;

import dev.locksmith.bench.load.Shape;

/** What one round measures. */
record Trial(Contender contender, Shape shape) {}
