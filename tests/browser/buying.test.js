// The page in a real browser, against a real stack.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { logIn, newPage, requests, shows, startBrowser, startStack, until } from './stack.js';

const ORDER_URL = /\/orders\//;

let stack, browser;
before(async () => ([stack, browser] = await Promise.all([startStack(), startBrowser()])));
after(() => Promise.all([stack.stop(), browser.close()]));

async function visit(t, sale, options) {
  const page = await newPage(t, browser, options);
  await page.goto(sale.page);
  return page;
}

async function checkOut(page, outcome) {
  await page.getByRole('button', { name: 'Pay now' }).click();
  await page.click(`button[value=${outcome}]`);
}

test('a buyer chooses, enters, is ordered for at the opening, and pays', async (t) => {
  const second = '[[items]]\nid = "b"\nname = "Large"\nprice = 2000\nstock = 5';
  const sale = await stack.sale({ opensIn: 10, bottom: second });
  const page = await visit(t, sale);
  await shows(page, 'upcoming');
  await page.getByLabel('Large').check();
  await page.selectOption('#quantity', '2');
  await logIn(page);
  await shows(page, 'entered');
  assert.equal(page.url(), sale.page);

  await shows(page, 'unpaid');
  assert.match(await page.innerText('#facts'), /Large × 2[^]*4,000\.00/);
  await checkOut(page, 'decline');
  await shows(page, 'unpaid');
  await checkOut(page, 'pay');
  await shows(page, 'paid');
  const order = JSON.parse(await stack.run('orders', 'show', sale.id, '+8613800138000', '--json'));
  assert.deepEqual([order.state, order.item, order.quantity], ['paid', 'b', 2]);
});

test('a keyboard alone is enough', async (t) => {
  const page = await visit(t, await stack.sale());
  await shows(page, 'open');
  for (const key of ['Tab', 'ArrowDown', 'Tab', 'Enter']) await page.keyboard.press(key);
  await page.press('#phone', 'Enter');
  await shows(page, 'unpaid');
  assert.match(await page.innerText('#facts'), /A × 2/);
});

test('a double click orders once, and a click disables the button', async (t) => {
  const sale = await stack.sale();
  const page = await newPage(t, browser);
  const orders = requests(page, ORDER_URL);
  // Sent straight here by the shop, a buyer has chosen nothing yet.
  const token = await (await fetch(`${stack.url}/shop/token?phone=%2B8613800138000`)).text();
  await page.goto(`${sale.page}#token=${token}`);
  await shows(page, 'choosing');
  assert.equal(orders.length, 0);
  await page.dblclick('#primary');
  await shows(page, 'unpaid');
  assert.deepEqual([orders.length, (await sale.units()).unpaid], [1, 1]);
  assert.ok(await page.$eval('#primary', (button) => (button.click(), button.disabled)));
});

test('a reload at each step and a second tab lose nothing and order nothing more', async (t) => {
  const sale = await stack.sale({ opensIn: 600 });
  const page = await visit(t, sale);
  const reloadAt = async (view) => {
    await shows(page, view);
    await page.reload();
    await shows(page, view);
  };
  await reloadAt('upcoming');
  await page.route('**/entry', (route) => route.abort());
  await logIn(page);
  await reloadAt('entering');
  await page.unroute('**/entry');
  await reloadAt('entered');

  const open = await stack.sale();
  await page.goto(open.page);
  await page.route('**/turn', (route) => route.abort());
  await logIn(page);
  await reloadAt('turn');
  await page.unroute('**/turn');
  const tab = await page.context().newPage();
  await tab.goto(open.page);
  await reloadAt('unpaid');
  await shows(tab, 'unpaid');
  await checkOut(page, 'pay');
  await reloadAt('paid');
  assert.deepEqual(await open.units(), { id: 'a', stock: 5, left: 4, pending: 0, unpaid: 0, paid: 1 });
});

