// One buyer's way through a sale. A single loop makes every request, one at a time, and works out
// the next from what is known, so a reload, a second tab or a lost answer is no special case.

import { call, Clock, Kept, Unanswered } from './server.js';

/** @import {Entry, Item, Line, Order, Status, Wish} from './server.js' */

const SECOND = 1000;
const MINUTE = 60 * SECOND;

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/**
 * How long a waiting page can sleep. While units are left, that is until the front could get here
 * at its fastest. Units that return move it little, so then those far back sleep much longer.
 * @param {Item} item
 * @param {Line} line
 * @param {number} place
 */
export function pollSeconds(item, line, place) {
  const ahead = place - item.admitted;
  const soonest = ahead / line.most_per_second;
  if (item.left > 0) return clamp(soonest, 1, 900);
  if (ahead < 0) return clamp((2 * Math.min(item.admitted, line.entered)) / item.stock, 2, 900);
  return clamp((2 * soonest * ahead) / item.stock, 2, 900);
}

export class Buyer {
  clock = new Clock();
  /** @type {Status | null} */
  status = null;
  /** @type {Order | null} */
  order = null;
  unverified = false;
  /** Requests in a row that got no answer. */
  failures = 0;
  /** Whether the server has been asked for an order made on another device. */
  orderSought = false;
  cancelling = false;
  statusDue = 0;
  orderDue = 0;
  /** When the order last changed, or the buyer came back to it. */
  orderWatchedSince = 0;
  wake = () => {};

  /**
   * @param {string} sale
   * @param {string} start tells this sale from one of the same name on an earlier local stack
   */
  constructor(sale, start) {
    this.api = `/api/sales/${sale}`;
    this.endedCookie = `ended-${sale}=${start}`;
    this.ended = document.cookie.split('; ').includes(this.endedCookie);
    /** @type {Kept<string>} The shop's token, until it has been exchanged for an entry. */
    this.token = new Kept(`${sale}:token`);
    /** @type {Kept<Entry>} */
    this.entry = new Kept(`${sale}:entry`);
    /** @type {Kept<Wish>} What to order at their turn. Nothing is ordered without it. */
    this.wish = new Kept(`${sale}:wish`);
    /** @type {Kept<boolean>} An order has been sent and not refused, so there may be one. */
    this.sent = new Kept(`${sale}:sent`);
  }

  /** Counted from 0. Until the opening it is an estimate, which can only grow. */
  place() {
    const [entry, line] = [this.entry.get(), this.status?.line];
    if (!entry || !line) return line?.entered ?? 0;
    return entry.place ?? Math.floor((entry.draw ?? 0) * (line.drawn ?? line.entered));
  }

  /** The item that they want, if the sale still has it. */
  item() {
    return this.status?.items.find((item) => item.id === this.wish.get()?.item);
  }

  /** The sale's limit may have been lowered since they chose. */
  quantity() {
    return Math.min(this.wish.get()?.quantity ?? 1, this.status?.max_per_buyer ?? 1);
  }

  isTurn() {
    const item = this.entry.get() && this.status?.state === 'open' && this.item();
    return Boolean(item && item.left > 0 && this.place() < item.admitted);
  }

  /** Has the loop look again now: the buyer came back, chose anew, or acted in another tab. */
  refresh() {
    this.statusDue = this.orderDue = 0;
    this.orderWatchedSince = this.clock.now();
    this.wake();
  }

  cancel() {
    this.cancelling = true;
    this.refresh();
  }

  async run() {
    for (;;) {
      try {
        const woken = new Promise((resolve) => (this.wake = () => resolve(null)));
        const due = await this.step();
        this.failures = 0;
        await Promise.race([woken, sleep(Math.min(due - this.clock.now(), MINUTE))]);
      } catch (error) {
        if (!(error instanceof Unanswered)) reportError(error);
        const asked = error instanceof Unanswered ? error.waitMs : 0;
        const backOff = Math.min(SECOND * 2 ** this.failures++, 30 * SECOND);
        // Nothing wakes this sleep, so that Retry-After is honoured.
        await sleep(Math.max(asked, backOff / 2) + (Math.random() * backOff) / 2);
      }
    }
  }

