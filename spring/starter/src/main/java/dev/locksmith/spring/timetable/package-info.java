/** When a scheduled method fires, and what each firing is called. It is no API. */
@NullMarked
package dev.locksmith.spring.timetable;

import org.jspecify.annotations.NullMarked;
