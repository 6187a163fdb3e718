// What the address says when a buyer arrives: from the login, from the checkout, or by a link.

import { holderOf } from './identity.js';
import { NO_BUYER } from './store.js';

/** @import {State} from './store.js' */

/**
 * A login is tied to the browser that began it by a random value in `return_to`. Any other token or
 * ticket may have been planted in a shared link, and is used only once the buyer has said so.
 * @param {State} state
 * @param {URL} address
 * @returns {Partial<State>}
 */
export function arrive(state, address) {
  const answer = new URLSearchParams(address.hash.slice(1));
  const [token, ticket, checkout] = [answer.get('token'), answer.get('ticket') ?? undefined, answer.get('checkout')];
  if (checkout) return { checkout: checkout === 'done' ? state.checkout ?? { declinedAt: null } : null };
  if (!answer.has('token') && !answer.has('error') && !ticket) return {};

  const [holder, present] = [holderOf({ token, ticket }), state.entry && holderOf(state.entry)];
  const failure = { refusal: answer.has('error') ? 'login_stopped' : 'unauthenticated', cause: errorCode(answer) };
  if (state.login && address.searchParams.get('login') === state.login) {
    const { wish, agreed } = state.entry ? NO_BUYER : state;
    return { ...NO_BUYER, wish, agreed, login: null, ...(token && holder ? { token, loggedOut: null } : failure) };
  }
  if (!holder) return state.entry ? {} : failure;
  return holder.sub === present?.sub ? {} : { offered: { token, ticket } };
}

/**
 * Anybody can make a link, so only what looks like an OAuth error's code is shown from one.
 * @param {URLSearchParams} answer
 */
const errorCode = (answer) => /^[a-z]+(_[a-z]+){0,3}$/.exec(answer.get('error') ?? '')?.[0] ?? '';
