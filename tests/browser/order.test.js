// The page of a buyer who has an order, whatever happens to it elsewhere.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { checkOut, fact, logIn, newPage, press, requests, shows, skip, startBrowser, visit } from './browser.js';
import { phone, send, startStack, until } from './stack.js';

let stack, browser;
before(async () => ([stack, browser] = await Promise.all([startStack(), startBrowser()])));
after(() => Promise.all([stack.stop(), browser.close()]));

async function unpaidOrder(t, options) {
  const sale = await stack.sale({ admission: 'first_come', ...options });
  const page = await newPage(t, browser);
  await page.clock.install();
  await page.goto(sale.page);
  await logIn(page);
  await shows(page, 'unpaid');
  const [order_id, { ticket }] = [await fact(page, 'orderId'), await sale.enter(phone())];
  const report = (type, data) => stack.callback(type, { order_id, payment_id: 'p', amount: 149_900, currency: 'CNY', ...data });
  return { sale, page, ticket, report };
}

/** Lets the page's own clock run only by what the test skips, once it has had time to slow down. */
async function stopClock(page) {
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 120_000));
  await skip(page, 0);
}

test('a payment elsewhere shows within five seconds, and a cancelled one and its refund within a minute', async (t) => {
  const { sale, page, report } = await unpaidOrder(t);
  await stopClock(page);
  await report('payment.succeeded');
  await skip(page, 4000);
  await shows(page, 'paid');

  await stopClock(page);
  await stack.run('orders', 'cancel', sale.id, phone(), '--yes');
  await skip(page, 59_000);
  await shows(page, 'refund');
  assert.match(await page.innerText('.refundDue'), /1,499\.00\s+The shop cancelled the order/);
  await report('refund.succeeded', { refund_id: 'r' });
  await skip(page, 59_000);
  await shows(page, 'refunded');
  assert.match(await page.innerText('.refundMade'), /Refunded on \d/);
});

test('Pay takes a fresh look, and does not leave for an order that was cancelled elsewhere', async (t) => {
  const { sale, page, ticket } = await unpaidOrder(t);
  await stopClock(page);
  const checkouts = requests(page, /shop\/checkout/);
  await send('DELETE', `${sale.api}/order`, ticket);
  await press(page, 'Pay now');
  await shows(page, 'cancelled');
  assert.deepEqual(checkouts, []);
});

test('a checkout that hangs, a declined card and a slow callback each say what they are', async (t) => {
  const { sale, page, report } = await unpaidOrder(t);
  await page.route('**/shop/checkout*', (route) => route.fulfill({ status: 204 }), { times: 1 });
  await press(page, 'Pay now');
  await checkOut(page, 'decline');
  await shows(page, 'declined');

  await press(page, 'Pay now');
  await page.waitForURL(/shop\/checkout/);
  await page.goto(sale.page);
  await shows(page, 'confirming');
  assert.ok(await page.isHidden('#primary'));
  await report('payment.succeeded');
  await shows(page, 'paid');
});

test('a pause keeps the order past its deadline, and the resume gives Pay and the full time', async (t) => {
  const { sale, page } = await unpaidOrder(t, { top: 'pay_within = "8s"\npay_grace = "10m"' });
  await stack.run('sale', 'pause', sale.id);
  await shows(page, 'orderPaused');
  await page.waitForSelector('#primary', { state: 'hidden' });
  assert.deepEqual([await page.getAttribute('#panel', 'data-view'), await page.locator('.payIn').count()], ['orderPaused', 0]);
  await stack.run('sale', 'resume', sale.id);
  await shows(page, 'unpaid');
  assert.ok(await page.isEnabled('#primary'));
});

test('an order that another device made while this one was cut off is shown', async (t) => {
  const sale = await stack.sale({ admission: 'first_come', stock: 1 });
  const [holder, page] = [await visit(t, browser, sale), await visit(t, browser, sale)];
  await logIn(holder, 1);
  await shows(holder, 'unpaid');
  await logIn(page);
  await shows(page, 'watching');
  await page.route('**/api/**', (route) => route.abort());
  await page.waitForEvent('requestfailed');

  await send('DELETE', `${sale.api}/order`, (await sale.enter(phone(1))).ticket);
  const other = await visit(t, browser, sale);
  await logIn(other);
  await shows(other, 'unpaid');
  await until('the status', async () => (await sale.status()).state === 'all_held');
  await page.unroute('**/api/**');
  await shows(page, 'unpaid');
});
