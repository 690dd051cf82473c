// Calls to the service. Every failure is an ApiError; status 0 means that nothing answered.

export class ApiError extends Error {
  constructor(message, { status = 0, code = "unreachable", retryMs = 0, details = {} } = {}) {
    super(message);
    Object.assign(this, { status, code, retryMs, details });
  }
}

const AWAY = "The server did not answer. Check that it is running and that you are online.";

/** A query string without the blank values. An array repeats its name. */
export const queryString = (query) =>
  new URLSearchParams(
    Object.entries(query).flatMap(([name, values]) =>
      [values].flat().filter((value) => value != null && value !== "").map((v) => [name, v])),
  ).toString();

/** Makes `call(method, path, {query, json, body, onHeaders, asFile})`, which sends the key that `getKey` gives. */
export function client(getKey, timeoutMs) {
  return async (method, path, { query = {}, json, body, onHeaders, asFile, key = getKey() } = {}) => {
    // Escaped, a mistyped key is refused by the server; raw, it would fail as a header.
    const headers = key ? { Authorization: `Bearer ${key.replace(/[^ -~]/g, "?")}` } : {};
    if (json) headers["Content-Type"] = "application/json";
    const stop = new AbortController();
    const timer = setTimeout(() => stop.abort(), timeoutMs);
    let response, reply;
    try {
      response = await fetch([path, queryString(query)].filter(Boolean).join("?"), {
        method,
        headers,
        body: json ? JSON.stringify(json) : body,
        signal: stop.signal,
      });
      reply = response.status === 204 ? null : await (asFile && response.ok ? response.blob() : response.json());
    } catch {
      // Also a reply that is not ours: a proxy's error page or a Wi-Fi sign-in page.
      throw new ApiError(AWAY);
    } finally {
      clearTimeout(timer);
    }
    onHeaders?.(response.headers);
    if (response.ok) return reply;
    throw new ApiError(reply.error?.message ?? AWAY, {
      status: response.status,
      code: reply.error?.code,
      details: reply.error,
      retryMs: 1000 * Number(response.headers.get("Retry-After")) || 0,
    });
  };
}
