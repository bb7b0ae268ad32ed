/** Health, meters, spans and the endpoint of jobs. It is no API. */
@NullMarked
package dev.locksmith.spring.actuator;

import org.jspecify.annotations.NullMarked;