test('a lost answer is found again with no second order', async (t) => {
  const sale = await stack.sale();
  const page = await visit(t, sale);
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
  const page = await visit(t, await stack.sale());
  const refusals = [{ status: 429, headers: { 'retry-after': '600' } }, { status: 502, body: '<html>' }];
  const orders = requests(page, ORDER_URL);
  await page.route(ORDER_URL, (route) => (refusals.length ? route.fulfill(refusals.shift()) : route.continue()));
  await page.clock.install();
  const refused = page.waitForResponse(ORDER_URL);
  await logIn(page);
  await (await refused).finished();
  await page.evaluate(() => fetch('/api/time'));
  const calls = requests(page, /\/api\/sales/);
  await page.clock.fastForward(500_000);
  await page.evaluate(() => (dispatchEvent(new Event('online')), fetch('/api/time')));
  assert.equal(calls.length, 0);
  await page.clock.fastForward(110_000);
  await shows(page, 'unpaid');
  assert.equal(orders.length, 3);
});

test('the countdown is right on a clock five minutes off, in another zone, and after it jumps', async (t) => {
  const sale = await stack.sale({ opensIn: 1800 });
  const opens = Date.parse((await (await fetch(sale.api)).json()).starts_at);
  const page = await newPage(t, browser, { timezoneId: 'America/Los_Angeles' });
  await page.addInitScript(() => {
    const real = Date.now;
    window.skew = 300_000;
    Date.now = () => real() + window.skew;
  });
  await page.goto(sale.page);
  const isRight = async () => {
    const [minutes, seconds] = (await page.innerText('.opensIn dd')).split(':').map(Number);
    return Math.abs(minutes * 60 + seconds - (opens - Date.now()) / 1000) < 20;
  };
  assert.ok(await isRight());
  const resynced = page.waitForResponse('**/api/time');
  await page.evaluate(() => {
    window.skew = -300_000;
    document.dispatchEvent(new Event('visibilitychange'));
  });
  await resynced;
  await page.evaluate(() => new Promise((drawn) => setTimeout(drawn, 400)));
  await until('the right countdown', isRight);
});

test('an expired unit goes to the next buyer, and the first cannot order again', async (t) => {
  const sale = await stack.sale({ stock: 1, top: 'pay_within = "10s"\npay_grace = "0s"' });
  const [first, second] = [await visit(t, sale), await visit(t, sale)];
  await logIn(first);
  await shows(first, 'unpaid');
  await logIn(second, '+86 139 0013 9000');
  await shows(second, 'allHeld');
  await shows(second, 'unpaid');
  await shows(first, 'expired');
  await checkOut(second, 'pay');
  await shows(second, 'paid');
});

test('a buyer who wants more than is left is asked, and can cancel', async (t) => {
  const sale = await stack.sale({ stock: 1 });
  const page = await visit(t, sale);
  await page.selectOption('#quantity', '2');
  await logIn(page);
  await page.getByRole('button', { name: 'Order 1' }).click();
  page.once('dialog', (dialog) => dialog.accept());
  await page.getByRole('button', { name: 'Cancel order' }).click();
  await shows(page, 'cancelled');
  assert.equal((await sale.units()).left, 1);
});

test("a link with somebody else's token, or a bad one, takes nobody's place", async (t) => {
  const sale = await stack.sale();
  const page = await visit(t, sale);
  await logIn(page);
  await shows(page, 'unpaid');
  const entries = requests(page, /entry$/);
  for (const token of ['bad', await (await fetch(`${stack.url}/shop/token?phone=%2B8613900139000`)).text()]) {
    await page.goto('about:blank');
    await page.goto(`${sale.page}#token=${token}`);
    await shows(page, 'unpaid');
  }
  assert.equal(entries.length, 0);
});

