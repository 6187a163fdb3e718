// What makes the page the shop's own and the reader's own, and the ways to reach it.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { newPage, shows, showsOnReturn, startBrowser, visit } from './browser.js';
import { startStack, until } from './stack.js';

let stack, browser;
before(async () => ([stack, browser] = await Promise.all([startStack(), startBrowser()])));
after(() => Promise.all([stack.stop(), browser.close()]));

const upcoming = (options) => stack.sale({ opensIn: 1800, ...options });

const TRANSLATED = `[[items]]\nid = "b"\nname = "Large"\nprice = 2000\nstock = 5
  [translations.de]\ntitle = "Ein Verkauf"\ndescription = "Sehr **knapp**"\nitems = { b = "Groß" }
  [translations.it]\ntitle = "Una vendita"`;

test("the sale's text follows the browser's language and the switch, which is remembered", async (t) => {
  const sale = await upcoming({ top: 'description = "Very scarce"', bottom: TRANSLATED });
  const page = await visit(t, browser, sale, { locale: 'de-CH' });
  const texts = () => Promise.all([page.title(), page.innerText('#description'), page.innerText('#items label:last-child .name')]);
  await shows(page, 'drawOpen');
  assert.deepEqual(await texts(), ['Ein Verkauf', 'Sehr knapp', 'Groß']);
  assert.match(await page.innerText('#price'), /1[’']499\.00/);

  await page.selectOption('#language', { label: 'English' });
  await page.getByText('The draw is open').waitFor();
  assert.deepEqual(await texts(), ['A sale', 'Very scarce', 'Large']);
  await page.reload();
  await page.getByText('The draw is open').waitFor();

  const italian = await visit(t, browser, sale, { locale: 'it-IT' });
  await italian.getByText('The draw is open').waitFor();
  assert.equal(await italian.title(), 'Una vendita');
});

test('a notice reaches a page that is open, and so does another currency', async (t) => {
  const sale = await upcoming();
  const page = await visit(t, browser, sale);
  await shows(page, 'drawOpen');
  await sale.edit({ currency: 'JPY', bottom: '[page]\nnotice = "<b>Slow</b> tonight"' });
  await until('the notice', async () => (await showsOnReturn(page, 'drawOpen'), page.isVisible('#announcement')));
  assert.deepEqual([await page.innerText('#announcement'), await page.innerText('#price')], ['<b>Slow</b> tonight', 'JP¥1,499']);
});

test("the shop's links stand by the button, and a shared link has a title and a picture", async (t) => {
  const bottom = 'image = "https://shop.example/a.jpg"\n[page]\ncolor = "navy"\nterms_url = "https://shop.example/terms"';
  const page = await visit(t, browser, await upcoming({ top: 'description = "# Rare\\n\\nOnly *five*."', bottom }));
  await shows(page, 'drawOpen');
  assert.equal(await page.getByRole('link', { name: 'Terms' }).getAttribute('href'), 'https://shop.example/terms');
  assert.equal(await page.$eval('#primary', (button) => getComputedStyle(button).backgroundColor), 'rgb(0, 0, 128)');
  const shared = ['title', 'description', 'image'].map((name) => page.getAttribute(`[property="og:${name}"]`, 'content'));
  assert.deepEqual(await Promise.all(shared), ['A sale', 'Only five.', 'https://shop.example/a.jpg']);
});

test("the calendar's file has the draw's time and the link, whatever the title", async (t) => {
  const title = `One, two; ${'茅台'.repeat(30)}`;
  const sale = await upcoming({ title });
  const page = await visit(t, browser, sale);
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Add to calendar').click()]);
  const text = readFileSync(await download.path(), 'utf8');
  assert.ok(text.split('\r\n').every((line) => Buffer.byteLength(line) <= 75));
  const lines = text.replaceAll('\r\n ', '').split('\r\n');
  const start = (await sale.status()).starts_at.replace(/[-:]|\.\d+/g, '');
  for (const line of [`DTSTART:${start}`, `URL:${sale.page}`, `SUMMARY:Draw: ${title.replace(/[,;]/g, '\\$&')}`]) assert.ok(lines.includes(line), line);
});

test('a link finds its sale however it was pasted, and an unknown one leads to the list', async (t) => {
  const sale = await upcoming({ title: 'Listed', bottom: '[translations.de]\ntitle = "Gelistet"' });
  await upcoming({ title: 'A trial', bottom: '[page]\nlisted = false' });
  await stack.run('sale', 'end', (await upcoming({ title: 'Over' })).id, '--yes');
  const page = await newPage(t, browser, { locale: 'de-DE' });
  for (const path of [`${sale.id}/`, sale.id.toUpperCase(), sale.id.replace('-', '%2D'), `${sale.id}.`, `${sale.id}。`]) {
    await page.goto(`${stack.url}/s/${path}`);
    await shows(page, 'drawOpen');
    assert.equal(page.url(), sale.page);
  }

  assert.equal((await page.goto(`${stack.url}/s/unknown`)).status(), 404);
  await page.click('main a');
  await page.getByText('Gelistet').waitFor();
  assert.doesNotMatch(await page.innerText('main'), /A trial|Over|\dT\d/);
  await page.getByText('Gelistet').click();
  await shows(page, 'drawOpen');
});
