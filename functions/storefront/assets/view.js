// What to show for what is known. Nothing here touches the document or the network.

import { locale, say } from './words.js';

/** @import {Buyer} from './buyer.js' */
/** @import {Item, Order, Status} from './server.js' */
/** @import {Label, ViewName} from './words.js' */

/**
 * @typedef {'logIn' | 'confirm' | 'orderLeft' | 'pay' | 'cancel'} Action
 * @typedef {{action: Action, text: string}} Button
 * @typedef {{name: ViewName, facts?: [Label, string][], slim?: boolean, choice?: boolean,
 *   primary?: Button, secondary?: Button}} View
 * @typedef {{money: (minor: number, currency?: string) => string,
 *   itemName: (id: string) => string}} Catalogue
 */

/** @type {(action: Action, label: Label, value?: number) => Button} */
const button = (action, label, value) => ({ action, text: say(label, value) });

/** @param {number} count */
const number = (count) => count.toLocaleString(locale);

/**
 * @param {Buyer} buyer
 * @param {Catalogue} catalogue
 * @returns {View}
 */
export function viewOf(buyer, catalogue) {
  const { status, order } = buyer;
  const [now, entered] = [buyer.clock.now(), Boolean(buyer.entry.get())];
  if (buyer.token.get()) return { name: 'entering' };
  if (order) return viewOfOrder(order, now, catalogue);
  if (buyer.unverified && !entered) return { name: 'unverified', primary: button('logIn', 'logInAgain') };
  if (entered && buyer.sent.get()) return { name: status ? 'turn' : 'loading' };

  const findOrder = entered ? undefined : button('logIn', 'findOrder');
  if (buyer.ended) return { name: 'ended', secondary: findOrder };
  if (!status) return { name: 'loading' };
  if (status.state === 'sold_out') return { name: 'soldOut', secondary: findOrder };

  const toStart = Date.parse(status.starts_at) - now;
  /** @type {[Label, string][]} */
  const facts = [];
  if (status.state === 'upcoming') {
    const when = new Date(status.starts_at).toLocaleString(locale, { dateStyle: 'medium', timeStyle: 'short' });
    facts.push(['opensIn', countdown(toStart)], ['opensAt', when]);
  }
  if (status.line.entered > 0) facts.push(['entrants', number(status.line.entered)]);
  /** @type {ViewName | undefined} */
  const standstill = status.state === 'paused' ? 'paused' : undefined;

  if (!entered) {
    const drawn = status.line.drawn !== null;
    const name = standstill ?? (status.state === 'all_held' ? 'allHeld' : drawn ? 'open' : 'upcoming');
    return { name, facts, choice: true, primary: button('logIn', drawn ? 'joinLine' : 'enterDraw') };
  }
  const item = buyer.item();
  if (!item) return { name: 'choosing', facts, choice: true, primary: button('confirm', 'confirm') };
  const view = viewOfLine(buyer, status, item);
  return { ...view, name: standstill ?? view.name, facts: [...facts, ...(view.facts ?? [])] };
}

/**
 * @param {Buyer} buyer
 * @param {Status} status
 * @param {Item} item
 * @returns {View}
 */
function viewOfLine(buyer, status, item) {
  if (item.sold_out) return { name: 'soldOut', choice: true };
  if (buyer.isTurn()) {
    if (item.left >= buyer.quantity()) return { name: 'turn' };
    return { name: 'fewer', choice: true, primary: button('orderLeft', 'orderLeft', item.left) };
  }
  const place = buyer.place();
  const ahead = Math.max(place - item.admitted, 0);
  // Even if three in four never come and half of all orders lapse, the front stops short of here.
  const slim = ahead > status.items.length * (4 * item.left + item.stock / 2);
  if (status.line.drawn === null) {
    return { name: 'entered', facts: [['place', say('about', place + 1)]], slim, choice: true };
  }
  /** @type {[Label, string][]} */
  const facts = [['place', number(place + 1)], ['ahead', number(ahead)]];
  if (!slim && item.per_second > 0) facts.push(['wait', roughly((ahead + 1) / item.per_second)]);
  return { name: item.left > 0 ? 'waiting' : 'allHeld', facts, slim, choice: true };
}

/**
 * @param {Order} order
 * @param {number} now
 * @param {Catalogue} catalogue
 * @returns {View}
 */
function viewOfOrder(order, now, { money, itemName }) {
  /** @type {[Label, string][]} */
  const facts = [['order', `${itemName(order.item)} × ${order.quantity}`], ['total', money(order.amount)]];
  for (const { amount, currency } of order.refunds_due) facts.push(['refund', money(amount, currency)]);
  facts.push(['orderId', order.id]);

  if (order.state === 'unpaid') {
    const toPay = Date.parse(order.pay_by ?? '') - now;
    if (toPay <= 0) return { name: 'overdue', facts };
    facts.unshift(['payWithin', countdown(toPay)]);
    return { name: 'unpaid', facts, primary: button('pay', 'pay'), secondary: button('cancel', 'cancel') };
  }
  const refunded = order.refunds_due.length > 0 && order.state !== 'paid';
  return { name: refunded ? 'refund' : /** @type {ViewName} */ (order.state), facts };
}

/** @param {number} ms */
function countdown(ms) {
  const seconds = Math.max(Math.ceil(ms / 1000), 0);
  const days = Math.floor(seconds / 86400);
  const time = new Date(seconds * 1000).toISOString().slice(seconds < 3600 ? 14 : 11, 19);
  return days > 0 ? `${say('days', days)} ${time}` : time;
}

/** @param {number} seconds */
function roughly(seconds) {
  const [label, size] = /** @type {[Label, number]} */ (seconds < 90 ? ['seconds', 1] : ['minutes', 60]);
  return say('about', say(label, Math.ceil(seconds / size)));
}
