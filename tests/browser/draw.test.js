// Taking part in a draw, in a real browser against a real stack.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import {
  checkOut, fact, keep, logIn, newPage, press, pressAndConfirm, requests, shows, showsOnReturn, startBrowser, visit,
} from './browser.js';
import { phone, SECOND_ITEM, send, startStack, until } from './stack.js';

let stack, browser;
before(async () => ([stack, browser] = await Promise.all([startStack(), startBrowser()])));
after(() => Promise.all([stack.stop(), browser.close()]));

const ORIGIN = /\/api\/sales\/[^/]+\/(entry|turn|order)/;
const ONE = { item: 'a', quantity: 1 };

const upcoming = (options) => stack.sale({ opensIn: 600, ...options });

/** Draws a sale among buyers who have no browser, and gives their entries in the order drawn. */
async function drawAmong(count, sale) {
  const entries = await Promise.all(Array.from({ length: count }, (_, buyer) => sale.enter(phone(buyer), ONE)));
  await sale.open();
  const line = [];
  for (const entry of entries) {
    const { place } = await until('a place', async () => {
      const drawn = await (await send('GET', `${sale.api}/entry`, entry.ticket)).json();
      return Number.isInteger(drawn.place) && drawn;
    });
    line[place] = entry;
  }
  return line;
}

/** The page of somebody who entered before the draw, and comes back. */
async function comeBack(t, sale, entry) {
  const page = await newPage(t, browser);
  await keep(page, sale, { entry });
  const ownRequests = requests(page, ORIGIN);
  await page.goto(sale.page);
  return { page, ownRequests };
}

const cancelOrderOf = (sale, { ticket }) => until('an order to cancel', async () => (await send('DELETE', `${sale.api}/order`, ticket)).ok);

test('a buyer enters, closes the page, comes back after the draw, and pays', async (t) => {
  const sale = await upcoming({ top: 'pay_within = "90m"', bottom: SECOND_ITEM });
  const first = await visit(t, browser, sale);
  const ownRequests = requests(first, ORIGIN);
  await first.getByLabel('Large').check();
  await first.selectOption('#quantity', '2');
  await logIn(first);
  await shows(first, 'entered');
  assert.equal(first.url(), sale.page);
  assert.match(await first.innerText('#detail'), /can close this page\. Come back on .*\d.* 1 hour 30 minutes to pay/);
  assert.deepEqual(ownRequests.map((request) => request.postDataJSON()), [{ item: 'b', quantity: 2, keep_wish: true, language: 'en-GB' }]);
  const context = first.context();
  await first.close();

  await sale.open();
  const page = await context.newPage();
  await page.goto(sale.page);
  await shows(page, 'unpaid');
  assert.match(await page.innerText('#facts'), /Large × 2[^]*4,000\.00/);
  assert.match(await page.innerText('#price'), /2,000\.00/);
  await checkOut(page, 'decline');
  await shows(page, 'declined');
  await checkOut(page, 'pay');
  await shows(page, 'paid');
  const order = JSON.parse(await stack.run('orders', 'show', sale.id, phone(), '--json'));
  assert.deepEqual([order.state, order.item, order.quantity], ['paid', 'b', 2]);
  assert.deepEqual(ownRequests.filter((request) => /turn|orders/.test(request.url())), []);
});

test('a page that stays open goes from the countdown to the order by itself', async (t) => {
  const sale = await stack.sale({ opensIn: 4 });
  const { page } = await comeBack(t, sale, await sale.enter(phone(), ONE));
  await shows(page, 'unpaid');
});

test('a waiting page asks only for cached documents, until a returned unit reaches it', async (t) => {
  const sale = await upcoming({ stock: 1 });
  const line = await drawAmong(4, sale);
  const { page, ownRequests } = await comeBack(t, sale, line[2]);
  await shows(page, 'waiting');
  assert.equal(await fact(page, 'place'), '3');
  await until('one ahead', async () => (await fact(page, 'ahead')) === '1');
  await cancelOrderOf(sale, line[0]);
  await until('nobody ahead', async () => (await fact(page, 'ahead')) === '0');
  assert.deepEqual(ownRequests, []);

  await cancelOrderOf(sale, line[1]);
  await shows(page, 'unpaid');
});

