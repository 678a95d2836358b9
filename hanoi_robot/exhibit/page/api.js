// Requests to the exhibit's API, and its live stream.

export const API = "/api/v1";
const TIMEOUT_MS = 12_000; // The server repeats its state every 5 s.
const RETRY_MS = 1500;
const NO_CONTENT = 204;
const NAMED_BY_CODE = ["fault", "sight"]; // The details of a refusal that have texts of their own.
const WORTH_A_REPORT = ["bad_request", "not_now", "cannot_see", "cannot_save"];

/** A request that failed. `code` is the API's `error`, or "offline" if no answer came. */
export class ApiError extends Error {
  constructor({ error, message, field, retry_in_s, reason, details }) {
    super(message);
    this.code = error;
    this.field = field;
    this.retryInS = retry_in_s ?? 0;
    this.reason = reason;
    this.details = details ?? {};
  }

  /** Return the page's message for it. The server's own English goes along as `report`. */
  asMessage() {
    const slots = { count: Math.ceil(this.retryInS), ...this.details };
    for (const name of NAMED_BY_CODE) slots[name] &&= { key: `${name}.${slots[name]}` };
    const key = this.reason ? `refusal.${this.reason}` : `error.${this.code}`;
    const report = WORTH_A_REPORT.includes(this.code) ? this.message : null;
    return { key, slots, bad: true, field: this.field, report };
  }
}

/**
 * Call the API, with a `body` that is a Blob or else goes as JSON.
 * Return the parsed JSON, or a Blob for any other answer, or throw an ApiError.
 */
export async function request(method, path, { body, token } = {}) {
  const headers = {};
  const isFile = body instanceof Blob;
  const content = isFile ? body : JSON.stringify(body);
  if (body) headers["Content-Type"] = isFile ? body.type : "application/json";
  if (token) headers.Authorization = `Bearer ${token}`;
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const reply = await fetch(API + path, { method, headers, signal, body: content });
    if (!reply.ok) throw new ApiError(await reply.json());
    const isJson = reply.headers.get("Content-Type")?.includes("json");
    return await (isJson && reply.status !== NO_CONTENT ? reply.json() : reply.blob());
  } catch (error) {
    throw error instanceof ApiError ? error : new ApiError({ error: "offline" });
  }
}

/** Follow the live stream for good, reconnecting after an error or a long silence. */
export function followStream({ onState, onScene, onLost }) {
  let source = null;
  let timer = null;

  /** Run `action` after `ms`, in place of whatever was scheduled before. */
  function schedule(ms, action) {
    clearTimeout(timer);
    timer = setTimeout(action, ms);
  }

  /** Close the stream, report it as lost, and connect again shortly. */
  function disconnect() {
    source.close();
    schedule(RETRY_MS, connect);
    onLost();
  }

  /** Open the stream afresh, or only close it if the tab is hidden. */
  function connect() {
    source?.close();
    clearTimeout(timer);
    // A browser has six connections to a server for all its tabs, so hidden ones give theirs up.
    if (document.hidden) return;
    source = new EventSource(`${API}/stream`);
    source.onerror = disconnect;
    source.addEventListener("scene", (event) => onScene(JSON.parse(event.data)));
    source.addEventListener("state", (event) => {
      schedule(TIMEOUT_MS, disconnect);
      onState(JSON.parse(event.data));
    });
    schedule(TIMEOUT_MS, disconnect);
  }

  document.addEventListener("visibilitychange", connect);
  connect();
}
