// What the buyer's buttons do. They change the state, and the requests follow from that.

import { Refused, Unanswered } from './api.js';
import { checkDraw } from './check.js';
import { SECOND } from './pacing.js';
import { agreeTo, choiceOf, findItem, placeIsAtStake, wishedItem } from './standing.js';
import { NO_BUYER } from './store.js';

/** @import {Api} from './api.js' */
/** @import {Entry} from 'openapi' */
/** @import {Buyer} from './buyer.js' */
/** @import {Language} from './language.js' */
/** @import {Action} from './scene.js' */
/** @import {Choice, Store} from './store.js' */

/** No event tells that the buyer has stopped a load that hangs, so the buttons return by themselves. */
const LEAVING_TAKES = 3 * SECOND;

/**
 * @param {{api: Api, store: Store, buyer: Buyer, language: () => Language, loginUrl: string, url: string}} page
 * @returns {Record<Action | 'check' | 'logOut', () => void> & {pick: (part: Partial<Choice>) => void}}
 */
export function createActions({ api, store, buyer, language, loginUrl, url: pageUrl }) {
  /** @param {Partial<Choice>} [part] */
  function choice(part) {
    const { state } = store;
    const { item, quantity } = state.status ? choiceOf(state, state.status) : { item: null, quantity: 1 };
    return { item, quantity, ...part };
  }

  /** @param {Choice} chosen */
  function wishFor({ item: id, quantity }) {
    const { state } = store;
    const item = findItem(state, id);
    if (!item || !state.status) return;
    store.update({
      // Somebody who has yet to log in has been told nothing of a place that they may hold.
      wish: { item: item.id, quantity, warned: Boolean(state.entry) && placeIsAtStake(state), picked: Boolean(state.draft) },
      agreed: agreeTo(state.status, item, quantity),
      draft: null,
      refusal: state.entry ? null : state.refusal,
    });
  }

  /** @param {URL} url */
  function leave(url) {
    store.update({ leaving: true });
    setTimeout(() => store.update({ leaving: false }), LEAVING_TAKES);
    location.assign(url);
  }

  function leaveToLogIn() {
    const login = store.state.login ?? crypto.randomUUID();
    store.update({ login });
    const url = new URL(loginUrl, pageUrl);
    url.searchParams.set('return_to', `${pageUrl}?login=${login}`);
    // Or the login would vouch again, unasked, for whoever has just logged out.
    if (store.state.loggedOut) url.searchParams.set('prompt', 'login');
    leave(url);
  }

  async function pay() {
    store.update({ leaving: true });
    const order = await buyer.freshOrder();
    if (!order?.checkout_url) return store.update({ leaving: false });
    const url = new URL(order.checkout_url);
    // The stack's own checkout speaks the page's language. A shop's gets the link as it is.
    if (url.href.startsWith(`${location.origin}/api/`)) url.searchParams.set('language', language().locale);
    // Only once the page has really gone can a payment be on its way.
    onpagehide = () => store.update({ checkout: { declinedAt: order.declined_at } });
    leave(url);
  }

  return {
    pick: (part) => store.update({ draft: choice(part) }),
    change: () => store.update({ draft: choice(), refusal: null }),
    lookAgain: () => buyer.readEntryAgain(),
    logOut: () => store.logOut(),
    notMe: () => store.update({ offered: null }),
    goOn() {
      const { offered, entry, wish, agreed } = store.state;
      const credential = offered?.token ? { token: offered.token } : { entry: /** @type {Entry} */ ({ ticket: offered?.ticket }) };
      store.update({ ...NO_BUYER, ...(!entry && offered?.token && { wish, agreed }), ...credential });
    },
    keep: () => store.update({ draft: null }),
    confirm: () => wishFor(choice()),
    orderLeft: () => wishFor(choice({ quantity: wishedItem(store.state)?.left })),
    logIn() {
      // A second try after a refusal shows no form, and keeps what the first one asked for.
      if (!store.state.refusal) wishFor(choice());
      leaveToLogIn();
    },
    findEntry() {
      store.update({ wish: null });
      leaveToLogIn();
    },
    withdraw() {
      const question = placeIsAtStake(store.state) ? 'withdrawForGoodQuestion' : 'withdrawQuestion';
      if (confirm(language().say(question))) store.update({ request: 'withdraw', refusal: null });
    },
    pay,
    cancel() {
      if (confirm(language().say('cancelQuestion'))) store.update({ request: 'cancel' });
    },
    reload: () => location.reload(),
    async check() {
      const { record, entry, check } = store.state;
      if (!record || check === 'running') return;
      store.update({ check: 'running' });
      try {
        store.update({ check: await checkDraw(record, entry, api.part) });
      } catch (error) {
        store.update({ check: 'unanswered' });
        if (!(error instanceof Unanswered || error instanceof Refused)) throw error;
      }
    },
  };
}
