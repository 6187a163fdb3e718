// The buyer's own requests, which reach the origin. Each is worked out afresh from the state, so a
// reload, a second tab or a lost answer is no special case.

import { Refused, Unanswered } from './api.js';
import { holderOf } from './identity.js';
import { backOff, LONGEST_BACK_OFF, LONGEST_BACK_OFF_AT_DOOR, MINUTE, orderWait, SECOND } from './pacing.js';
import {
  activeWish, agreeTo, hasBegunSelling, hasOnlyTicket, hasUnsent, isDraw, mayHaveOrder, needsChallenge,
  orderToPlace, placeIsAtStake, wishedItem,
} from './standing.js';
import { NO_BUYER } from './store.js';

/** @import {Entry, Order, OrderRequest, SaleState, Wish} from 'openapi' */
/** @import {Api} from './api.js' */
/** @import {State, Store, UnsentWish} from './store.js' */

/** A batch takes a second or two. After this many misses the entry itself is in doubt. */
const MISSES_BEFORE_DOUBT = 4;

/** An order that was being made when the buyer changed their mind stands, and shows by then. */
const BATCH_SETTLES_IN = 5 * SECOND;

/** The status has shown the sale open, so a longer wait comes from an instance that is behind it. */
const LONGEST_TURN_WAIT = 2 * SECOND;

export class Buyer {
  #api;
  #store;
  #languageTag;
  #entryDue = Infinity;
  #orderDue = 0;
  #attemptDue = 0;
  #orderChangedAt = 0;
  /** @type {SaleState | undefined} A resume moves the deadline, so a new state is a reason to look. */
  #saleStateAtLastLook;
  /** An order was sent, and neither accepted nor refused. */
  #orderIsInDoubt = false;

  /**
   * @param {Api} api
   * @param {Store} store
   * @param {() => string} languageTag
   */
  constructor(api, store, languageTag) {
    this.#api = api;
    this.#store = store;
    this.#languageTag = languageTag;
  }

