// Waiting in a crowd and checking a draw, in a real browser with staged answers.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { fact, newPage, press, requests, setHidden, shows, showsOnReturn, skip, startBrowser } from './browser.js';
import { startStack } from './stack.js';
import { BEACON, draw, entry, fromNow, order, ROUND_TIME, sha256, stage, status } from './staged.js';

let stack, browser, sale;
before(async () => {
  [stack, browser] = await Promise.all([startStack(), startBrowser()]);
  sale = await stack.sale({ opensIn: 3000 });
});
after(() => Promise.all([stack.stop(), browser.close()]));

async function open(t, scene, prepare = () => {}) {
  const page = await newPage(t, browser);
  const calls = requests(page, /\/api\/sales\//);
  await prepare(page);
  await (await stage(page, sale))(scene);
  return { page, paths: () => calls.splice(0).map((call) => call.url().slice(sale.api.length)) };
}

/** Gives the verdict and the findings. */
async function check(page) {
  await page.click('summary');
  await press(page, 'Check my entry');
  await page.waitForSelector('#results li');
  const texts = async (mark) => (await page.locator(`#results .${mark}`).allInnerTexts()).join('\n');
  return { verdict: await page.innerText('#verdict'), holds: await texts('holds'), fails: await texts('fails'), unchecked: await texts('unchecked') };
}

const sceneOf = ({ record, texts, line }, place = 50) => ({ status: status('open'), record, texts, kept: { entry: entry(line[place]) } });

test('far back in a crowd it estimates the place, reads the status once a minute, and never calls the origin', async (t) => {
  const scene = sceneOf(draw({ count: 5000 }), 4000);
  scene.status = status('all_held', { item: { stock: 100, left: 0, admitted: 100 } });
  const { page, paths } = await open(t, scene, (page) => page.clock.install());
  await shows(page, 'waiting');
  assert.match(await fact(page, 'place'), /^about (3,9|4,0)\d\d$/);
  assert.match(await page.innerText('#notice'), /chance is slim/);
  assert.deepEqual(paths(), ['', '/draw']);

  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 10_000));
  await Promise.all([page.waitForResponse(sale.api), setHidden(page, false)]);
  await skip(page, 0);
  paths();
  for (let minute = 0; minute < 3; minute++) {
    await skip(page, 40_000);
    assert.deepEqual(paths(), []);
    await Promise.all([page.waitForResponse(sale.api), skip(page, 21_000)]);
    await skip(page, 0);
    assert.deepEqual(paths(), ['']);
  }
});

/** Opens a page that brings the scene's documents, with a status that is `age` seconds old. */
async function openWithDocuments(t, scene, age, prepare = () => {}) {
  scene.status.line.as_of = fromNow(-age);
  const attribute = (value) => JSON.stringify(value).replaceAll('"', '&#34;');
  const documents = `data-status="${attribute(scene.status)}" data-record="${attribute(scene.record)}"`;
  let calls;
  const { page } = await open(t, scene, async (page) => {
    page.on('framenavigated', () => (calls = requests(page, /\/api\//)));
    await page.route(sale.page, async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, body: (await response.text()).replace('data-login=', `${documents} data-login=`) });
    });
    await prepare(page);
  });
  await shows(page, 'waiting');
  return { page, names: () => calls.map((call) => call.url().replace(sale.api, 'status').split('/').at(-1)) };
}

const farBack = () => ({ ...sceneOf(draw({ count: 5000 }), 4000), status: status('all_held', { item: { stock: 100, left: 0, admitted: 100 } }) });

test('a page that brings its documents shows the place with no request', async (t) => {
  const { page, names } = await openWithDocuments(t, farBack(), 1);
  assert.match(await fact(page, 'place'), /^about (3,9|4,0)\d\d$/);
  assert.deepEqual(names(), []);
});

test('with them, a wrong clock costs only the time, and an old page is brought up to date', async (t) => {
  const wrong = await openWithDocuments(t, farBack(), 1, (page) => page.clock.install({ time: Date.now() + 3_600_000 }));
  assert.deepEqual(wrong.names(), ['time']);
  const old = await openWithDocuments(t, farBack(), 120);
  assert.deepEqual(old.names(), ['time', 'status']);
});

test('in a sale that opened under the previous release, an entrant waits by arrival with no record', async (t) => {
  const latecomer = entry({}, { in_draw: false, arrived_at: '2027-01-01T00:00:00.5Z', place: 1300 });
  const reaching = (reached_arrival) => status('open', { line: { draw_state: null }, item: { reached_arrival } });
  // As text, the earlier of these two times would sort after the arrival.
  const scene = { status: reaching('2027-01-01T00:00:00Z'), order: order('unpaid'), kept: { entry: latecomer } };
  const { page, paths } = await open(t, scene);
  await shows(page, 'behind');
  assert.deepEqual([await fact(page, 'ahead'), await page.isVisible('summary')], ['about 40', false]);
  assert.deepEqual(new Set(paths()), new Set(['']));
  scene.status = reaching('2027-01-01T00:00:01Z');
  await shows(page, 'unpaid');
});

test('a buyer checks their entry from a part or two of the list, and is told what that leaves unchecked', async (t) => {
  const honest = draw();
  const { page, paths } = await open(t, sceneOf(honest));
  const { verdict, holds, fails, unchecked } = await check(page);
  assert.deepEqual([verdict, fails], ['Everything that was checked holds.', '']);
  assert.ok(holds.includes(honest.line[50].score));
  assert.match(unchecked, /was not looking[^]*signature[^]*round 1000[^]*other entries/);
  assert.equal(await page.innerText('#entry-id'), honest.line[50].id);
  assert.match(await page.innerText('#steps li:nth-child(3)'), /Round 1000[^]*23 Aug 2023, 15:59:24/);
  assert.ok(paths().filter((path) => /draw\/\d/.test(path)).length <= 3);
});

test('a draw without a beacon, or that went without its round, is called what it is', async (t) => {
  const { page: none } = await open(t, sceneOf(draw({ beacon: null })));
  assert.match((await check(none)).unchecked, /could not steer/);
  assert.match(await none.innerText('#steps'), /no public beacon/);

  const { page: skipped } = await open(t, sceneOf(draw({ beacon: { ...BEACON, signature: null } })));
  const { verdict, fails } = await check(skipped);
  assert.match(`${verdict} ${fails}`, /does not check out.*could have chosen/);
  assert.match(await skipped.innerText('#steps'), /went on without it/);
});

for (const isSame of [true, false]) {
  test(`a digest seen before the round is remembered, and found ${isSame ? 'the same' : 'changed, loudly'}`, async (t) => {
    const [honest, starts_at] = [draw(), fromNow(-10)];
    const sealed = { draw_state: 'sealed', digest: isSame ? honest.record.digest : sha256('another list') };
    const scene = { ...sceneOf(honest), status: status('upcoming', { starts_at, line: sealed }) };
    const beforeRound = (page) => page.route('**/api/time', (route) => route.fulfill({ json: { now_ms: ROUND_TIME - 600_000 } }));
    const { page } = await open(t, scene, beforeRound);
    await page.waitForSelector('#facts .wish');

    scene.status = status('open', { starts_at, line: { digest: honest.record.digest } });
    await page.unroute('**/api/time');
    await page.reload();
    await showsOnReturn(page, 'waiting');
    assert.equal(/Do not trust this draw/.test(await page.innerText('#alarm')), !isSame);
    const { holds, fails } = await check(page);
    assert.deepEqual([/saw the same seal/.test(holds), /not the one that this browser saw/.test(fails)], [isSame, !isSame]);
  });
}
