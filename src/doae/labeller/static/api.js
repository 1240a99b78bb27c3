// Requests to the server. Addresses are relative, since the page's own path holds the token.

import { store, update, watch } from "./store.js";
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
class Unreachable extends Error {
  message = "doae is not answering.";
}

/** @param {string} path @param {RequestInit} options */
async function request(path, options) {
  let response;
  let answer;
  try {
    response = await fetch(`api/${path}`, options);
    // Another run of doae on this port refuses our token, and not in JSON.
    answer = await response.json();
  } catch {
    throw new Unreachable();
  }
  if (!response.ok) throw new ServerError(answer.error, response.status);
  return answer;
}

/**
 * @param {string} path
 * @param {Record<string, string | number | string[]>} parameters
 * @param {AbortSignal} [signal]
 */
export function get(path, parameters = {}, signal) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) query.append(name, String(value));
  }
  return request(`${path}?${query}`, { signal });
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
      await load().catch(reportFailedLoad);
    }
    busy = false;
  }

  watch(() => [store.connected, store.status?.phase, ...inputs()], refresh);
}

/** Everything is loaded again once a lost connection is back. @param {unknown} error */
function reportFailedLoad(error) {
  if (error instanceof ServerError) toast(error.message);
  else if (error instanceof Unreachable) update({ connected: false });
  else reportError(error);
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