  longestBackOff = () => (hasUnsent(this.#store.state) ? LONGEST_BACK_OFF_AT_DOOR : LONGEST_BACK_OFF);

  /** @param {number} buyerFailures */
  noteFailures = (buyerFailures) => this.#store.update({ buyerFailures });

  lookAgain() {
    const { state } = this.#store;
    [this.#orderDue, this.#orderChangedAt] = [0, state.now];
    // No public document would tell an entry that stands in no line of a wish made elsewhere.
    if (state.entry && state.entry.state !== 'served' && !activeWish(state)) this.#entryDue = 0;
  }

  /** No public document tells of a change that was made on another device. */
  readEntryAgain() {
    this.#entryDue = 0;
    this.#store.update({ orderMisses: 0 });
  }

  /** Reads the order now, and gives it. Without an answer, the checkout itself has to be the judge. */
  async freshOrder() {
    const { entry } = this.#store.state;
    if (entry) await this.#readOrder(entry.ticket).catch(() => {});
    return this.#store.state.order;
  }

  async step() {
    const { state } = this.#store;
    // The status says how to enter safely, but an entry must not wait for one that does not come.
    if (!state.status && state.saleFailures === 0) return Infinity;
    if (needsChallenge(state) || state.offered) return Infinity;
    if (state.token) return this.#enter(state, state.token);
    if (!state.entry || (state.hidden && !hasUnsent(state))) return Infinity;
    try {
      return await this.#stepWithTicket(state, state.entry.ticket);
    } catch (error) {
      if (codeOf(error) !== 'unauthenticated') throw error;
      this.#store.update({ ...NO_BUYER, refusal: 'login_expired' });
    }
  }

  /**
   * @param {State} state
   * @param {string} ticket
   */
  async #stepWithTicket(state, ticket) {
    const { now, status, wish, request } = state;
    if (request === 'cancel') return this.#cancelOrder(ticket);
    if (request === 'withdraw') return this.#withdraw(ticket);
    if (hasOnlyTicket(state) || now >= this.#entryDue) return this.#setEntry(await this.#api.entry(ticket));
    if (wish) return this.#sendWish(state, ticket, wish);

    const item = wishedItem(state);
    if (status && item && state.agreed?.item !== item.id) {
      // The wish was made elsewhere, so the price to hold the shop to is the first one shown here.
      return this.#store.update({ agreed: agreeTo(status, item, activeWish(state)?.quantity ?? 1) });
    }

    const toPlace = this.#orderIsInDoubt ? null : orderToPlace(state);
    if (toPlace) {
      if (state.statusIsBehind) return Infinity;
      return now >= this.#attemptDue ? this.#placeOrder(ticket, toPlace) : this.#attemptDue - now;
    }

    const hasNotLooked = !state.order && state.orderMisses === 0;
    if (hasNotLooked || status?.state !== this.#saleStateAtLastLook) this.#orderDue = 0;
    const orderDue = mayHaveOrder(state) ? this.#orderDue : Infinity;
    return now >= orderDue ? this.#readOrder(ticket) : Math.min(orderDue, this.#entryDue) - now;
  }

  /**
   * @param {State} state
   * @param {string} token
   */
  async #enter({ status, wish, solution, now }, token) {
    const request = { ...(wish && bodyOf(wish)), keep_wish: true, language: this.#languageTag(), challenge: solution ?? undefined };
    try {
      const entry = await this.#api.enter(token, request);
      this.#setEntry(entry);
      // A wish made on another device stands, and the buyer is asked whether they mean to replace it.
      const draft = wish?.picked && entry.state !== 'served' && !isSameWish(entry.wish, wish) ? bodyOf(wish) : null;
      this.#store.update({ token: null, refusal: null, solution: null, wish: null, draft });
    } catch (error) {
      const code = codeOf(error);
      if (wish && code === 'invalid_request') return this.#mendWish(wish, code);
      // Only a status that knows of the challenge can later say that it has been turned off.
      const retry = code === 'challenge_failed' && { token, status: await this.#statusWithChallenge(status) };
      const hasLapsed = code === 'unauthenticated' && 1000 * (holderOf({ token })?.exp ?? Infinity) <= now;
      const [refusal, cause] = [hasLapsed ? 'login_expired' : code, /** @type {Refused} */ (error).message];
      this.#store.update({ token: null, refusal, cause, solution: null, ...retry });
    }
  }

  /** @param {State['status']} known */
  async #statusWithChallenge(known) {
    const status = known?.challenge ? known : await this.#api.status();
    // The two disagree for a few seconds after an edit, so the entry is tried again later.
    if (!status.challenge) throw new Unanswered(0);
    return status;
  }

  /**
   * @param {State} state
   * @param {string} ticket
   * @param {UnsentWish} wish
   */
  async #sendWish(state, ticket, wish) {
    const current = activeWish(state);
    if (isSameWish(current, wish) || state.entry?.state === 'served') return this.#store.update({ wish: null });
    if (current && placeIsAtStake(state) && !wish.warned) {
      return this.#store.update({ wish: null, draft: bodyOf(wish) });
    }
    try {
      await this.#changeEntry(this.#api.changeWish(ticket, bodyOf(wish)));
      this.#store.update({ wish: null });
    } catch (error) {
      if (codeOf(error) === 'unauthenticated') throw error;
      if (codeOf(error) === 'not_eligible') this.#entryDue = 0;
      await this.#mendWish(wish, codeOf(error));
    }
  }

  /**
   * A wish over a limit that has been lowered is sent again within it. Any other is dropped.
   * @param {UnsentWish} wish
   * @param {string} refusal
   */
  async #mendWish(wish, refusal) {
    const status = await this.#api.status();
    if (wish.quantity <= status.max_per_buyer) this.#store.update({ status, wish: null, refusal });
    else this.#store.update({ status, wish: { ...wish, quantity: status.max_per_buyer } });
  }

  /** @param {string} ticket */
  async #withdraw(ticket) {
    try {
      await this.#changeEntry(this.#api.withdraw(ticket));
    } catch (error) {
      if (codeOf(error) === 'unauthenticated') throw error;
      // The entry says why: the sale has ended, or the buyer has been kept out.
      this.#entryDue = 0;
    }
    this.#store.update({ request: null });
  }

  /** @param {Promise<Entry>} answer */
  async #changeEntry(answer) {
    const before = this.#store.state;
    this.#setEntry(await answer);
    const wasInLine = before.status && isDraw(before.status) && hasBegunSelling(before.status) && activeWish(before);
    if (wasInLine) this.#entryDue = this.#store.state.now + BATCH_SETTLES_IN;
  }

