// The requests that the page makes. The types of their bodies are generated from docs/openapi.yaml.

/** @import * as Schema from 'openapi' */

const TIMEOUT_MS = 8000;

/** No answer, or one that only says to come back. The request may still have taken effect. */
export class Unanswered extends Error {
  /**
   * @param {number} retryAfterMs what Retry-After asked for, or 0
   * @param {ErrorOptions} [options]
   */
  constructor(retryAfterMs, options) {
    super('the server did not answer', options);
    this.retryAfterMs = retryAfterMs;
  }
}

/** The server said no, and would say so again. */
export class Refused extends Error {
  /** @param {Schema.Problem} problem */
  constructor({ code, detail }) {
    super(detail);
    this.code = code;
  }
}

export class Api {
  #sale;
  #isInUse;

  /**
   * @param {string} saleId
   * @param {(bearer: string) => boolean} isInUse whether a token or a ticket is still the page's
   */
  constructor(saleId, isInUse) {
    this.#sale = `/api/sales/${saleId}`;
    this.#isInUse = isInUse;
  }

  /** @type {() => Promise<Schema.ServerTime>} */
  time = () => call('GET', '/api/time');

  /** @type {() => Promise<Schema.Status>} */
  status = async () => (await this.datedStatus()).status;

  /** @type {() => Promise<{status: Schema.Status, date: number}>} */
  datedStatus = () =>
    call('GET', this.#sale, {
      parse: (text, headers) => ({ status: JSON.parse(text), date: Date.parse(headers.get('date') ?? '') }),
    });

  /** @type {() => Promise<Schema.DrawRecord>} */
  record = () => call('GET', `${this.#sale}/draw`);

  /** @type {(number: number) => Promise<string>} */
  part = (number) => call('GET', `${this.#sale}/draw/${number}`, { parse: String });

  /** @type {(token: string, wish?: Schema.EntryRequest) => Promise<Schema.Entry>} */
  enter = (bearer, body) => this.#callAs(bearer, 'POST', `${this.#sale}/entry`, body);

  /** @type {(ticket: string) => Promise<Schema.Entry>} */
  entry = (bearer) => this.#callAs(bearer, 'GET', `${this.#sale}/entry`);

  /** @type {(ticket: string, wish: Schema.EntryRequest) => Promise<Schema.Entry>} */
  changeWish = (bearer, body) => this.#callAs(bearer, 'PUT', `${this.#sale}/entry`, body);

  /** @type {(ticket: string) => Promise<Schema.Entry>} */
  withdraw = (bearer) => this.#callAs(bearer, 'DELETE', `${this.#sale}/entry`);

  /** @type {(ticket: string, request: Schema.TurnRequest) => Promise<Schema.Turn>} */
  turn = (bearer, body) => this.#callAs(bearer, 'POST', `${this.#sale}/turn`, body);

  /** @type {(ticket: string, url: string, request: Schema.OrderRequest) => Promise<Schema.Order>} */
  placeOrder = (bearer, url, body) => this.#callAs(bearer, 'POST', url, body);

  /** @type {(ticket: string) => Promise<Schema.Order>} */
  order = (bearer) => this.#callAs(bearer, 'GET', `${this.#sale}/order`);

  /** @type {(ticket: string) => Promise<Schema.Order>} */
  cancelOrder = (bearer) => this.#callAs(bearer, 'DELETE', `${this.#sale}/order`);

  /**
   * An answer that comes after its buyer has logged out counts as none, or it would log them in again.
   * @type {(bearer: string, method: string, path: string, body?: object) => Promise<any>}
   */
  #callAs = (bearer, method, path, body) =>
    call(method, path, { bearer, body }).finally(() => {
      if (!this.#isInUse(bearer)) throw new Unanswered(0);
    });
}

/**
 * Gives the answer's body, or throws `Refused` or `Unanswered`.
 * @param {string} method
 * @param {string} path
 * @param {{bearer?: string, body?: object, parse?: (text: string, headers: Headers) => any}} [options]
 */
async function call(method, path, { bearer, body, parse = (text) => JSON.parse(text) } = {}) {
  const headers = new Headers();
  if (bearer) headers.set('authorization', `Bearer ${bearer}`);
  if (body) headers.set('content-type', 'application/json');
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), TIMEOUT_MS);

  let retryAfterMs = 0;
  /** @type {Schema.Problem | undefined} */
  let problem;
  try {
    const request = { method, headers, body: JSON.stringify(body), signal: abort.signal };
    const response = await fetch(path, { ...request, credentials: 'omit' });
    retryAfterMs = 1000 * (Number(response.headers.get('retry-after')) || 0);
    const text = await response.text();
    if (response.ok) return parse(text, response.headers);
    if (response.status !== 429 && response.status < 500) problem = JSON.parse(text);
  } catch (cause) {
    throw new Unanswered(retryAfterMs, { cause });
  } finally {
    clearTimeout(timer);
  }
  // A refusal without a code is the gateway's or the firewall's own, and may pass.
  throw problem?.code ? new Refused(problem) : new Unanswered(retryAfterMs);
}
