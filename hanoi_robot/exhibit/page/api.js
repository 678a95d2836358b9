// Requests to the exhibit's API, and its live stream.

const API = "/api/v1";
const TIMEOUT_MS = 12_000; // The server repeats its state every 5 s.
const RETRY_MS = 1500;
const NO_CONTENT = 204;

/** A request that failed. `code` is the API's `error`, or "offline" if no answer came. */
export class ApiError extends Error {
  constructor({ error, message, retry_in_s }) {
    super(message);
    this.code = error;
    this.retryInS = retry_in_s ?? 0;
  }
}

/** Call the API. Return the parsed JSON, or a Blob for any other answer, or throw an ApiError. */
export async function request(method, path, { body, token } = {}) {
  const headers = {};
  if (body) headers["Content-Type"] = "application/json";
  if (token) headers.Authorization = `Bearer ${token}`;
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const reply = await fetch(API + path, { method, headers, signal, body: JSON.stringify(body) });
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
