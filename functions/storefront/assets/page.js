// Starts the page, and joins it to the browser's events.
//
//   actions.js (buttons) ----+
//   arrival.js (the address) +
//   watcher.js (the sale) ---+--> store.js --> view.js --> render.js
//   buyer.js (entry, order) -+
//
// The modules are served as one script. ../src/script.rs lists them, and says what that asks of them.

import { createActions } from './actions.js';
import { Api } from './api.js';
import { arrive } from './arrival.js';
import { Buyer } from './buyer.js';
import { offerChallenges } from './challenge.js';
import { Clock } from './clock.js';
import { Loop } from './loop.js';
import { element, render } from './render.js';
import { Store } from './store.js';
import { offerLanguages } from './switcher.js';
import { viewOf } from './view.js';
import { Watcher } from './watcher.js';

/** @import {Language} from './language.js' */
/** @import {Action} from './scene.js' */

const COUNTDOWN_TICK_MS = 250;

const sale = /** @type {Record<string, string>} */ (element('sale').dataset);
const page = { url: `${location.origin}/s/${sale.id}`, canChallenge: Boolean(element('challenge')) };
const ownDescription = element('description').innerHTML;

/** @type {Language} */
let language;
const clock = new Clock();
const store = new Store(sale.id, clock.now);
const api = new Api(sale.id, (bearer) => [store.state.token, store.state.entry?.ticket].includes(bearer));
const [watcher, buyer] = [new Watcher(api, store, clock), new Buyer(api, store, () => language.locale)];
const actions = createActions({ api, store, buyer, language: () => language, loginUrl: sale.login, url: page.url });
const loops = [new Loop(watcher), new Loop(buyer)];

const redraw = () => render(viewOf(store.state, language, page));
const hurry = () => loops.forEach((loop) => loop.hurry());

function readAddress() {
  const address = new URL(location.href);
  store.update({ ...arrive(store.state, address), hidden: document.hidden, leaving: false });
  // A mail's link may be about a wish that was made on another device.
  if (address.hash.includes('ticket=')) buyer.readEntryAgain();
  // Out of the address bar, where a token would be shared or bookmarked with the page.
  address.searchParams.delete('login');
  history.replaceState(null, '', page.url + address.search + (address.hash.includes('=') ? '' : address.hash));
}

function lookAgain() {
  onpagehide = null;
  watcher.lookAgain();
  buyer.lookAgain();
  readAddress();
  hurry();
}

/** No event tells of a network that was there all along, and let nothing through. */
function lookAgainAfterOutages() {
  let wasCutOff = false;
  store.subscribe(() => {
    const isCutOff = store.state.saleFailures > 0;
    if (wasCutOff && !isCutOff) {
      buyer.lookAgain();
      hurry();
    }
    wasCutOff = isCutOff;
  });
}

watcher.beginWith(JSON.parse(sale.status ?? 'null'), JSON.parse(sale.record ?? 'null'));
await offerLanguages((chosen, description) => {
  language = chosen;
  // The server has made this from the operator's Markdown, with nothing in it that can run.
  element('description').innerHTML = description ?? ownDescription;
  element('about').hidden = !(description ?? ownDescription);
  store.update({});
});

element('sale').addEventListener('click', ({ target, detail: clicks }) => {
  // The second click of a double click would land on whatever button took the first one's place.
  if (!(target instanceof HTMLButtonElement) || clicks > 1) return;
  if (target.closest('#challenge')) return;
  actions[/** @type {Action | 'check' | 'logOut'} */ (target.value)]();
  hurry();
});
element('choice').addEventListener('change', ({ target }) => {
  if (target instanceof HTMLInputElement) actions.pick({ item: target.value });
  if (target instanceof HTMLSelectElement) actions.pick({ quantity: Number(target.value) });
});
const explanation = document.querySelector('details');
explanation?.addEventListener('toggle', () => store.update({ explaining: explanation.open }));

addEventListener('pageshow', ({ persisted }) => persisted && lookAgain());
addEventListener('hashchange', lookAgain);
addEventListener('online', lookAgain);
document.addEventListener('visibilitychange', () => (document.hidden ? store.update({ hidden: true }) : lookAgain()));
// The store reads for itself what another tab has kept, and need only tell its listeners.
addEventListener('storage', () => store.update({}));

offerChallenges(store);
lookAgainAfterOutages();
store.subscribe(redraw);
for (const loop of loops) store.subscribe(() => loop.wake());
readAddress();
buyer.lookAgain();
setInterval(() => document.hidden || redraw(), COUNTDOWN_TICK_MS);
for (const loop of loops) loop.run();