test('it orders though storage is full, or the limit has been lowered since the choice', async (t) => {
  const sale = await stack.sale();
  const lowered = await visit(t, sale);
  await lowered.selectOption('#quantity', '2');
  const status = { ...(await (await fetch(sale.api)).json()), max_per_buyer: 1 };
  await lowered.route(sale.api, (route) => route.fulfill({ json: status }));
  await logIn(lowered);
  await shows(lowered, 'unpaid');

  const full = await newPage(t, browser);
  await full.addInitScript(() => (Storage.prototype.setItem = () => { throw new Error('full'); }));
  await full.goto(sale.page);
  await logIn(full, '+86 139 0013 9000');
  await full.getByRole('button', { name: 'Order this' }).click();
  await shows(full, 'unpaid');
  assert.equal((await sale.units()).unpaid, 2);
});

test('an unverified phone is told so', async (t) => {
  const page = await visit(t, await stack.sale());
  await page.getByRole('button', { name: 'Log in' }).click();
  await page.getByLabel('not verified').check();
  await page.getByRole('button', { name: 'Log in' }).click();
  await shows(page, 'unverified');
});

test('once it has seen the end it asks for the status no more, and still shows an order', async (t) => {
  const sale = await stack.sale();
  const buyer = await visit(t, sale);
  await logIn(buyer);
  await shows(buyer, 'unpaid');
  await stack.run('sale', 'end', sale.id, '--yes');

  const otherDevice = await visit(t, sale);
  await shows(otherDevice, 'ended');
  assert.equal((await otherDevice.context().cookies(sale.page)).length, 1);
  const polls = requests(otherDevice, new RegExp(`/api/sales/${sale.id}$`));
  await otherDevice.reload();
  await shows(otherDevice, 'ended');
  await logIn(otherDevice);
  await shows(otherDevice, 'unpaid');
  assert.equal(polls.length, 0);
});

test('far back in a crowd it polls rarely and never calls the origin', async (t) => {
  const sale = await stack.sale();
  const page = await newPage(t, browser);
  const status = await (await fetch(sale.api)).json();
  await page.route(sale.api, (route) => route.fulfill({ json: status }));
  await page.route('**/entry', (route) => route.fulfill({ json: { ticket: 't', draw: null, place: 150_000 } }));
  await page.clock.install();
  await page.goto(sale.page);
  await logIn(page);
  await shows(page, 'waiting');
  assert.match(await page.innerText('#notice'), /chance is slim/);
  const calls = requests(page, /\/api\/sales/);
  for (let second = 0; second < 700; second += 20) {
    await page.clock.fastForward(20_000);
    await page.evaluate(() => fetch('/api/time'));
  }
  assert.deepEqual(calls.map((call) => call.url()), [sale.api, sale.api]);
});

test('hostile text is shown as text', async (t) => {
  const hostile = '"><script>window.ran=1</script><img src=x onerror="window.ran=1">';
  const quoted = JSON.stringify(hostile);
  const sale = await stack.sale({
    title: hostile,
    name: hostile,
    top: `description = ${JSON.stringify(`${hostile}\n\n[click](javascript:window.ran=1)`)}`,
    bottom: `[[reviews]]\nauthor = ${quoted}\ntext = ${quoted}`,
  });
  // With the policy off, so that it is the escaping that is tested.
  const page = await visit(t, sale, { bypassCSP: true });
  await logIn(page);
  await shows(page, 'unpaid');
  for (const place of ['h1', '#details + p', 'blockquote', 'figcaption', '.order dd']) {
    assert.ok((await page.innerText(place)).includes(hostile), place);
  }
  assert.equal(await page.locator('main :is(script, img, a)').count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);
});

test('the page and its assets are at most 30 KB compressed', async (t) => {
  const page = await newPage(t, browser);
  const loaded = requests(page, /\/(s|assets)\//);
  await page.goto((await stack.sale()).page);
  await shows(page, 'open');
  const sizes = await Promise.all(loaded.map(async (request) => gzipSync(await (await fetch(request.url())).text()).length));
  const total = sizes.reduce((sum, size) => sum + size);
  t.diagnostic(`${total} bytes in ${sizes.length} files`);
  assert.ok(sizes.length >= 7 && total <= 30_000);
});