  /** @param {Entry} entry */
  #setEntry(entry) {
    const old = this.#store.state.entry;
    const hasMoved = entry.state === 'served' || entry.arrived_at !== old?.arrived_at || entry.wish?.item !== old?.wish?.item;
    this.#entryDue = Infinity;
    this.#store.update({ entry, ...(hasMoved && old?.state !== 'served' && { orderMisses: 0 }) });
  }

  /**
   * @param {string} ticket
   * @param {Wish & OrderRequest} order
   */
  async #placeOrder(ticket, { item, ...request }) {
    let wait = SECOND;
    try {
      const { order_url, retry_after_ms } = await this.#api.turn(ticket, { item });
      if (order_url) {
        [this.#orderIsInDoubt, this.#orderDue] = [true, 0];
        return this.#setOrder(await this.#api.placeOrder(ticket, order_url, request));
      }
      wait = Math.min(retry_after_ms ?? wait, LONGEST_TURN_WAIT);
    } catch (error) {
      if (codeOf(error) === 'unauthenticated') throw error;
      if (codeOf(error) === 'not_eligible') this.#entryDue = 0;
      this.#orderIsInDoubt = false;
    }
    // Whether the units are gone or the terms have changed, a newer status will say so.
    this.#attemptDue = this.#store.state.now + wait;
    this.#store.update({ statusIsBehind: true });
  }

  /** @param {string} ticket */
  async #readOrder(ticket) {
    const order = await this.#api.order(ticket).catch(ignoring('no_order'));
    if (order) return this.#setOrder(order);

    const { now, status, orderMisses } = this.#store.state;
    const misses = orderMisses + 1;
    // Only a draw makes orders by itself, and after the end only the batch that was in flight.
    const isAwaited = !status || (isDraw(status) && (status.state !== 'ended' || misses <= MISSES_BEFORE_DOUBT));
    this.#orderDue = isAwaited ? now + backOff(misses, MINUTE, Math.random()) : Infinity;
    if (isAwaited && misses === MISSES_BEFORE_DOUBT) this.#entryDue = 0;
    [this.#orderIsInDoubt, this.#saleStateAtLastLook] = [false, status?.state];
    this.#store.update({ order: null, orderMisses: misses });
  }

  /** @param {string} ticket */
  async #cancelOrder(ticket) {
    const order = await this.#api.cancelOrder(ticket).catch(ignoring('not_cancellable', 'no_order'));
    if (order) this.#setOrder(order);
    else this.#orderDue = 0;
    this.#store.update({ request: null });
  }

  /** @param {Order} order */
  #setOrder(order) {
    const { now, status, entry, order: old } = this.#store.state;
    if (order.state !== old?.state) this.#orderChangedAt = now;
    this.#orderDue = now + orderWait(order, now, this.#orderChangedAt);
    [this.#orderIsInDoubt, this.#saleStateAtLastLook] = [false, status?.state];
    this.#store.update({ order, entry: entry && { ...entry, state: 'served' } });
  }
}

/** @type {(wish: UnsentWish) => Wish} */
const bodyOf = ({ item, quantity }) => ({ item, quantity });

/** @type {(one: Wish | null | undefined, other: Wish) => boolean} */
const isSameWish = (one, other) => one?.item === other.item && one.quantity === other.quantity;

/**
 * A refusal's code. Any other error is thrown on, for the loop to retry.
 * @param {unknown} error
 */
function codeOf(error) {
  if (error instanceof Refused) return error.code;
  throw error;
}

/** @type {(...expected: string[]) => (error: unknown) => null} */
const ignoring = (...expected) => (error) => {
  if (expected.includes(codeOf(error))) return null;
  throw error;
};
