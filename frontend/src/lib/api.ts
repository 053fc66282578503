/** Calls to RoadQA's own API, with the page's session. */

export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly waitMs = 0,
  ) {
    super(message);
  }
}

export function waitMsOf(retryAfter?: string | null): number {
  return 1000 * (Number(retryAfter) || 0);
}

export function csrfToken(): string {
  return document.body.dataset.csrf ?? "";
}

async function parsed<T>(response: Response): Promise<T> {
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const body = isJson ? await response.json() : undefined;
  if (response.ok) return body;
  const error = body?.error ?? { code: "server", message: "The server could not do that." };
  throw new ApiError(response.status, error.code, error.message, waitMsOf(response.headers.get("Retry-After")));
}

export async function getJson<T>(url: string, signal?: AbortSignal): Promise<T> {
  return parsed(await fetch(url, { signal }));
}

export async function sendJson<T>(url: string, body: unknown, method = "POST", signal?: AbortSignal): Promise<T> {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken() };
  return parsed(await fetch(url, { method, headers, body: JSON.stringify(body), signal }));
}

export async function sendForm<T>(url: string, body: FormData, signal?: AbortSignal): Promise<T> {
  const headers = { "X-CSRFToken": csrfToken() };
  return parsed(await fetch(url, { method: "POST", headers, body, signal }));
}
