// From the state to everything that the page shows. Nothing here touches the document or the network.

import { calendarFile } from './calendar.js';
import { explain } from './explanation.js';
import { factsOf } from './facts.js';
import { holderOf, masked } from './identity.js';
import { noticesOf } from './notices.js';
import { sceneOf } from './scene.js';
import { choiceOf, digestHasChanged, findItem, isDraw, wishedItem } from './standing.js';

/** @import {Status} from 'openapi' */
/** @import {Language, ViewName} from './language.js' */
/** @import {Offer} from './scene.js' */
/** @import {State} from './store.js' */

/** @typedef {ReturnType<typeof viewOf>} View */

/** More items than this are a grid, if their names are no longer than a size's. */
const MOST_IN_A_LIST = 4;
const LONGEST_NAME_IN_A_GRID = 12;

/** @type {ViewName[]} */
const VIEWS_WITH_CALENDAR = ['entriesSoon', 'drawOpen', 'raceSoon', 'entered', 'ready'];

/** @type {Record<string, ViewName[]>} How the mark beside the headline looks. Other views have a grey one. */
const TONES = {
  busy: ['loading', 'entering', 'saving', 'drawing', 'turn', 'ordering', 'pending', 'confirming', 'cancelling', 'overdue'],
  good: ['entered', 'waiting', 'behind', 'ready', 'unpaid', 'paid'],
  bad: ['unverified', 'emailUnverified', 'loginFailed', 'loginExpired', 'loginStopped', 'declined'],
  attention: ['offered', 'drawOpen', 'raceSoon', 'raceOpen', 'challenge', 'choosing', 'itemGone', 'fewer', 'termsChanged'],
};

/**
 * @param {State} known
 * @param {Language} language
 * @param {{url: string, canChallenge: boolean}} page its address, and whether it has a challenge's widget
 */
export function viewOf(known, language, { url, canChallenge }) {
  const scene = sceneOf(known, canChallenge);
  const status = known.status && translated(known.status, language);
  const state = { ...known, status, order: known.offered ? null : known.order };
  const choice = status && choiceOf(state, status);
  const holder = holderOf(state.offered ?? { token: state.token, ticket: state.entry?.ticket });
  const values = {
    start: status ? language.time(status.starts_at) : '',
    payWithin: status ? language.duration(status.pay_within_seconds) : '',
    count: wishedItem(state)?.left ?? 0,
    buyer: holder ? masked(holder, status?.identity) : '',
  };
  /** @param {Offer} offer */
  const button = ([action, label]) => ({
    action,
    text: language.say(label, values),
    disabled: state.leaving || (action === 'confirm' && !choice?.item),
  });
  return {
    name: scene.name,
    tone: Object.keys(TONES).find((tone) => TONES[tone].includes(scene.name)) ?? 'calm',
    ...language.describe(scene.name, values),
    cause: scene.name === 'loginFailed' || scene.name === 'loginStopped' ? state.cause : '',
    alarm: digestHasChanged(state) ? language.say('digestChanged') : '',
    notices: noticesOf(known, scene, language),
    facts: factsOf(state, scene, language),
    form: status && scene.hasForm ? formOf(state, status, language) : null,
    primary: scene.primary ? button(scene.primary) : null,
    others: (scene.others ?? []).map(button),
    buyer: holder && !state.offered ? language.say('loggedInAs', values) : '',
    calendar: status && VIEWS_WITH_CALENDAR.includes(scene.name) ? calendarOf(status, state.now, url, language) : '',
    offer: status && offerOf(state, status, state.order?.item ?? choice?.item, language),
    explanation: explain(state, language),
  };
}

/**
 * @param {Status} status
 * @param {Language} language
 * @returns {Status}
 */
function translated(status, language) {
  const text = language.own(status.translations);
  if (!text) return status;
  const items = status.items.map((item) => (Object.hasOwn(text.items, item.id) ? { ...item, name: text.items[item.id] } : item));
  return { ...status, title: text.title ?? status.title, notice: text.notice ?? status.notice, items };
}

/**
 * @param {Status} status
 * @param {number} now
 * @param {string} url
 * @param {Language} language
 */
function calendarOf(status, now, url, language) {
  if (now >= Date.parse(status.starts_at)) return '';
  const summary = language.say(isDraw(status) ? 'calendarDraw' : 'calendarRace', { title: status.title });
  return calendarFile({ summary, startsAt: status.starts_at, url });
}

/**
 * What stands above the panel.
 * @param {State} state
 * @param {Status} status
 * @param {string | null | undefined} itemId
 * @param {Language} language
 */
function offerOf(state, status, itemId, language) {
  const item = findItem(state, itemId);
  const prices = (item ? [item] : status.items).map(({ price }) => price);
  const least = language.money(Math.min(...prices), status);
  const count = status.items.reduce((sum, { stock, left }) => sum + stock - left, 0);
  return {
    title: status.title,
    announcement: status.notice ?? '',
    item: item?.id,
    price: new Set(prices).size > 1 ? language.say('from', { price: least }) : least,
    ordered: count > 0 ? language.say('ordered', { count }) : '',
  };
}

/**
 * @param {State} state
 * @param {Status} status
 * @param {Language} language
 */
function formOf(state, status, language) {
  const choice = choiceOf(state, status);
  const longestName = Math.max(...status.items.map(({ name }) => name.length));
  const isGrid = status.items.length > MOST_IN_A_LIST && longestName <= LONGEST_NAME_IN_A_GRID;
  const pricesDiffer = status.items.some(({ price }) => price !== status.items[0].price);
  const items = status.items.map(({ id, name, price, left, sold_out }) => {
    const stock = sold_out ? language.say('soldOut') : language.say('left', { count: left });
    // A cell has room for one thing, and before anything is taken the stock is no news.
    const inCell = pricesDiffer && !sold_out ? language.money(price, status) : status.line.drawn === null ? '' : stock;
    const about = isGrid ? inCell : `${language.money(price, status)} · ${stock}`;
    return { id, name, about, checked: id === choice.item, disabled: sold_out };
  });
  const isRoomy = pricesDiffer || longestName > LONGEST_NAME_IN_A_GRID / 2;
  const layout = isGrid ? `compact${isRoomy ? ' roomy' : ''}` : '';
  return { items: items.length > 1 ? items : [], layout, quantity: choice.quantity, most: choice.most };
}
