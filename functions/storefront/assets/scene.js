// Which view the state calls for, and what the buyer can do in it. There are no words here.

import {
  activeWish, awaitsScore, hasBegunSelling, hasOnlyTicket, isDraw, isOver, isReached, isSealed, itemHasChanged, mayHaveOrder,
  needsChallenge, orderToPlace, timeToEntries, wishedItem,
} from './standing.js';

/** @import {ItemStatus, Order, Status} from 'openapi' */
/** @import {Phrase, ViewName} from './language.js' */
/** @import {State} from './store.js' */

/**
 * @typedef {'logIn' | 'findEntry' | 'confirm' | 'orderLeft' | 'change' | 'keep' | 'withdraw' | 'pay'
 *   | 'cancel' | 'reload' | 'goOn' | 'notMe' | 'lookAgain'} Action
 * @typedef {[Action, Phrase]} Offer An action, and its button's label.
 * @typedef {{name: ViewName, hasForm?: boolean, primary?: Offer, others?: Offer[]}} Scene
 */

/** @type {Record<string, ViewName>} The views for a login that is refused, by the problem's code. */
const REFUSED_LOGINS = {
  phone_not_verified: 'unverified',
  email_not_verified: 'emailUnverified',
  not_eligible: 'notEligible',
  login_expired: 'loginExpired',
  login_stopped: 'loginStopped',
};

/**
 * @param {State} state
 * @param {boolean} canChallenge the page was served with a challenge's widget
 * @returns {Scene}
 */
export function sceneOf(state, canChallenge) {
  const { status, entry, order } = state;
  if (state.offered) return { name: 'offered', primary: ['goOn', 'goOn'], others: [['notMe', 'notMe']] };
  if (needsChallenge(state) && !canChallenge) return { name: 'outdated', primary: ['reload', 'reload'] };
  if (state.token) return { name: needsChallenge(state) ? 'challenge' : 'entering' };
  if (!entry) return sceneOfVisitor(state);
  if (order) return sceneOfOrder(state, order);
  if (!status || hasOnlyTicket(state) || entry.state === 'served') return { name: 'loading' };
  if (entry.state === 'excluded') return { name: 'excluded' };
  if (state.wish || state.request) return { name: activeWish(state) ? 'saving' : 'entering' };

  // Nobody is told that they got nothing before the page has made sure.
  const isUnsure = awaitsScore(state) || (mayHaveOrder(state) && state.orderMisses === 0);
  if (isUnsure && (isOver(status) || !isDraw(status)) && !orderToPlace(state)) return { name: 'loading' };
  if (isOver(status)) return { name: status.state === 'ended' ? 'ended' : 'soldOut', others: [['lookAgain', 'lookAgain']] };
  return sceneOfEntrant(state, status);
}

/**
 * @param {State} state
 * @returns {Scene}
 */
function sceneOfVisitor(state) {
  const { status, refusal } = state;
  /** @type {Offer[]} */
  const findOrder = [['findEntry', 'findOrder']];
  if (refusal === 'ended') return { name: 'ended', others: [['findEntry', 'logInAgain']] };
  if (timeToEntries(state) > 0 && status?.state !== 'ended') return { name: 'entriesSoon' };
  if (refusal) return { name: REFUSED_LOGINS[refusal] ?? 'loginFailed', primary: ['logIn', 'logInAgain'] };
  if (status?.state === 'ended') return { name: 'ended', others: findOrder };
  if (!status) return { name: 'loading' };
  if (status.state === 'sold_out') return { name: 'soldOut', others: findOrder };

  /** @type {(name: ViewName, label: Phrase) => Scene} */
  const invite = (name, label) => ({
    name: status.state === 'paused' ? 'paused' : name,
    hasForm: true,
    primary: ['logIn', label],
    others: [['findEntry', 'findEntry']],
  });
  if (isSealed(status)) return invite('drawClosed', 'logInToJoin');
  if (isDraw(status)) return invite('drawOpen', 'logInToEnter');
  if (!hasBegunSelling(status)) return invite('raceSoon', 'logInToBuy');
  return invite(status.state === 'all_held' ? 'allHeld' : 'raceOpen', 'logInToBuy');
}

/**
 * @param {State} state
 * @param {Status} status
 * @returns {Scene}
 */
function sceneOfEntrant(state, status) {
  const item = wishedItem(state);
  if (!item) {
    const name = state.entry?.state === 'withdrawn' ? 'withdrawn' : state.entry?.wish ? 'itemGone' : 'choosing';
    return { name, hasForm: true, primary: ['confirm', isSealed(status) ? 'join' : isDraw(status) ? 'enter' : 'buy'] };
  }
  if (state.draft) return { name: 'changing', hasForm: true, primary: ['confirm', 'confirmChange'], others: [['keep', 'keep']] };

  const scene = isDraw(status) ? sceneInDraw(state, status, item) : sceneInRace(state, status, item);
  if (status.state !== 'paused' && (scene.name === 'turn' || scene.name === 'ordering')) return scene;
  /** @type {Offer[]} */
  const others = [['withdraw', 'withdraw']];
  if (status.items.length > 1 || status.max_per_buyer > 1) others.unshift(['change', 'change']);
  return status.state === 'paused' ? { name: 'paused', others } : { ...scene, others };
}

/**
 * @param {State} state
 * @param {Status} status
 * @param {ItemStatus} item
 * @returns {Scene}
 */
function sceneInDraw(state, status, item) {
  if (isReached(state, item) || (mayHaveOrder(state) && item.left > 0)) return { name: 'turn' };
  if (awaitsScore(state)) return { name: 'drawing' };
  if (item.sold_out) return { name: 'itemSoldOut' };
  if (!state.entry?.in_draw) return { name: 'behind' };
  if (hasBegunSelling(status)) return { name: 'waiting' };
  return { name: state.now < Date.parse(status.starts_at) ? 'entered' : 'drawing' };
}

/**
 * @param {State} state
 * @param {Status} status
 * @param {ItemStatus} item
 * @returns {Scene}
 */
function sceneInRace(state, status, item) {
  if (item.sold_out) return { name: 'itemSoldOut' };
  if (itemHasChanged(state)) return { name: 'termsChanged', primary: ['confirm', 'accept'] };
  if (!hasBegunSelling(status)) return { name: 'ready' };
  if (orderToPlace(state)) return { name: 'ordering' };
  return item.left > 0 ? { name: 'fewer', primary: ['orderLeft', 'orderLeft'] } : { name: 'watching' };
}

/**
 * @param {State} state
 * @param {Order} order
 * @returns {Scene}
 */
function sceneOfOrder({ status, request, checkout, now }, order) {
  if (order.state !== 'unpaid') {
    if (order.state === 'paid' || order.refunds_due.length === 0) return { name: order.state };
    return { name: order.refunds_due.every((refund) => refund.refunded_at) ? 'refunded' : 'refund' };
  }
  if (request === 'cancel') return { name: 'cancelling' };
  /** @type {Offer[]} */
  const others = [['cancel', 'cancel']];
  const isOverdue = now >= Date.parse(order.pay_by ?? '');
  // A pause keeps the order, but the checkout still refuses one whose deadline has passed.
  if (status?.state === 'paused') return { name: 'orderPaused', primary: isOverdue ? undefined : ['pay', 'pay'], others };
  if (isOverdue) return { name: 'overdue' };
  if (checkout?.declinedAt === order.declined_at) return { name: 'confirming', others: [['pay', 'payAfterAll'], ...others] };
  return { name: order.declined_at ? 'declined' : 'unpaid', primary: ['pay', 'pay'], others };
}