  /** Does the next thing, and gives the time of the one after. */
  async step() {
    await this.clock.set();
    const [token, entry] = [this.token.get(), this.entry.get()];
    if (token) return this.enter(token);
    if (!entry) this.order = null;
    if (entry && (this.order || this.sent.get())) return this.followOrder(entry);
    if (!this.ended && this.clock.now() >= this.statusDue) return this.readStatus();

    const item = this.item();
    if (entry && item && this.isTurn() && item.left >= this.quantity()) {
      return this.placeOrder(entry, { item: item.id, quantity: this.quantity() });
    }
    const admitted = this.ended || this.status?.items.some((item) => this.place() < item.admitted);
    if (entry && admitted && !this.orderSought) return this.followOrder(entry);
    return this.ended ? Infinity : this.statusDue;
  }

  /** @param {string} token */
  async enter(token) {
    const answer = await call('POST', `${this.api}/entry`, token);
    this.unverified = answer.code === 'phone_not_verified';
    if (!answer.code) this.entry.set(answer);
    this.token.set(null);
    [this.orderSought, this.statusDue] = [false, 0];
    return 0;
  }

  async readStatus() {
    /** @type {Status & {code?: string}} */
    const status = await call('GET', this.api);
    if (status.code) throw new Unanswered(0);
    this.status = status;
    this.statusDue = this.clock.now() + this.statusWait(status);
    if (status.state === 'ended') {
      [this.ended, this.orderSought] = [true, false];
      document.cookie = `${this.endedCookie}; path=${location.pathname}; max-age=2592000; samesite=lax`;
    }
    return 0;
  }

  /** @param {Status} status */
  statusWait({ state, starts_at, ends_at, items, line }) {
    const item = this.item() ?? items[0];
    let wait = SECOND * pollSeconds(item, line, this.place()) * (0.8 + 0.2 * Math.random());
    if (state === 'paused') wait = Math.max(wait, 2 * SECOND);
    if (!this.entry.get() || state === 'sold_out') wait = Math.max(wait, 10 * SECOND);

    const [toStart, toEnd] = [starts_at, ends_at].map((time) => Date.parse(time) - this.clock.now());
    if (state === 'upcoming' && toStart > 0) {
      return Math.min(toStart + Math.min(wait, 30 * SECOND) * Math.random(), 5 * MINUTE);
    }
    return Math.min(wait, Math.max(toEnd, 0) + SECOND + Math.min(wait, MINUTE) * Math.random());
  }

  /**
   * @param {Entry} entry
   * @param {Wish} wish
   */
  async placeOrder({ ticket }, { item, quantity }) {
    let answer = await call('POST', `${this.api}/turn`, ticket, { item });
    if (answer.order_url) {
      this.sent.set(true);
      answer = await call('POST', answer.order_url, ticket, { quantity });
      if (!answer.code) return this.show(answer);
      this.sent.set(null);
      this.orderSought = true;
    }
    if (answer.code === 'unauthenticated') this.entry.set(null);
    if (answer.code === 'invalid_request') this.wish.set(null);
    // The status was behind. Dropping it keeps the page from asking again until it has a newer one.
    const wanted = this.item();
    if (wanted) wanted.admitted = Math.min(wanted.admitted, this.place());
    this.statusDue = this.clock.now() + (answer.retry_after_ms ?? SECOND);
    return 0;
  }

  /** @param {Entry} entry */
  async followOrder({ ticket }) {
    if (this.order && this.clock.now() < this.orderDue) return this.orderDue;
    const method = this.cancelling ? 'DELETE' : 'GET';
    const answer = await call(method, `${this.api}/order`, ticket);
    if (method === 'DELETE') this.cancelling = false;
    this.orderSought = true;
    if (!answer.code) return this.show(answer);
    if (answer.code === 'unauthenticated') this.entry.set(null);
    if (answer.code !== 'not_cancellable') {
      this.order = null;
      this.sent.set(null);
    }
    return 0;
  }

  /**
   * Looks often just after a change, when the next is likeliest, and then ever less.
   * @param {Order} order
   */
  show(order) {
    const now = this.clock.now();
    if (order.state !== this.order?.state) this.orderWatchedSince = now;
    this.order = order;
    this.sent.set(true);
    const toDeadline = Math.abs(Date.parse(order.pay_by ?? '') - now);
    const longest = { pending: 3 * SECOND, unpaid: clamp(toDeadline, 2 * SECOND, MINUTE) }[order.state];
    const wait = clamp(now - this.orderWatchedSince, SECOND / 2, longest ?? 30 * MINUTE);
    this.orderDue = order.state === 'paid' ? Infinity : now + wait;
    return this.cancelling ? (this.orderDue = 0) : this.orderDue;
  }
}

/** @param {number} ms */
function sleep(ms) {
  return ms > 0 ? new Promise((resolve) => setTimeout(resolve, ms)) : null;
}
