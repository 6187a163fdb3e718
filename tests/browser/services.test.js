// A sale with no code at the shop, in a real browser against a real stack.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { newPage, press, shows, startBrowser, visit } from './browser.js';
import { startProvider, startStripe, WEBHOOK_SECRET } from './services.js';
import { binary, freePort, startStack, until } from './stack.js';

let browser;
before(async () => (browser = await startBrowser()));
after(() => browser.close());

async function start(t, clientSecret) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const [provider, stripe] = await Promise.all([startProvider(url, clientSecret), startStripe(url)]);
  const stack = await startStack({
    FLASHSALE_OIDC_ISSUER: provider.url,
    FLASHSALE_OIDC_CLIENT_ID: 'sale',
    FLASHSALE_OIDC_CLIENT_SECRET: clientSecret ?? '',
    FLASHSALE_OIDC_SCOPES: 'club',
    FLASHSALE_STRIPE_API_URL: stripe.url,
    FLASHSALE_STRIPE_SECRET_KEY: 'rk_test_dummy',
    FLASHSALE_STRIPE_WEBHOOK_SECRET: `whsec_theNextOneIsNotInUseYet0123,${WEBHOOK_SECRET}`,
    FLASHSALE_MAIL_FROM: 'sale@shop.example',
  }, [binary, 'dev', '--port', port, '--no-demo']);
  t.after(async () => (await stack.stop(), provider.stop(), stripe.stop()));
  return { stack, provider, stripe };
}

async function logInAtProvider(page, name) {
  await page.click('#primary');
  await page.fill('[name=login]', name);
  await page.fill('[name=password]', 'any');
  await press(page, 'Sign-in');
  await press(page, 'Continue');
}

const subjects = async (stack) => [...(await (await fetch(`${stack.url}/shop/mail`)).text()).matchAll(/<h2>(.*?)</g)].map(([, text]) => text);

test('a buyer logs in, wins while away, follows the mail on another device, and pays', async (t) => {
  const { stack, stripe } = await start(t, 'a secret of the client');
  const sale = await stack.sale({ opensIn: 600, bottom: '[eligibility]\nclaims = { member = true }' });
  const first = await visit(t, browser, sale, { locale: 'de-DE' });
  await logInAtProvider(first, 'jo');
  await shows(first, 'entered');
  await first.close();

  await sale.open();
  await until('the mail', async () => (await subjects(stack)).length === 1);
  const page = await newPage(t, browser, { locale: 'de-DE' });
  await page.goto(`${stack.url}/shop/mail`);
  assert.match(await page.innerText('article'), /jo@example\.com[^]*Jetzt bezahlen/);
  await page.click('article a');
  await page.click('[value=goOn]');
  await page.click('[value=pay]');
  await page.getByText('Back').click();
  await shows(page, 'unpaid');
  await page.click('[value=pay]');
  await press(page, 'Pay');
  await shows(page, 'paid');

  assert.deepEqual(stripe.sessions.map(({ form, amount_total }) => [form.locale, amount_total]), [['de', 149_900]]);
  assert.match(await stack.run('orders', 'export', sale.id), /Beispielstraße 1,,Köln/);
  await until('the receipt', async () => (await subjects(stack)).length === 2);
  await stack.run('orders', 'cancel', sale.id, 'jo', '--yes');
  await until('the refund', async () => (await subjects(stack)).length === 3);
  assert.equal(stripe.refunds.length, 1);
  assert.doesNotMatch(stack.log(), /jo@|138|Köln|rk_test|secret/);
});

test('a provider that refuses, hangs or changes its key is waited out, with no client secret', async (t) => {
  const { stack, provider } = await start(t);
  const sale = await stack.sale({ opensIn: 600 });
  Object.assign(provider.mishaps, { '/.well-known/openid-configuration': [503], '/token': [429, 'hang', 400], '/me': [429] });
  const page = await visit(t, browser, sale);
  await logInAtProvider(page, 'jo');
  await page.getByText('very busy').waitFor();
  await shows(page, 'loginStopped');
  await page.click('#primary');
  await shows(page, 'entered');
  assert.deepEqual(Object.values(provider.mishaps).flat(), []);

  await press(page, 'Log out');
  await provider.rotateKey();
  await logInAtProvider(page, 'other');
  await shows(page, 'entered');
  assert.match(await page.innerText('#account'), /8005/);
});

test('a token with several audiences counts only if it was made for this client', async (t) => {
  const { stack, provider } = await start(t);
  const page = await visit(t, browser, await stack.sale({ opensIn: 600 }));
  Object.assign(provider.furtherClaims, { aud: ['sale', 'other'], azp: 'other' });
  await logInAtProvider(page, 'jo');
  await shows(page, 'loginStopped');
  await until('the cause in the log', () => stack.log().includes('azp is not this client'));
  provider.furtherClaims.azp = 'sale';
  await page.click('#primary');
  await shows(page, 'entered');
});

test("a login needs neither the verified flags in its ID token nor the shop's cookies to be ASCII", async (t) => {
  const { stack, provider } = await start(t);
  const page = await visit(t, browser, await stack.sale({ opensIn: 600 }));
  Object.assign(provider.furtherClaims, { phone_number: '+8613800138002', email: 'jo@example.com' });
  await page.evaluate("document.cookie = 'city=Köln; path=/'");
  await logInAtProvider(page, 'jo');
  await shows(page, 'entered');
});

test('an answer that is repeated, cancelled or meant for another browser logs nobody in', async (t) => {
  const { stack } = await start(t, 'a secret of the client');
  const sale = await stack.sale({ opensIn: 600 });
  const [page, other] = [await visit(t, browser, sale), await newPage(t, browser)];
  await page.click('#primary');
  await page.getByText('Cancel').click();
  await shows(page, 'loginStopped');

  const callback = page.waitForRequest('**/api/login/callback?*');
  await logInAtProvider(page, 'jo');
  await shows(page, 'entered');
  await other.goto((await callback).url());
  await shows(other, 'loginStopped');
  await page.goto((await callback).url());
  await shows(page, 'entered');

  const elsewhere = await fetch(`${stack.url}/api/login?return_to=https://elsewhere.example/steal`, { redirect: 'manual' });
  assert.equal(elsewhere.status, 400);
});

test("Stripe's refusals and hangs are waited out, and its events may repeat and come in any order", async (t) => {
  const { stack, stripe } = await start(t);
  const sale = await stack.sale({ admission: 'first_come' });
  const page = await visit(t, browser, sale);
  await logInAtProvider(page, 'jo');
  [stripe.mishaps['/v1/checkout/sessions'], stripe.held] = [[429, 'hang', 500], []];
  await press(page, 'Pay now');
  await page.getByText('very busy').waitFor();
  stripe.mishaps['/v1/checkout/sessions/cs_0'] = [429];
  await press(page, 'Pay');
  await shows(page, 'confirming');

  stripe.refund(stripe.sessions[0].payment_intent);
  for (const event of [...stripe.held.toReversed(), ...stripe.held]) assert.equal(await stripe.deliver(event), 200);
  await shows(page, 'refunded');
  assert.deepEqual([stripe.sessions.length, stripe.refunds.length, (await sale.units()).left], [1, 1, 5]);
});
