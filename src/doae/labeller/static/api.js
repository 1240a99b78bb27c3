// Requests to the server. Addresses are relative, since the page's own path holds the token.

import { store, watch } from "./store.js";
import { toast } from "./toast.js";

/** The server answered, and said why it did not do what was asked. */
export class ServerError extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** No answer came from this run of doae. */
export class Unreachable extends Error {
  message = "doae is not answering.";
}

// A dropped tunnel may leave a request hanging for ever.
const TIMEOUT_MS = 30_000;
// What another run of doae on the same port says to our token.
const WRONG_TOKEN = [401, 403, 404];

/** @param {string} path @param {RequestInit} options */
async function request(path, options) {
  let response;
  let answer;
  try {
    response = await fetch(`api/${path}`, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    answer = await response.json();
  } catch {
    throw new Unreachable();
  }
  if (WRONG_TOKEN.includes(response.status)) throw new Unreachable();
  if (!response.ok) throw new ServerError(answer.error, response.status);
  return answer;
}

/** @param {string} path @param {Record<string, string | number | string[]>} parameters */
export function get(path, parameters = {}) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) query.append(name, String(value));
  }
  return request(`${path}?${query}`, { cache: "no-store" });
}

/** @param {string} path @param {object} body */
export function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body) });
}

/**
 * Call `load` whenever one of the inputs has changed, but never twice at once: a burst of changes,
 * as in a drag, ends in one request for the latest.
 * @param {() => unknown[]} inputs
 * @param {() => Promise<void>} load
 */
export function keepLoaded(inputs, load) {
  let busy = false;
  let outdated = false;

  async function refresh() {
    outdated = true;
    if (busy) return;
    busy = true;
    while (outdated && store.connected && store.status?.phase === "ready") {
      outdated = false;
      await load().catch(reportUnlessUnreachable);
    }
    busy = false;
  }

  watch(() => [store.connected, store.status?.phase, ...inputs()], refresh);
}

/** A lost connection has its own banner. @param {unknown} error */
function reportUnlessUnreachable(error) {
  if (error instanceof ServerError) toast(error.message);
  else if (!(error instanceof Unreachable)) reportError(error);
}

/** Show why the server did not do what the user asked, wherever that was not handled. */
export function startReportingFailures() {
  addEventListener("unhandledrejection", (event) => {
    if (event.reason instanceof ServerError || event.reason instanceof Unreachable) {
      event.preventDefault();
      toast(event.reason.message);
    }
  });
}

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
