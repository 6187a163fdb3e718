// Joins the buyer to the document.

import { Buyer } from './buyer.js';
import { viewOf } from './view.js';
import { locale, say, views } from './words.js';

/** @import {Action, Button, View} from './view.js' */
/** @import {Label} from './words.js' */

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const sale = /** @type {Record<string, string>} */ (element('sale').dataset);
const radios = [...document.querySelectorAll('input')];
const quantity = /** @type {HTMLSelectElement} */ (element('quantity'));
const buyer = new Buyer(sale.id, sale.start);

/** A click has been taken, and the browser is on its way to the shop. */
let leaving = false;

/**
 * @param {number} minor
 * @param {string} [currency]
 */
function money(minor, currency = sale.currency) {
  // Of a payment in another currency, the page knows the name but not the decimals.
  if (currency.toUpperCase() !== sale.currency) return currency;
  const [major, digits] = [minor / 10 ** Number(sale.decimals), Number(sale.decimals)];
  const decimals = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return major.toLocaleString(locale, { style: 'currency', currency, ...decimals });
}

/** @param {string} id */
const itemName = (id) => radios.find((radio) => radio.value === id)?.dataset.name ?? id;

const chosen = () => radios.find((radio) => radio.checked) ?? radios[0];

function saveWish() {
  buyer.wish.set({ item: chosen().value, quantity: Number(quantity.value) });
}

function restoreWish() {
  const wish = buyer.wish.get();
  if (!wish) return;
  for (const radio of radios) radio.checked ||= radio.value === wish.item;
  quantity.selectedIndex = Math.min(wish.quantity, quantity.length) - 1;
}

/** @param {string | URL} url */
function leave(url) {
  leaving = true;
  location.assign(url);
}

/** @type {Record<Action, () => void>} */
const actions = {
  logIn() {
    // Logging in only to see an order must not place one.
    if (!element('choice').hidden) saveWish();
    const url = new URL(sale.login);
    url.searchParams.set('return_to', location.origin + location.pathname);
    leave(url);
  },
  confirm() {
    saveWish();
    buyer.refresh();
  },
  orderLeft() {
    quantity.value = String(buyer.item()?.left);
    actions.confirm();
  },
  pay: () => leave(buyer.order?.checkout_url ?? location.href),
  cancel() {
    if (confirm(say('cancelQuestion'))) buyer.cancel();
  },
};

/**
 * Writes only what differs, or a screen reader would read it out again.
 * @param {Element | null} target
 * @param {string} text
 */
function write(target, text) {
  if (target && target.textContent !== text) target.textContent = text;
}

/**
 * @param {string} id
 * @param {Button} [button]
 */
function drawButton(id, button) {
  const target = /** @type {HTMLButtonElement} */ (element(id));
  const disabled = leaving || buyer.cancelling;
  if (document.activeElement === target && (!button || disabled)) element('panel').focus();
  Object.assign(target, { hidden: !button, disabled, value: button?.action ?? '' });
  write(target, button?.text ?? '');
}

/** @param {[Label, string][]} facts */
function drawFacts(facts) {
  const list = element('facts');
  while (list.children.length > facts.length) list.lastElementChild?.remove();
  facts.forEach(([label, value], index) => {
    const row = list.children[index] ?? list.appendChild(document.createElement('div'));
    if (!row.firstChild) row.append(document.createElement('dt'), document.createElement('dd'));
    row.className = label;
    write(row.firstElementChild, say(label));
    write(row.lastElementChild, value);
  });
}

/** The page may have come from a cache, so the status has the last word on prices. */
function drawOffer() {
  const items = buyer.status?.items;
  for (const radio of radios) {
    const item = items?.find(({ id }) => id === radio.value);
    const price = money(item?.price ?? Number(radio.dataset.price));
    const left = item && !buyer.order ? ` · ${say('left', item.left)}` : '';
    write(radio.parentElement?.lastElementChild ?? null, price + left);
    if (radio === chosen()) write(element('price'), price);
  }
  const sold = items?.reduce((sum, item) => sum + item.stock - item.left, 0) ?? Number(element('sold').dataset.count);
  write(element('sold'), say('sold', sold));
  // A buyer who has an order follows that, and the count would go stale.
  element('sold').hidden = sold === 0 || Boolean(buyer.order);
  const [picture, { image }] = [element('picture'), chosen().dataset];
  if (image && picture.getAttribute('src') !== image) picture.setAttribute('src', image);
}

function draw() {
  /** @type {View} */
  const view = viewOf(buyer, { money, itemName });
  const [headline, detail] = views[view.name];
  element('panel').dataset.view = view.name;
  write(element('headline'), headline);
  write(element('detail'), detail);
  write(element('notice'), buyer.failures > 1 ? say('trouble') : view.slim ? say('slim') : '');
  element('choice').hidden = !view.choice;
  drawFacts(view.facts ?? []);
  drawButton('primary', view.primary);
  drawButton('secondary', view.secondary);
  drawOffer();
}

function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return;
  // Out of the address bar, where it would be shared or bookmarked with the page.
  history.replaceState(null, '', location.pathname);
  // A link that somebody shares must not take away the place that a buyer has.
  if (!buyer.entry.get()) buyer.token.set(token);
}

function lookAgain() {
  leaving = false;
  takeToken();
  restoreWish();
  buyer.refresh();
}

document.documentElement.lang = locale;
for (const label of document.querySelectorAll('[data-word]')) {
  write(label, say(/** @type {Label} */ (label.getAttribute('data-word'))));
}
for (const button of document.querySelectorAll('button')) {
  button.addEventListener('click', () => {
    actions[/** @type {Action} */ (button.value)]();
    draw();
  });
}
element('choice').addEventListener('change', () => {
  if (buyer.item()) actions.confirm();
  draw();
});
addEventListener('pageshow', ({ persisted }) => persisted && lookAgain());
for (const event of ['hashchange', 'online', 'storage']) addEventListener(event, lookAgain);
document.addEventListener('visibilitychange', () => document.hidden || lookAgain());

lookAgain();
draw();
setInterval(draw, 200);
buyer.run();