test('after the end a winner still finds their order, and a loser is told without asking the origin', async (t) => {
  const sale = await upcoming({ stock: 1 });
  const [winner, loser] = await drawAmong(2, sale);
  await until('the order', async () => (await sale.units()).unpaid === 1);
  await stack.run('sale', 'end', sale.id, '--yes');

  const { page, ownRequests } = await comeBack(t, sale, loser);
  await showsOnReturn(page, 'ended');
  assert.match(await page.innerText('#notice'), /no order/);
  assert.deepEqual([await fact(page, 'place'), ownRequests], ['2', []]);

  await keep(page, sale, { entry: winner });
  await page.goto(sale.page);
  await shows(page, 'unpaid');
});

test('a latecomer stands behind the draw, gets an expired unit, and the first cannot order again', async (t) => {
  const sale = await upcoming({ stock: 1 });
  const entry = await sale.enter(phone(), ONE);
  await sale.edit({ top: 'pay_within = "12s"\npay_grace = "0s"' });
  await sale.open();
  const { page: first } = await comeBack(t, sale, entry);
  await until('the order', async () => (await sale.units()).unpaid === 1);
  await stack.run('sale', 'pause', sale.id);
  await sale.edit({ top: 'pay_within = "10m"' });

  const second = await visit(t, browser, sale);
  await showsOnReturn(second, 'paused');
  await logIn(second, 1);
  await second.waitForSelector('#facts .wish');
  await showsOnReturn(first, 'orderPaused');
  await stack.run('sale', 'resume', sale.id);
  await showsOnReturn(second, 'behind');
  await shows(first, 'expired');
  await shows(second, 'unpaid');
});

test('no item is chosen for anybody, and a second device shows the wish already made', async (t) => {
  const sale = await upcoming({ bottom: SECOND_ITEM });
  const page = await visit(t, browser, sale);
  await logIn(page);
  await shows(page, 'choosing');
  assert.equal(await page.locator('input:checked').count(), 0);
  assert.ok(await page.isDisabled('#primary'));
  await page.getByLabel('Large').check();
  await press(page, 'Enter the draw');
  await shows(page, 'entered');

  const other = await visit(t, browser, sale);
  await logIn(other);
  await shows(other, 'entered');
  assert.equal(await fact(other, 'wish'), 'Large × 1');
});

test('in a sale of one item, a second device keeps the quantity unless the buyer confirms another', async (t) => {
  const sale = await upcoming({ most: 3 });
  await sale.enter(phone(), { item: 'a', quantity: 2 });
  const [untouched, picked] = [await visit(t, browser, sale), await visit(t, browser, sale)];
  await logIn(untouched);
  await shows(untouched, 'entered');
  assert.equal(await fact(untouched, 'wish'), 'A × 2');
  await picked.selectOption('#quantity', '3');
  await logIn(picked);
  await shows(picked, 'changing');
  assert.equal((await sale.enter(phone())).wish.quantity, 2);
});

test('a wish can be changed, withdrawn and made again', async (t) => {
  const sale = await upcoming({ bottom: SECOND_ITEM });
  const { page } = await comeBack(t, sale, await sale.enter(phone(), ONE));
  const onServer = () => sale.enter(phone());
  await press(page, 'Change');
  await page.getByLabel('Large').check();
  assert.deepEqual([await page.innerText('#notice'), (await onServer()).wish], ['', ONE]);
  await press(page, 'Confirm the change');
  await shows(page, 'entered');
  assert.deepEqual((await onServer()).wish, { item: 'b', quantity: 1 });

  assert.match(await pressAndConfirm(page, 'Withdraw'), /can enter again/);
  await shows(page, 'withdrawn');
  assert.equal((await onServer()).state, 'withdrawn');
  await press(page, 'Enter the draw');
  await shows(page, 'entered');
  assert.equal((await onServer()).in_draw, true);
});

