// Where the buyer stands, worked out from the state. The requests and the view both go by this, so
// they cannot disagree.

import { estimatePlace } from './draw.js';

/** @import {ItemStatus, Status} from 'openapi' */
/** @import {Place} from './draw.js' */
/** @import {Choice, State} from './store.js' */

/** @param {Status} status */
export const isDraw = (status) => status.admission === 'draw';

/** @param {Status} status */
export const isSealed = (status) => isDraw(status) && status.line.draw_state !== 'collecting';

/**
 * A draw has been drawn, or a first-come sale has opened. It stays so through a pause and the end.
 * @param {Status} status
 */
export const hasBegunSelling = (status) => status.line.drawn !== null;

/** @param {Status} status */
export const isOver = (status) => status.state === 'ended' || status.state === 'sold_out';

/**
 * From the start on, a change may land after the sealing, however open the door still looks.
 * @param {State} state
 */
export const placeIsAtStake = ({ status, now }) => !status || (isDraw(status) && now >= Date.parse(status.starts_at));

/**
 * The buyer has asked for something that the server has not confirmed.
 * @param {State} state
 */
export const hasUnsent = ({ token, entry, wish, request }) => Boolean(token || (entry && (wish || request)));

/**
 * The server wants a challenge solved. It is asked first, since an entry that exists needs none.
 * @param {State} state
 */
export const needsChallenge = ({ token, refusal, solution, status }) =>
  Boolean(token && refusal === 'challenge_failed' && !solution && status?.challenge);

/** @param {State} state */
export const timeToEntries = ({ status, now }) => (status?.entries_open_at ? Date.parse(status.entries_open_at) - now : 0);

/**
 * A link in a mail brings only the ticket.
 * @param {State} state
 */
export const hasOnlyTicket = ({ entry }) => Boolean(entry && !entry.entry_id);

/**
 * The wish that the server has, within the sale's limit, which may have been lowered since.
 * @param {State} state
 */
export function activeWish({ entry, status }) {
  if (!entry?.wish || entry.state === 'withdrawn' || entry.state === 'excluded') return null;
  return { item: entry.wish.item, quantity: Math.min(entry.wish.quantity, status?.max_per_buyer ?? Infinity) };
}

/** @type {(state: State, id?: string | null) => ItemStatus | undefined} */
export const findItem = ({ status }, id) => status?.items.find((item) => item.id === id);

/** @param {State} state */
export const wishedItem = (state) => findItem(state, activeWish(state)?.item);

/**
 * What the form shows. An item is chosen for the buyer only if there is no other.
 * @param {State} state
 * @param {Status} status
 * @returns {Choice & {most: number}}
 */
export function choiceOf(state, status) {
  const picked = state.draft ?? state.wish ?? state.entry?.wish;
  const item = status.items.length === 1 ? status.items[0] : findItem(state, picked?.item);
  const wish = activeWish(state);
  // After the sealing a quantity can only fall.
  const most = wish && wish.item === item?.id && isSealed(status) ? wish.quantity : status.max_per_buyer;
  return { item: item?.id ?? null, quantity: Math.min(picked?.quantity ?? 1, most), most };
}

/**
 * What a buyer who makes this wish now is shown.
 * @param {Status} status
 * @param {ItemStatus} item
 * @param {number} quantity
 */
export const agreeTo = ({ currency, decimals }, { id, name, price }, quantity) => ({ item: id, quantity, name, price, currency, decimals });

/**
 * What the shop has changed of the wished item since the buyer chose it.
 * @param {State} state
 */
export function changesSinceChoice(state) {
  const [item, { agreed, status }] = [wishedItem(state), state];
  if (!status || !item || agreed?.item !== item.id) return { price: false, name: false, limit: false };
  return {
    price: agreed.price !== item.price || agreed.currency !== status.currency,
    name: Boolean(agreed.name) && agreed.name !== item.name,
    limit: agreed.quantity > status.max_per_buyer,
  };
}

/** @param {State} state */
export function itemHasChanged(state) {
  const { price, name } = changesSinceChoice(state);
  return price || name;
}

/** @param {State} state */
export const ownScore = ({ entry, score }) => (entry?.in_draw && score?.entryId === entry.entry_id ? score.value : null);

/**
 * The buyer is in a draw that has been drawn, and the page has yet to work out how they did.
 * @param {State} state
 */
export function awaitsScore(state) {
  const { entry, status } = state;
  const isDrawn = status?.line.draw_state === 'drawn';
  return isDrawn && Boolean(entry?.in_draw) && entry?.state !== 'served' && !ownScore(state);
}

/**
 * @param {State} state
 * @param {ItemStatus} item
 * @returns {Place | null}
 */
export function placeOf(state, item) {
  const { entry, record } = state;
  if (typeof entry?.place === 'number') return { place: entry.place, exact: entry.in_draw };
  const [score, line] = [ownScore(state), record?.lines?.find((line) => line.item === item.id)];
  return score && line ? estimatePlace(line.quantiles, score) : null;
}

/**
 * With no place to go by, the buyer is taken to be the last in line.
 * @param {State} state
 * @param {ItemStatus} item
 */
export function countAhead(state, item) {
  const place = placeOf(state, item)?.place;
  return Math.max(place === undefined ? item.waiting - 1 : place - item.admitted, 0);
}

/**
 * The item's cursor has come to the buyer, so their order is made or being made.
 * @param {State} state
 * @param {ItemStatus} item
 */
export function isReached(state, { reached_score, reached_arrival }) {
  const [score, arrival] = [ownScore(state), state.entry?.arrived_at];
  if (score) return reached_score !== null && score <= reached_score;
  return Boolean(arrival && reached_arrival && Date.parse(arrival) <= Date.parse(reached_arrival));
}

/**
 * Whether it is worth asking the origin for an order. A page that merely waits never does.
 * @param {State} state
 */
export function mayHaveOrder(state) {
  const { entry, status } = state;
  if (entry?.state === 'served') return true;
  if (!entry || !status || !hasBegunSelling(status)) return false;
  // Another device may have ordered.
  if (!isDraw(status)) return true;
  const item = wishedItem(state);
  return Boolean(item && (item.waiting === 0 || isReached(state, item)));
}

/**
 * What the page itself can order now, which is nothing in a draw.
 * @param {State} state
 */
export function orderToPlace(state) {
  const [{ status, entry, draft }, wish, item] = [state, activeWish(state), wishedItem(state)];
  if (status?.state !== 'open' || isDraw(status) || entry?.state === 'served') return null;
  if (!wish || !item || draft || item.left < wish.quantity || itemHasChanged(state)) return null;
  return { ...wish, amount: item.price * wish.quantity, currency: status.currency };
}

/**
 * The list that the server shows now is not the one that this browser saw sealed.
 * @param {State} state
 */
export function digestHasChanged({ witnessed, status, record }) {
  if (!witnessed || witnessed.startsAt !== status?.starts_at) return false;
  return [status.line.digest, record?.digest].some((digest) => digest && digest !== witnessed.digest);
}
