// Requests to the service. Every URL is relative, so the page works under a proxy's root path.

import { Problem } from "../logic/problem.js";
import { credentials, refused } from "./reader.js";

const PATIENCE_MS = 10_000;

/**
 * @typedef {object} Asked
 * @property {Record<string, string> | string[][]} [query]
 * @property {object} [json]
 * @property {Blob[]} [files]
 * @property {Record<string, string>} [fields]
 * @property {Record<string, string>} [headers]
 * @property {string} [method]
 * @property {boolean} [impatient] An answer that is slow to come counts as none.
 */

/** The response, once the reader is signed on. Anything but success is thrown. @param {string} path @param {Asked} asked */
export async function request(
  path,
  { query = {}, json, files, fields, headers = {}, method, impatient } = {},
) {
  const search = String(new URLSearchParams(query));
  const body = json ? JSON.stringify(json) : files || fields ? form(files, fields) : undefined;
  for (;;) {
    const sent = credentials();
    const patience = new AbortController();
    if (impatient) setTimeout(() => patience.abort(), PATIENCE_MS);
    const response = await fetch(search ? `${path}?${search}` : path, {
      method: method ?? (body ? "POST" : "GET"),
      headers: { ...headers, ...sent, ...(json && { "Content-Type": "application/json" }) },
      cache: "no-store",
      body,
      signal: patience.signal,
    }).catch(unreachable);
    if (response.ok) return response;
    const renewed = sent.Authorization !== credentials().Authorization;
    if (response.status === 401 && (renewed || (await refused()))) continue;
    const problem = await response.json().catch(() => ({}));
    throw new Problem(problem.code ?? "failed", problem.detail, response.status);
  }
}

/** @returns {never} */
export function unreachable() {
  throw new Problem("unreachable");
}

/** @param {string} path @param {Asked} [asked] */
export const requestJson = async (path, asked) => (await request(path, asked)).json().catch(unreachable);

/** @param {string} id @param {string} route @param {Asked} asked @returns {Promise<Version>} */
export async function requestVersion(id, route, asked = {}) {
  const response = await request(`${reportPath(id)}/${route}`, { ...asked, impatient: true });
  return { ...(await response.json().catch(unreachable)), etag: response.headers.get("ETag") };
}

/** @param {string} id */
export const reportPath = (id) => `reports/${encodeURIComponent(id)}`;

/** @param {Blob[]} files @param {Record<string, string>} fields */
function form(files = [], fields = {}) {
  const body = new FormData();
  // A file's name is often the patient's, and the service has no use for it.
  for (const file of files) body.append("file", file, "film");
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  return body;
}
