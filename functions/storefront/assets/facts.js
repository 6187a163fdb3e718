// The labelled figures under a view's headline.

import { activeWish, awaitsScore, countAhead, findItem, hasBegunSelling, isDraw, isOver, placeOf, timeToEntries, wishedItem } from './standing.js';

/** @import {Order} from 'openapi' */
/** @import {Language, Phrase, ViewName} from './language.js' */
/** @import {Scene} from './scene.js' */
/** @import {State} from './store.js' */

/** @typedef {[Phrase, string, string?]} Fact A label, its value, and perhaps a remark. */

/** @type {ViewName[]} */
const VIEWS_WITHOUT_FACTS = [
  'loading', 'offered', 'entering', 'outdated', 'unverified', 'emailUnverified', 'loginFailed', 'loginExpired', 'loginStopped',
  'notEligible', 'excluded',
];

/** @type {Phrase[]} The first fact is set large if it is one of these. */
const LEADING_FACTS = ['entriesIn', 'drawIn', 'opensIn', 'ahead', 'payIn'];

/**
 * @param {State} state
 * @param {Scene} scene
 * @param {Language} language
 */
export function factsOf(state, scene, language) {
  if (VIEWS_WITHOUT_FACTS.includes(scene.name)) return [];
  const facts = state.order ? factsOfOrder(state, scene, state.order, language) : factsOfSale(state, scene, language);
  return facts.map(([name, value, remark = ''], index) =>
    ({ name, label: language.say(name), value, remark, leads: index === 0 && LEADING_FACTS.includes(name) }));
}

/**
 * @param {State} state
 * @param {Scene} scene
 * @param {Language} language
 * @returns {Fact[]}
 */
function factsOfSale(state, scene, language) {
  const [{ status, now }, wish, item] = [state, activeWish(state), wishedItem(state)];
  if (!status) return [];
  /** @type {Fact[]} */
  const facts = [];
  if (scene.name === 'entriesSoon') facts.push(['entriesIn', language.countdown(timeToEntries(state))]);
  const toStart = Date.parse(status.starts_at) - now;
  if (toStart > 0 && !isOver(status)) {
    facts.push([isDraw(status) ? 'drawIn' : 'opensIn', language.countdown(toStart)]);
    facts.push([isDraw(status) ? 'drawAt' : 'opensAt', language.time(status.starts_at)]);
  }
  if (item && isDraw(status) && hasBegunSelling(status) && !awaitsScore(state) && scene.name !== 'turn') {
    const place = placeOf(state, item);
    /** @param {number} count */
    const figure = (count) => (place?.exact ? language.number(count) : language.say('about', { count }));
    if (!isOver(status) && !item.sold_out) facts.push(['ahead', figure(countAhead(state, item))]);
    if (place) facts.push(['place', figure(place.place + 1)]);
  }
  if (wish && item) facts.push(['wish', `${item.name} × ${wish.quantity}`]);
  const chances = state.entry?.in_draw ? state.entry.chances : 1;
  if (chances > 1) facts.push(['chances', language.number(chances)]);
  if (status.line.entered > 0) facts.push(['entrants', language.number(status.line.entered)]);
  return facts;
}

/**
 * @param {State} state
 * @param {Scene} scene
 * @param {Order} order
 * @param {Language} language
 * @returns {Fact[]}
 */
function factsOfOrder(state, scene, order, language) {
  /** @type {(amount: number, currency: string) => string} */
  const money = (amount, currency) =>
    language.money(amount, currency.toUpperCase() === state.status?.currency ? state.status : { currency });
  /** @type {Fact[]} */
  const facts = [
    ['order', `${findItem(state, order.item)?.name ?? order.item} × ${order.quantity}`],
    ['total', money(order.amount, order.currency)],
  ];
  if (['unpaid', 'declined', 'confirming'].includes(scene.name)) {
    facts.unshift(['payIn', language.countdown(Date.parse(order.pay_by ?? '') - state.now)]);
  }
  const madeOn = (/** @type {string} */ time) => language.say('refundedOn', { date: language.time(time) });
  for (const { amount, currency, reason, refunded_at: at } of order.refunds_due) {
    facts.push([at ? 'refundMade' : 'refundDue', money(amount, currency), `${language.say(reason)} ${at ? madeOn(at) : ''}`]);
  }
  for (const { payment_id, amount, refunded_at } of order.partial_refunds) {
    // A part of a payment that is listed above is counted there.
    if (order.refunds_due.some((refund) => refund.payment_id === payment_id)) continue;
    facts.push(['refundMade', money(amount, order.currency), madeOn(refunded_at)]);
  }
  return [...facts, ['orderId', order.id]];
}