test('after the sealing, another item needs confirming on any device, and the first device follows', async (t) => {
  const sale = await upcoming({ stock: 1, bottom: SECOND_ITEM.replace('stock = 5', 'stock = 1') });
  const holder = await sale.enter(phone(9), { item: 'b', quantity: 1 });
  const line = await drawAmong(2, sale);
  const buyer = (await sale.enter(phone(0))).entry_id === line[1].entry_id ? 0 : 1;
  const { page: first } = await comeBack(t, sale, line[1]);
  await shows(first, 'waiting');

  const page = await visit(t, browser, sale);
  await page.getByLabel('Large').check();
  await logIn(page, buyer);
  await shows(page, 'changing');
  assert.match(await page.innerText('#notice'), /gives up your place for good/);
  assert.equal((await sale.enter(phone(buyer))).in_draw, true);
  await press(page, 'Confirm the change');
  await shows(page, 'behind');

  // The cursor passes the place that was given up, and no order comes of it.
  await cancelOrderOf(sale, line[0]);
  await shows(first, 'behind');
  assert.equal(await fact(first, 'wish'), 'Large × 1');
  await cancelOrderOf(sale, holder);
  await shows(first, 'unpaid');
});

test('a change that did not get through before the start is not sent after it unconfirmed', async (t) => {
  const sale = await upcoming({ stock: 1, bottom: SECOND_ITEM });
  const line = await drawAmong(2, sale);
  const page = await newPage(t, browser);
  await keep(page, sale, { entry: line[1], wish: { item: 'b', quantity: 1, warned: false } });
  await page.goto(sale.page);
  await shows(page, 'changing');
  await press(page, 'Keep it');
  await shows(page, 'waiting');
  assert.equal(await fact(page, 'wish'), 'A × 1');
});

test('a browser that entered under the previous release sends the wish that it kept', async (t) => {
  const sale = await upcoming({ bottom: SECOND_ITEM });
  const { ticket } = await sale.enter(phone());
  const page = await newPage(t, browser);
  await keep(page, sale, { entry: { ticket, draw: 0.5, place: null }, wish: { item: 'b', quantity: 2 } });
  await page.goto(sale.page);
  await shows(page, 'entered');
  const { wish, in_draw } = await sale.enter(phone());
  assert.deepEqual([wish, in_draw], [{ item: 'b', quantity: 2 }, true]);
});

test('an edited price or name, a lowered limit and a removed item are each shown', async (t) => {
  const sale = await upcoming({ bottom: SECOND_ITEM });
  const page = await visit(t, browser, sale);
  await page.getByLabel('Large').check();
  await page.selectOption('#quantity', '2');
  await sale.edit({ most: 1 });
  await until('the new limit', async () => (await sale.status()).max_per_buyer === 1);
  await logIn(page);
  await shows(page, 'entered');
  assert.equal(await fact(page, 'wish'), 'Large × 1');
  assert.match(await page.innerText('#notice'), /lowered since you chose, to 1 unit/);

  await sale.edit({ bottom: SECOND_ITEM.replace('2000', '2500').replace('Large', 'Medium') });
  await until('the new price', async () => (await showsOnReturn(page, 'entered'), /2,500/.test(await page.innerText('#price'))));
  assert.match(await page.innerText('#notice'), /price has changed.*2,000\.00 to .*2,500\.00[^]*“Large” to “Medium”/);

  await sale.edit({ bottom: '' });
  await showsOnReturn(page, 'itemGone');
  await press(page, 'Enter the draw');
  await shows(page, 'entered');
  assert.equal(await fact(page, 'wish'), 'A × 1');
});
