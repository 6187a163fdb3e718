// Whose entry the page shows, in a real browser against a real stack.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { checkOut, fact, logIn, newPage, press, pressAndConfirm, requests, shows, showsOnReturn, startBrowser, visit } from './browser.js';
import { phone, startStack } from './stack.js';

let stack, browser;
before(async () => ([stack, browser] = await Promise.all([startStack(), startBrowser()])));
after(() => Promise.all([stack.stop(), browser.close()]));

const race = () => stack.sale({ admission: 'first_come' });

async function follow(page, link) {
  await page.goto('about:blank');
  await page.goto(link);
}

test('a second person on the same browser gets their own entry, in every tab', async (t) => {
  const sale = await race();
  const page = await visit(t, browser, sale);
  await logIn(page);
  await shows(page, 'unpaid');
  assert.match(await page.innerText('#account'), /Logged in as ••••\s8000/);
  const [first, tab] = [await fact(page, 'orderId'), await page.context().newPage()];
  await tab.goto(sale.page);
  await shows(tab, 'unpaid');

  await press(page, 'Log out');
  await Promise.all([shows(page, 'raceOpen'), shows(tab, 'raceOpen')]);
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /ticket/);
  const logins = requests(page, /shop\/login\?/);
  await logIn(page, 1);
  await Promise.all([shows(page, 'unpaid'), shows(tab, 'unpaid')]);
  assert.match(logins[0].url(), /prompt=login/);
  assert.match(await tab.innerText('#account'), /8001/);
  assert.notEqual(await fact(tab, 'orderId'), first);
});

test('a logout holds in every sale, until somebody has logged in', async (t) => {
  const [sale, another] = [await race(), await race()];
  const page = await visit(t, browser, sale);
  await logIn(page);
  await press(page, 'Log out');
  const logins = requests(page, /shop\/login\?/);
  await page.goto(another.page);
  await page.click('#primary');
  await page.waitForURL(/shop\/login/);
  await page.goto(`${new URL(page.url()).searchParams.get('return_to')}#error=access_denied`);
  await logIn(page, 1);
  assert.deepEqual(logins.map((request) => /prompt=login/.test(request.url())), [true, true]);
});

test("a mail's link finds an order that a wish made on another device has won", async (t) => {
  const sale = await stack.sale({ opensIn: 600 });
  const [page, other] = [await visit(t, browser, sale), await visit(t, browser, sale)];
  for (const device of [page, other]) await logIn(device).then(() => shows(device, 'entered'));
  await pressAndConfirm(page, 'Withdraw');
  await shows(page, 'withdrawn');
  await page.goto('about:blank');
  const { ticket } = await sale.enter(phone(), { item: 'a', quantity: 1 });
  await sale.open();
  await showsOnReturn(other, 'unpaid');
  await page.goto(`${sale.page}#ticket=${ticket}`);
  await shows(page, 'unpaid');
});

test('an answer that comes after logging out does not log the buyer in again', async (t) => {
  const page = await visit(t, browser, await stack.sale({ opensIn: 600 }));
  const held = new Promise((resolve) => page.route('**/entry', resolve));
  await logIn(page);
  const route = await held;
  await press(page, 'Log out');
  await Promise.all([page.waitForEvent('requestfinished', (request) => request === route.request()), route.continue()]);
  await page.evaluate(() => fetch('/api/time'));
  await page.reload();
  await shows(page, 'drawOpen');
});

test("a link with somebody's token enters nobody until the buyer says that it is theirs", async (t) => {
  const sale = await race();
  const [page, link] = [await newPage(t, browser), `${sale.page}?login=guess#token=${await stack.token(phone(1))}`];
  const entries = requests(page, /entry$/);
  await page.goto(link);
  await shows(page, 'offered');
  assert.match(await page.innerText('#headline'), /Go on as ••••\s8001\?/);
  assert.equal(page.url(), sale.page);
  await press(page, 'not me');
  await shows(page, 'raceOpen');
  assert.equal(entries.length, 0);

  await logIn(page);
  await shows(page, 'unpaid');
  await follow(page, `${sale.page}#token=bad`);
  await shows(page, 'unpaid');
  await follow(page, link);
  await press(page, 'not me');
  await shows(page, 'unpaid');
  assert.equal(entries.length, 1);
});

test('a login that ends in another browser asks the same, and finds a paid order after the end', async (t) => {
  const sale = await race();
  const first = await visit(t, browser, sale);
  await logIn(first);
  await checkOut(first, 'pay');
  await shows(first, 'paid');
  await stack.run('sale', 'end', sale.id, '--yes');

  const { ticket } = await sale.enter(phone());
  for (const answer of [`token=${await stack.token(phone())}`, `ticket=${ticket}`]) {
    const other = await newPage(t, browser);
    await other.goto(`${sale.page}#${answer}`);
    await press(other, 'that is me');
    await shows(other, 'paid');
  }
});
