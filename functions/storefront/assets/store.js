// Everything that the page knows. The rest of the page reads it, changes it, or is drawn from it.

/** @import {DrawRecord, Entry, Order, Status, Wish} from 'openapi' */
/** @import {Finding} from './check.js' */

/**
 * What outlives the page and is shared with its other tabs, where the browser allows.
 * @typedef {object} Kept
 * @property {string | null} token The shop's token, until it has been exchanged for an entry.
 * @property {Entry | null} entry The server's latest word on the entry.
 * @property {UnsentWish | null} wish A wish that the server has not confirmed.
 * @property {'withdraw' | 'cancel' | null} request Likewise, a withdrawal or a cancellation.
 * @property {Agreed | null} agreed What the buyer saw when they chose.
 * @property {{declinedAt: string | null} | null} checkout The buyer has been to the checkout since that decline.
 * @property {string | null} login The random value that a login begun in this browser comes back with.
 * @property {true | null} loggedOut So the next login may be somebody else's.
 * @property {{digest: string, seenAt: number, startsAt: string} | null} witnessed The first digest seen.
 */

/**
 * @typedef {object} Passing
 * @property {Status | null} status
 * @property {boolean} statusIsBehind A refusal has shown that the status is out of date.
 * @property {{token: string | null, ticket?: string} | null} offered What a link brought, until the buyer has said whose it is.
 * @property {DrawRecord | null} record
 * @property {{entryId: string, value: string} | null} score
 * @property {Order | null} order
 * @property {number} orderMisses How often the server has said that there is no order.
 * @property {string | null} refusal The code with which the buyer's last login or wish was refused.
 * @property {string} cause What was said of it, in English.
 * @property {string | null} solution The answer to a challenge, until the server has judged it.
 * @property {number} saleFailures Requests in a row for public documents that got no answer.
 * @property {number} buyerFailures The same for the buyer's own requests.
 * @property {Choice | null} draft What the buyer has picked in the form, and not confirmed.
 * @property {boolean} explaining "How this draw works" is open.
 * @property {Finding[] | 'running' | 'unanswered' | null} check
 * @property {boolean} leaving The browser is on its way to the shop.
 * @property {boolean} hidden
 */

/**
 * @typedef {{item: string | null, quantity: number}} Choice
 * @typedef {Wish & {name: string, price: number, currency: string, decimals: number}} Agreed
 * @typedef {Wish & {warned?: boolean, picked?: boolean}} UnsentWish `warned` that it may cost them
 *   their place; `picked` in the form, and not only what that showed at first.
 * @typedef {Kept & Passing & {now: number}} State `now` is the server's time.
 */

const NO_BUYER_KEPT = { token: null, entry: null, wish: null, request: null, agreed: null, checkout: null };

/** @type {Kept} */
const NOTHING_KEPT = { ...NO_BUYER_KEPT, login: null, loggedOut: null, witnessed: null };

/** What was learnt about one entry, and says nothing of another. */
const NO_ORDER = { order: null, orderMisses: 0, check: null };

export const NO_BUYER = { ...NO_BUYER_KEPT, ...NO_ORDER, offered: null, refusal: null, cause: '', solution: null, draft: null };

/** @type {Kept & Passing} */
export const NOTHING_KNOWN = {
  ...NOTHING_KEPT,
  ...NO_BUYER,
  status: null,
  statusIsBehind: false,
  record: null,
  score: null,
  saleFailures: 0,
  buyerFailures: 0,
  explaining: false,
  leaving: false,
  hidden: false,
};

export class Store {
  #saleId;
  #now;
  #known = { ...NOTHING_KNOWN };
  /** @type {Map<string, string | null>} What storage last held, to tell when another tab has written. */
  #stored = new Map();
  /** @type {(() => void)[]} */
  #listeners = [];

  /**
   * @param {string} saleId
   * @param {() => number} now
   */
  constructor(saleId, now) {
    this.#saleId = saleId;
    this.#now = now;
  }

  /** @returns {State} */
  get state() {
    const entryId = this.#known.entry?.entry_id;
    for (const name of Object.keys(NOTHING_KEPT)) this.#load(name);
    // Another tab has logged out, or in as somebody else.
    if (this.#known.entry?.entry_id !== entryId) Object.assign(this.#known, NO_ORDER);
    return { ...this.#known, now: this.#now() };
  }

  /** @param {Partial<Kept & Passing>} changes */
  update(changes) {
    Object.assign(this.#known, changes);
    for (const [name, value] of Object.entries(changes)) {
      if (name in NOTHING_KEPT) this.#save(name, value);
    }
    for (const listener of this.#listeners) listener();
  }

  /** Forgets the buyer in every sale, since the next person may open any of them. */
  logOut() {
    try {
      for (const key of Object.keys(localStorage)) {
        if (key.split(':')[1] in NO_BUYER_KEPT) localStorage.removeItem(key);
      }
    } catch {
      // Storage is forbidden, and so holds nothing.
    }
    this.update({ ...NO_BUYER, loggedOut: true });
  }

  /** @param {() => void} listener */
  subscribe(listener) {
    this.#listeners.push(listener);
  }

  /**
   * A login's session is not a sale's own, so a logout holds for them all.
   * @param {string} name
   */
  #keyOf = (name) => (name === 'loggedOut' ? name : `${this.#saleId}:${name}`);

  /** @param {string} name */
  #load(name) {
    try {
      const text = localStorage.getItem(this.#keyOf(name));
      if (text === this.#stored.get(name)) return;
      this.#stored.set(name, text);
      Object.assign(this.#known, { [name]: JSON.parse(text ?? 'null') });
    } catch {
      // Storage is forbidden or spoilt, and what this page knows has to do.
    }
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  #save(name, value) {
    const [key, text] = [this.#keyOf(name), value === null ? null : JSON.stringify(value)];
    try {
      this.#stored.set(name, localStorage.getItem(key));
      if (text === null) localStorage.removeItem(key);
      else localStorage.setItem(key, text);
      this.#stored.set(name, text);
    } catch {
      // Storage is forbidden or full, so the value lasts only as long as the page.
    }
  }
}
