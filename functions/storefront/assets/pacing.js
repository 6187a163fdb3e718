// How long the page waits between requests. The cost forecast of `flashsale sale check` assumes this.
// Times are in milliseconds, and `luck`, from 0 to 1, spreads a crowd's requests out.

import { awaitsScore, countAhead, hasBegunSelling, isDraw, wishedItem } from './standing.js';

/** @import {Order, Status} from 'openapi' */
/** @import {State} from './store.js' */

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;

/** The door closes after ten quiet seconds, so whoever is still trying must be heard within them. */
export const LONGEST_BACK_OFF_AT_DOOR = 5 * SECOND;
export const LONGEST_BACK_OFF = 30 * SECOND;

/** With the caches' lag added, these keep a page within 5 s of an unpaid order, and a minute of all else. */
const LONGEST_UNPAID_WAIT = 3 * SECOND;
const LONGEST_WAIT = 57 * SECOND;

/** While a crowd waits for the draw, all of it together reads the status about this often a second. */
const CROWD_READS_PER_SECOND = 5000;

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/**
 * When the status is next to be read.
 * @param {State} state
 * @param {Status} status
 * @param {number} readAt when that status was read
 * @param {number} luck
 */
export function statusDue(state, status, readAt, luck) {
  const after = (/** @type {number} */ wait) => readAt + Math.min(wait, LONGEST_WAIT) * (1 - luck / 10);
  if (state.statusIsBehind) return after(SECOND);
  if (state.order?.state === 'pending' || state.order?.state === 'unpaid') return after(LONGEST_UNPAID_WAIT);
  if (state.order || status.state === 'ended') return after(MINUTE);
  if (hasBegunSelling(status)) return after(waitInLine(state, status));

  const start = Date.parse(status.starts_at);
  const wait = isDraw(status) ? SECOND * clamp(status.line.entered / CROWD_READS_PER_SECOND, 1, 60) : SECOND;
  return readAt < start ? Math.min(after(MINUTE), start + wait * luck) : after(wait);
}

/**
 * Those whom the units could reach at any moment look every two seconds, and the rest less often
 * the further back they stand.
 * @param {State} state
 * @param {Status} status
 */
function waitInLine(state, status) {
  const item = wishedItem(state);
  if (!item || item.sold_out || awaitsScore(state)) return MINUTE;
  // About a tenth of the orders go unpaid, and in a small sale any of them may.
  const withinReach = item.left + Math.max(item.stock / 10, 10);
  const rivals = isDraw(status) ? countAhead(state, item) : status.line.entered;
  return clamp((2 * SECOND * rivals) / withinReach, 2 * SECOND, MINUTE);
}

/**
 * Looks often just after a change, when the next is likeliest, and then ever less.
 * @param {Order} order
 * @param {number} now
 * @param {number} changedAt when the order last changed, or the buyer came back to it
 */
export function orderWait(order, now, changedAt) {
  const isOutstanding = order.state === 'pending' || order.state === 'unpaid';
  // Any other can still be cancelled, paid for too late, or refunded.
  return clamp(now - changedAt, SECOND / 2, isOutstanding ? LONGEST_UNPAID_WAIT : LONGEST_WAIT);
}

/**
 * @param {number} failures in a row, from 1
 * @param {number} longest
 * @param {number} luck
 */
export const backOff = (failures, longest, luck) => Math.min(SECOND * 2 ** (failures - 1), longest) * (1 - luck / 2);
