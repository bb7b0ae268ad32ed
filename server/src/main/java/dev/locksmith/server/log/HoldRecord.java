package dev.locksmith.server.log;

/** A grant's timed hold. Its times are milliseconds on the logged clock. */
public record HoldRecord(
    long token, String name, int sharing, String owner, long grantedAt, long endsAt) {}
