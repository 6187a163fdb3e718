// What the buyer needs to be warned of, whatever the view.

import {
  activeWish, changesSinceChoice, choiceOf, countAhead, hasBegunSelling, hasUnsent, isDraw, placeIsAtStake, wishedItem,
} from './standing.js';

/** @import {Language, Phrase} from './language.js' */
/** @import {Scene} from './scene.js' */
/** @import {State} from './store.js' */

/** With this many ahead for each unit of the stock, too few orders will lapse for a turn to come. */
const SLIM_CHANCE_RATIO = 3;

/**
 * @param {State} state with the sale's own names, and not their translations
 * @param {Scene} scene
 * @param {Language} language
 */
export function noticesOf(state, scene, language) {
  if (scene.name === 'offered') return [];
  const warning = warningOf(state, scene);
  const canStillPay = state.order ? state.order.state === 'unpaid' : scene.name !== 'ended' && scene.name !== 'soldOut';
  return [...(canStillPay ? editsOf(state, language) : []), ...(warning ? [language.say(warning)] : [])];
}

/**
 * @param {State} state
 * @param {Language} language
 */
function editsOf(state, language) {
  const [{ agreed, status }, item, changed] = [state, wishedItem(state), changesSinceChoice(state)];
  if (!agreed || !status || !item) return [];
  return [
    changed.price && language.say('priceChanged', { before: language.money(agreed.price, agreed), after: language.money(item.price, status) }),
    changed.name && language.say('nameChanged', { before: agreed.name, after: item.name }),
    changed.limit && language.say('limitLowered', { count: status.max_per_buyer }),
  ].filter((text) => text !== false);
}

/**
 * The one thing, besides an edit, that matters most.
 * @param {State} state
 * @param {Scene} scene
 * @returns {Phrase | null}
 */
function warningOf(state, { name }) {
  const [{ status, entry, order, refusal }, wish, item] = [state, activeWish(state), wishedItem(state)];
  if (state.buyerFailures > 1 && hasUnsent(state)) return 'notThrough';
  if (state.buyerFailures > 1 || state.saleFailures > 1) return 'trouble';
  if (name === 'ended' || name === 'soldOut') return entry || refusal ? 'noOrder' : null;
  if (!status || !entry) return null;
  if (name === 'changing' && !isDraw(status)) return 'notOrderingMeanwhile';
  if (name === 'changing' && placeIsAtStake(state)) {
    return choiceOf(state, status).item === wish?.item ? 'quantityOnlyFalls' : 'changeCostsPlace';
  }
  if (refusal && !order) return 'wishRefused';
  if (order?.state === 'unpaid' && wish && order.quantity < wish.quantity) return 'fewerThanWished';
  const isInLine = (name === 'waiting' || name === 'behind') && hasBegunSelling(status);
  return isInLine && item && countAhead(state, item) > SLIM_CHANCE_RATIO * Math.max(item.stock, 10) ? 'slim' : null;
}
