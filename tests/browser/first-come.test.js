// Buying in a first-come sale, where the page itself places the order.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import {
  checkOut, fact, logIn, newPage, press, pressAndConfirm, requests, shows, showsOnReturn, skip, startBrowser, visit,
} from './browser.js';
import { phone, startStack, until } from './stack.js';

let stack, browser;
before(async () => ([stack, browser] = await Promise.all([startStack(), startBrowser()])));
after(() => Promise.all([stack.stop(), browser.close()]));

const ORDER_URL = /\/orders\//;

const race = (options) => stack.sale({ admission: 'first_come', ...options });

test('the page says that it is a race, and orders at the opening at the price shown', async (t) => {
  const sale = await race({ opensIn: 600 });
  const page = await visit(t, browser, sale);
  const orders = requests(page, ORDER_URL);
  await shows(page, 'raceSoon');
  assert.doesNotMatch(await page.innerText('main'), /draw/i);
  await page.selectOption('#quantity', '2');
  await logIn(page);
  await shows(page, 'ready');
  await sale.open();
  await showsOnReturn(page, 'unpaid');
  assert.deepEqual(orders[0].postDataJSON(), { quantity: 2, amount: 299_800, currency: 'CNY' });
});

test('a price that changed behind the status is refused, shown, and ordered only once accepted', async (t) => {
  const sale = await race({ price: 1600 });
  const page = await newPage(t, browser);
  const stale = await until('the opening', async () => (await sale.status()).state === 'open' && sale.status());
  stale.items[0].price = 149_900;
  await page.route(sale.api, (route) => route.fulfill({ json: stale }));
  await page.goto(sale.page);
  const refused = page.waitForResponse(ORDER_URL);
  await logIn(page);
  assert.equal((await (await refused).json()).code, 'terms_changed');
  await page.unroute(sale.api);
  await shows(page, 'termsChanged');
  assert.match(await page.innerText('#price'), /1,600\.00/);
  assert.equal((await sale.units()).left, 5);
  await press(page, 'Accept and order');
  await shows(page, 'unpaid');
});

test('a double click orders once, and a click disables the button', async (t) => {
  const sale = await race();
  const page = await newPage(t, browser);
  const orders = requests(page, ORDER_URL);
  // Sent straight here by the shop, a buyer has chosen nothing yet.
  await page.goto(`${sale.page}#token=${await stack.token(phone())}`);
  await press(page, 'that is me');
  await shows(page, 'choosing');
  assert.equal(orders.length, 0);
  await page.dblclick('#primary');
  await shows(page, 'unpaid');
  assert.deepEqual([orders.length, (await sale.units()).unpaid], [1, 1]);
  assert.ok(await page.$eval('#primary', (button) => (button.click(), button.disabled)));
});

test('a reload at each step and a second tab lose nothing and order nothing more', async (t) => {
  const sale = await race();
  const page = await visit(t, browser, sale);
  const reloadAt = async (view) => {
    await shows(page, view);
    await page.reload();
    await shows(page, view);
  };
  await reloadAt('raceOpen');
  for (const path of ['**/entry', '**/turn']) await page.route(path, (route) => route.abort());
  await logIn(page);
  await reloadAt('entering');
  await page.unroute('**/entry');
  await reloadAt('ordering');
  await page.unroute('**/turn');
  const tab = await page.context().newPage();
  await tab.goto(sale.page);
  await reloadAt('unpaid');
  await shows(tab, 'unpaid');
  await checkOut(page, 'pay');
  await reloadAt('paid');
  assert.deepEqual(await sale.units(), { id: 'a', stock: 5, left: 4, pending: 0, unpaid: 0, paid: 1 });
});

test('a lost answer is found again with no second order', async (t) => {
  const sale = await race();
  const page = await visit(t, browser, sale);
  const orders = requests(page, ORDER_URL);
  await page.route(ORDER_URL, async (route) => {
    await route.fetch();
    await route.abort();
  });
  await logIn(page);
  await shows(page, 'unpaid');
  assert.deepEqual([orders.length, (await sale.units()).unpaid], [1, 1]);
});

test("the gateway's own refusals are ridden out, and Retry-After is honoured", async (t) => {
  const page = await visit(t, browser, await race());
  const refusals = [{ status: 429, headers: { 'retry-after': '600' } }, { status: 502, body: '<html>' }];
  const orders = requests(page, ORDER_URL);
  await page.route(ORDER_URL, (route) => (refusals.length ? route.fulfill(refusals.shift()) : route.continue()));
  await page.clock.install();
  const refused = page.waitForResponse(ORDER_URL);
  await logIn(page);
  await (await refused).finished();
  await skip(page, 0);
  const calls = requests(page, /\/(entry|turn|order)/);
  await skip(page, 500_000);
  await page.evaluate(() => dispatchEvent(new Event('online')));
  await skip(page, 0);
  assert.equal(calls.length, 0);
  await skip(page, 170_000);
  await shows(page, 'unpaid');
  assert.equal(orders.length, 3);
});

test('a buyer who wants more than is left is asked, and what they cancel goes to one who watches', async (t) => {
  const sale = await race({ stock: 1 });
  const [page, other] = [await visit(t, browser, sale), await visit(t, browser, sale)];
  await page.selectOption('#quantity', '2');
  await logIn(page);
  await press(page, 'Order 1');
  assert.equal(await fact(page, 'order'), 'A × 1');
  await logIn(other, 1);
  await shows(other, 'watching');

  await page.route('**/order', (route) => route.abort());
  await pressAndConfirm(page, 'Cancel order');
  await page.reload();
  await page.getByText('has not got through').waitFor();
  await page.unroute('**/order');
  await shows(page, 'cancelled');
  await shows(other, 'unpaid');
});
