// What holds for the page in any sale, in a real browser against a real stack.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { fact, logIn, newPage, press, requests, setHidden, shows, showsOnReturn, skip, startBrowser, visit } from './browser.js';
import { startStack, until } from './stack.js';

let stack, browser;
before(async () => ([stack, browser] = await Promise.all([startStack(), startBrowser()])));
after(() => Promise.all([stack.stop(), browser.close()]));

const upcoming = (options) => stack.sale({ opensIn: 1800, ...options });
const race = (options) => stack.sale({ admission: 'first_come', ...options });

test('a keyboard alone is enough', async (t) => {
  const page = await visit(t, browser, await upcoming());
  await shows(page, 'drawOpen');
  for (const key of ['Tab', 'Tab', 'ArrowDown', 'Tab', 'Enter']) await page.keyboard.press(key);
  await page.press('#phone', 'Enter');
  await shows(page, 'entered');
  assert.equal(await fact(page, 'wish'), 'A × 2');
  for (const key of ['Tab', 'Tab', 'Enter', 'Tab', 'ArrowUp', 'Tab', 'Enter']) await page.keyboard.press(key);
  await shows(page, 'entered');
  assert.equal(await fact(page, 'wish'), 'A × 1');
});

test('the countdown is right on a clock five minutes off, in another zone, and after it jumps', async (t) => {
  const sale = await upcoming();
  const opens = Date.parse((await sale.status()).starts_at);
  const page = await newPage(t, browser, { timezoneId: 'America/Los_Angeles' });
  await page.addInitScript(() => {
    const real = Date.now;
    window.skew = 300_000;
    Date.now = () => real() + window.skew;
  });
  await page.goto(sale.page);
  const isRight = async () => {
    const [minutes, seconds] = (await fact(page, 'drawIn')).split(':').map(Number);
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

test('a draw asks for the time only on a device whose clock is wrong', async (t) => {
  const [sale, page] = [await upcoming(), await newPage(t, browser)];
  const asked = requests(page, /api\/time/);
  await page.goto(sale.page);
  await shows(page, 'drawOpen');
  assert.equal(asked.length, 0);
});

test('an entry that has not got through says so, and is retried even from a hidden page', async (t) => {
  const sale = await upcoming();
  const page = await visit(t, browser, sale);
  await page.route('**/entry', (route) => route.fulfill({ status: 503, json: { code: 'busy' } }));
  await logIn(page);
  await page.getByText('has not got through').waitFor();
  assert.equal(await page.innerText('#headline'), 'Not entered yet');
  await setHidden(page, true);
  await page.unroute('**/entry');
  await shows(page, 'entered');
});

test('a hidden page asks nothing, and looks at once on return', async (t) => {
  const sale = await upcoming();
  const page = await newPage(t, browser);
  await page.clock.install();
  await page.goto(sale.page);
  await logIn(page);
  await shows(page, 'entered');
  await setHidden(page, true);
  const calls = requests(page, /\/api\/sales/);
  await skip(page, 600_000);
  assert.deepEqual(calls, []);
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 60_000));
  await Promise.all([page.waitForResponse(sale.api), setHidden(page, false)]);
});

test('a login that fails or is refused says so, and the next try keeps the choice', async (t) => {
  const sale = await upcoming();
  const page = await newPage(t, browser);
  for (const [answer, view] of [['token=bad', 'loginFailed'], ['token=%E4%B8%8D', 'loginFailed'], ['error=access_denied', 'loginStopped']]) {
    await page.goto('about:blank');
    await page.goto(`${sale.page}#${answer}`);
    await shows(page, view);
  }
  for (const [claims, cause] of [[{ exp: 1 }, /had expired/], [{ aud: 'another' }, /not accepted[^]*aud is not/]]) {
    await press(page, 'Log in');
    await page.fill('#claims', JSON.stringify(claims));
    await press(page, 'Log in');
    await page.getByText('You are not entered').waitFor();
    assert.match(await page.innerText('#panel'), cause);
  }
  await page.reload();
  await page.selectOption('#quantity', '2');
  await press(page, 'Log in');
  await page.getByLabel('not verified').check();
  await press(page, 'Log in');
  await shows(page, 'unverified');
  await logIn(page);
  assert.equal(await fact(page, 'wish'), 'A × 2');
});

test('a login that never loads leaves the button usable', async (t) => {
  const page = await visit(t, browser, await upcoming());
  // The browser stays on the page after a 204, as it does when the buyer stops a load.
  await page.route('**/shop/login*', (route) => route.fulfill({ status: 204 }), { times: 1 });
  await press(page, 'Log in');
  await logIn(page);
  await shows(page, 'entered');
});

test('it enters though storage is full', async (t) => {
  const page = await newPage(t, browser);
  await page.addInitScript(() => (Storage.prototype.setItem = () => { throw new Error('full'); }));
  await page.goto((await upcoming()).page);
  await logIn(page);
  await press(page, 'that is me');
  await press(page, 'Enter the draw');
  await shows(page, 'entered');
});

test('after the end, logging in finds an order or says that there is none', async (t) => {
  const sale = await race();
  const buyer = await visit(t, browser, sale);
  await logIn(buyer);
  await shows(buyer, 'unpaid');
  await stack.run('sale', 'end', sale.id, '--yes');

  const page = await visit(t, browser, sale);
  await showsOnReturn(page, 'ended');
  await logIn(page, 1);
  await page.getByText('You have no order').waitFor();
  await logIn(page);
  await shows(page, 'unpaid');
});

test('hostile text is shown as text', async (t) => {
  const hostile = '"><script>window.ran=1</script><img src=x onerror="window.ran=1">';
  const quoted = JSON.stringify(hostile);
  const sale = await race({
    title: hostile,
    name: hostile,
    top: `description = ${JSON.stringify(`${hostile}\n\n[click](javascript:window.ran=1)`)}`,
    bottom: `[[reviews]]\nauthor = ${quoted}\ntext = ${quoted}`,
  });
  // With the policy off, so that it is the escaping that is tested.
  const page = await visit(t, browser, sale, { bypassCSP: true });
  await logIn(page);
  await shows(page, 'unpaid');
  for (const place of ['h1', '#description', 'blockquote', 'figcaption', '.order dd']) {
    assert.ok((await page.innerText(place)).includes(hostile), place);
  }
  assert.equal(await page.locator('main :is(script, img, #description a)').count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);
});

test('a first visit is at most 30 KB compressed in any language, in two requests and one for a translated description', async (t) => {
  const sale = await upcoming({ bottom: '[translations.ja]\ndescription = "抽選販売"' });
  for (const locale of ['en-GB', 'zh-CN', 'zh-TW', 'ja-JP', 'ko-KR', 'de-AT', 'fr-FR', 'es-MX', 'pt-BR']) {
    const page = await newPage(t, browser, { locale });
    const loaded = requests(page, /^http:(?!.*\/api\/)/);
    await page.goto(sale.page);
    await shows(page, 'drawOpen');
    assert.equal(await page.getAttribute('html', 'lang'), locale);
    assert.equal((await page.innerText('#headline')) === 'The draw is open', locale === 'en-GB');
    const texts = await Promise.all(loaded.map(async (request) => (await fetch(request.url())).text()));
    const total = texts.reduce((sum, text) => sum + gzipSync(text).length, 0);
    t.diagnostic(`${locale}: ${total} bytes`);
    assert.deepEqual([texts.length, total <= 30_000, texts.join().includes('抽選販売')], [locale === 'ja-JP' ? 3 : 2, true, locale === 'ja-JP']);
    await page.close();
  }
});

test('the network coming back cuts a back-off short', async (t) => {
  const page = await visit(t, browser, await upcoming());
  await page.route('**/entry', (route) => route.abort());
  await page.clock.install();
  await logIn(page);
  await page.getByText('has not got through').waitFor();
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 100));
  await page.unroute('**/entry');
  await page.evaluate(() => dispatchEvent(new Event('online')));
  await shows(page, 'entered');
});
