// Calls to /api/v1. Each resolves to the answer's JSON, or rejects with a Fault.

export class Fault extends Error {
  /** problem is the application/problem+json body; its other members are kept too. */
  constructor(status, problem) {
    super(problem.message ?? problem.detail ?? problem.title);
    Object.assign(this, problem, { status, code: problem.code ?? `http_${status}`, mend: problem.mend });
  }
}

/** path`/shelves/${id}/plan` escapes each value as one segment. */
export function path(parts, ...values) {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/** The address of a route, for links and downloads. Empty parameters are left out, and a list repeats its name. */
export function url(route, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  const search = new URLSearchParams(pairs.filter(([, value]) => value !== undefined && value !== null && value !== ''));
  return `/api/v1${route}${String(search) && '?'}${search}`;
}

/** A File, Blob or FormData body is sent as it is, and any other as JSON. */
export async function request(method, route, { query, body, signal } = {}) {
  const json = body !== undefined && !(body instanceof Blob || body instanceof FormData);
  const headers = json ? { 'Content-Type': 'application/json' } : {};
  let response, text;
  try {
    response = await fetch(url(route, query), { method, headers, signal, body: json ? JSON.stringify(body) : body });
    text = await response.text();
  } catch (error) {
    throw error.name === 'AbortError' ? error : new Fault(0, { code: 'unreachable' });
  }
  const answer = text && response.headers.get('Content-Type')?.includes('json') ? JSON.parse(text) : null;
  if (response.ok) return answer;
  if (response.status === 401) document.dispatchEvent(new Event('signed-out'));
  throw new Fault(response.status, answer ?? { code: 'unexpected' });
}

export const get = (route, query) => request('GET', route, { query });
export const post = (route, body, query) => request('POST', route, { body, query });
export const put = (route, body, query) => request('PUT', route, { body, query });
export const del = (route, query) => request('DELETE', route, { query });

/** Wraps a load so that every call gets the newest call's answer: a slow old one cannot overwrite it. */
export function newest(load) {
  let latest;
  return async (...values) => {
    latest = load(...values);
    for (let awaited; awaited !== latest;) {
      awaited = latest;
      await Promise.allSettled([awaited]);
    }
    return latest;
  };
}

/** Gets a route for one query after another. Each call aborts the one before, which then gets the newest answer too. */
export function searchOf(route) {
  let controller;
  return newest((query) => {
    controller?.abort();
    controller = new AbortController();
    return request('GET', route, { query, signal: controller.signal });
  });
}
