#!/usr/bin/env node
// Runs a command under a lock, through `locksmithctl serve`. Copy withLease into your own program.
//
//     LOCKSMITH_TOKEN_FILE=secret lease.mjs NAME COMMAND [ARG...]
//
// It exits with the command's status, or with 75 if the lock stayed busy, 76 if it was lost, and 69
// if the gateway gave no verdict. LOCKSMITH_URL and LOCKSMITH_TTL_MILLIS are optional.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { constants, hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

const BASE = (process.env.LOCKSMITH_URL ?? "http://127.0.0.1:9080").replace(/\/$/, "");
const TTL_MILLIS = Number(process.env.LOCKSMITH_TTL_MILLIS ?? 10000);
const MARGIN = 200; // Milliseconds in which to stop the work, before the promise runs out.
const PAUSE = 100;
const NO_ANSWER = 0;

class Busy extends Error {}
class Lost extends Error {}

/** Gives the answer's status together with the fields of its JSON. */
async function call(method, path, timeout, body, headers) {
  const secret = readFileSync(process.env.LOCKSMITH_TOKEN_FILE, "utf8").trim();
  try {
    const answer = await fetch(BASE + path, {
      method,
      headers: { Authorization: `Bearer ${secret}`, ...headers },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(Math.ceil(timeout)),
    });
    return { ...JSON.parse((await answer.text()) || "{}"), status: answer.status };
  } catch (failure) {
    return { status: NO_ANSWER, detail: `no answer from the gateway: ${failure.cause?.code ?? failure.name}` };
  }
}

async function acquire(name, wait) {
  // Retries repeat the key, so a grant whose answer was lost is not taken twice.
  const key = { "Idempotency-Key": randomUUID() };
  const giveUpAt = performance.now() + wait;
  for (;;) {
    const sentAt = performance.now();
    const waitMillis = Math.max(0, Math.round(giveUpAt - sentAt));
    const terms = { name, owner: hostname(), ttlMillis: TTL_MILLIS, waitMillis };
    const answer = await call("POST", "/v1/leases", waitMillis + 10000, terms, key);
    if (answer.status === 201) return { ...answer, sentAt };
    if (answer.status === 409) throw new Busy(answer.detail);
    if (waitMillis === 0 || ![NO_ANSWER, 410, 429, 503].includes(answer.status)) throw new Error(answer.detail);
    if (answer.status === 410) key["Idempotency-Key"] = randomUUID(); // That grant has lapsed unseen.
    await sleep(PAUSE * 5);
  }
}

/**
 * Calls work({token, signal, isHeld}) under the lock, and throws Lost if that did not last. The
 * signal aborts on a loss. A timer can fire late, so ask isHeld() before each step too.
 */
async function withLease(name, work, wait = 60000) {
  const grant = await acquire(name, wait);
  const path = `/v1/leases/${grant.id}`;
  const lost = new AbortController();
  let deadline, alarm, renewal, closed;

  function isHeld() {
    if (performance.now() >= deadline) lost.abort();
    return !lost.signal.aborted;
  }
  const pause = () => Math.max(PAUSE, (deadline - performance.now()) / 3);
  // The promise counts from the request, however long its answer took to come.
  function promised(sentAt, validMillis) {
    deadline = sentAt + validMillis - MARGIN;
    clearTimeout(alarm);
    alarm = setTimeout(() => lost.abort(), Math.max(0, deadline - performance.now()));
  }
  async function renew() {
    const sentAt = performance.now();
    const answer = await call("POST", `${path}/renew`, pause());
    if (closed || !isHeld()) return;
    if (answer.status === 410) return lost.abort();
    if (answer.status === 200) promised(sentAt, answer.validMillis);
    renewal = setTimeout(renew, pause());
  }

  promised(grant.sentAt, grant.validMillis);
  renewal = setTimeout(renew, pause());
  try {
    if (isHeld()) return await work({ token: grant.token, signal: lost.signal, isHeld });
  } finally {
    const held = isHeld();
    closed = true;
    [alarm, renewal].forEach(clearTimeout);
    // If this gets no answer, the lease lapses by itself.
    const answer = await call("DELETE", path, 5000);
    if (!held || answer.status === 410) throw new Lost("the lock was lost");
  }
}

async function run([program, ...words], { token, signal }) {
  const env = { ...process.env, LOCKSMITH_TOKEN: token };
  const job = spawn(program, words, { env, stdio: "inherit", detached: true });
  function stop() {
    try {
      process.kill(-job.pid, "SIGKILL");
    } catch {
      // It has ended, with all that it started.
    }
  }
  signal.addEventListener("abort", stop);
  for (const each of ["SIGHUP", "SIGINT", "SIGTERM"]) process.on(each, stop);
  const [status, killedBy] = await once(job, "exit");
  stop();
  return status ?? 128 + constants.signals[killedBy];
}

const [name, ...command] = process.argv.slice(2);
if (command.length === 0 || !process.env.LOCKSMITH_TOKEN_FILE) {
  console.error("usage: LOCKSMITH_TOKEN_FILE=secret lease.mjs NAME COMMAND [ARG...]");
  process.exit(64);
}
try {
  process.exit(await withLease(name, (lease) => run(command, lease)));
} catch (failure) {
  console.error(`lease.mjs: ${failure.message}`);
  if (failure.syscall?.startsWith("spawn")) process.exit(failure.code === "ENOENT" ? 127 : 126);
  process.exit(failure instanceof Busy ? 75 : failure instanceof Lost ? 76 : 69);
}
