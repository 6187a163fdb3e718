// The API, the server's clock, and what the browser keeps between visits.

/**
 * @typedef {{id: string, name: string, price: number, stock: number, left: number,
 *   sold_out: boolean, admitted: number, per_second: number}} Item
 * @typedef {{entered: number, drawn: number | null, most_per_second: number}} Line
 * @typedef {{state: string, starts_at: string, ends_at: string, max_per_buyer: number,
 *   items: Item[], line: Line}} Status
 * @typedef {{ticket: string, draw: number | null, place: number | null}} Entry
 * @typedef {{item: string, quantity: number}} Wish
 * @typedef {{id: string, item: string, quantity: number, amount: number, state: string,
 *   pay_by: string | null, checkout_url: string | null,
 *   refunds_due: {amount: number, currency: string}[]}} Order
 */

const TIMEOUT_MS = 8000;

/** No answer, or one that only says to come back. The request may still have taken effect. */
export class Unanswered extends Error {
  /** @param {number} waitMs what Retry-After asked for, or 0 */
  constructor(waitMs) {
    super('unanswered');
    this.waitMs = waitMs;
  }
}

/**
 * Gives the answer's body. A refusal has a `code`.
 * @param {string} method
 * @param {string} path
 * @param {string} [bearer]
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function call(method, path, bearer, body) {
  /** @type {Record<string, string>} */
  const headers = {};
  if (bearer) headers.authorization = `Bearer ${bearer}`;
  if (body) headers['content-type'] = 'application/json';
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), TIMEOUT_MS);
  const options = { method, headers, body: body && JSON.stringify(body), signal: abort.signal };
  const response = await fetch(path, { ...options, credentials: 'omit' }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  clearTimeout(timer);

  const status = response?.status ?? 503;
  // A refusal without a code is the gateway's or the firewall's own.
  if (answer && (status < 300 || (answer.code && status !== 429 && status < 500))) return answer;
  throw new Unanswered(1000 * (Number(response?.headers.get('retry-after')) || 0));
}

/** The server's time, whatever the device's says. */
export class Clock {
  offset = 0;
  /** The gap between the device's two clocks when last set. It changes if either jumps or stops. */
  gap = Infinity;

  now() {
    return Date.now() + this.offset;
  }

  async set() {
    const gap = () => Date.now() - performance.now();
    if (Math.abs(gap() - this.gap) < 2000) return;
    const sent = Date.now();
    const { now_ms } = await call('GET', '/api/time');
    this.offset = now_ms - (sent + Date.now()) / 2;
    this.gap = gap();
  }
}

/**
 * A value that outlives the page and is shared with its other tabs, where the browser allows.
 * @template T
 */
export class Kept {
  /** @type {T | null} */
  unstored = null;

  /** @param {string} key */
  constructor(key) {
    this.key = key;
  }

  /** @returns {T | null} */
  get() {
    try {
      return this.unstored ?? JSON.parse(localStorage.getItem(this.key) ?? 'null');
    } catch {
      return null;
    }
  }

  /** @param {T | null} value */
  set(value) {
    this.unstored = null;
    try {
      if (value === null) localStorage.removeItem(this.key);
      else localStorage.setItem(this.key, JSON.stringify(value));
    } catch {
      this.unstored = value;
    }
  }
}
