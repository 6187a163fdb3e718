// Every view, from staged answers, checked with axe. SCREENSHOTS names a folder to save each in.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import axe from 'axe-core';
import { inWorkspace, newPage, shows, startBrowser, startStack } from './stack.js';

const fromNow = (seconds) => new Date(Date.now() + seconds * 1000).toISOString();

function status(state, item = {}) {
  const upcoming = state === 'upcoming';
  const front = { admitted: upcoming ? 0 : 1260, per_second: item.left === 0 ? 0 : 55 };
  const common = { price: 149_900, stock: 1000, left: upcoming ? 1000 : 412, sold_out: false, ...front, ...item };
  return {
    state,
    starts_at: fromNow(upcoming ? 272 : -10),
    ends_at: fromNow(3600),
    max_per_buyer: 2,
    items: [{ ...common, id: 'a' }, { ...common, id: 'b', price: 59_900 }],
    line: { entered: 300_412, drawn: upcoming ? null : 300_000, most_per_second: 500 },
  };
}

function order(state, rest = {}) {
  const id = 'moutai-0801_9d9db3107256bac04bcf65a2';
  const order = { id, item: 'a', quantity: 2, amount: 299_800, state, pay_by: fromNow(842), refunds_due: [], ...rest };
  return { ...inLine(7), sent: true, order };
}

const inLine = (place) => ({ entry: { ticket: 't', draw: null, place }, wish: { item: 'a', quantity: 2 } });

/** What the browser has kept, and what the server answers. A request with no answer hangs. */
const scenes = {
  loading: () => ({}),
  upcoming: () => ({ status: status('upcoming') }),
  open: () => ({ status: status('open') }),
  entering: () => ({ token: 't' }),
  choosing: () => ({ status: status('open'), entry: inLine(2000).entry }),
  entered: () => ({ status: status('upcoming'), ...inLine(null), entry: { ticket: 't', draw: 0.004, place: null } }),
  waiting: () => ({ status: status('open'), ...inLine(1800) }),
  turn: () => ({ status: status('open'), ...inLine(7) }),
  fewer: () => ({ status: status('open', { left: 1 }), ...inLine(7) }),
  paused: () => ({ status: status('paused', { per_second: 0 }), ...inLine(1800) }),
  allHeld: () => ({ status: status('all_held', { left: 0 }), ...inLine(150_000) }),
  soldOut: () => ({ status: status('sold_out', { left: 0, sold_out: true }) }),
  ended: () => ({ status: status('ended', { left: 0 }) }),
  unverified: () => ({ token: 't', refusal: 'phone_not_verified' }),
  pending: () => order('pending', { pay_by: null }),
  unpaid: () => order('unpaid'),
  overdue: () => order('unpaid', { pay_by: fromNow(-5) }),
  paid: () => order('paid'),
  expired: () => order('expired'),
  cancelled: () => order('cancelled'),
  refund: () => order('expired', { refunds_due: [{ amount: 299_800, currency: 'CNY' }] }),
};

const [phone, desktop] = [{ width: 390, height: 844 }, { width: 1200, height: 860 }];
const devices = {
  'zh-phone': { locale: 'zh-CN', viewport: phone, colorScheme: 'light' },
  'en-desktop': { locale: 'en-GB', viewport: desktop, colorScheme: 'dark' },
  ...(process.env.SCREENSHOTS && {
    'en-phone': { locale: 'en-GB', viewport: phone, colorScheme: 'dark' },
    'zh-desktop': { locale: 'zh-CN', viewport: desktop, colorScheme: 'light' },
  }),
};

let stack, browser, sale;
before(async () => {
  [stack, browser] = await Promise.all([startStack(), startBrowser()]);
  sale = await stack.sale({
    title: '飞天茅台 53度 Moutai',
    name: '500 ml',
    top: 'description = "**酱香型白酒**，每人限购两瓶。\\n\\n- Sealed at the distillery\\n- Ships within three days"',
    bottom: `image = "https://shop.example/bottle.svg"
      [[items]]\nid = "b"\nname = "200 ml"\nprice = 599\nstock = 1000
      [[reviews]]\nauthor = "示例 Sample"\ntext = "包装完好。Well packed."`,
  });
});
after(() => Promise.all([stack.stop(), browser.close()]));

test('there is a scene for every view', async (t) => {
  const page = await newPage(t, browser);
  await page.goto(sale.page);
  const named = async () => Object.keys((await import(document.querySelector('[href$="words.js"]').href)).views);
  assert.deepEqual(Object.keys(scenes), await page.evaluate(named));
});

for (const [device, options] of Object.entries(devices)) {
  test(`every view is accessible and fits: ${device}`, async (t) => {
    const page = await newPage(t, browser, options);
    let scene;
    await page.route('**/bottle.svg', (route) => route.fulfill({ path: inWorkspace('tests/fixtures/bottle.svg') }));
    await page.route(sale.api, (route) => scene.status && route.fulfill({ json: scene.status }));
    await page.route(`${sale.api}/*`, (route) => {
      if (scene.order) return route.fulfill({ json: scene.order });
      if (scene.refusal) return route.fulfill({ status: 403, json: { code: scene.refusal } });
    });
    for (const [view, stage] of Object.entries(scenes)) {
      scene = stage();
      await page.goto(`${stack.url}/api/time`);
      await page.context().clearCookies();
      await page.evaluate(([id, scene]) => {
        for (const key of ['token', 'entry', 'wish', 'sent']) {
          localStorage.setItem(`${id}:${key}`, JSON.stringify(scene[key] ?? null));
        }
      }, [sale.id, scene]);
      await page.goto(sale.page);
      await shows(page, view);
      assert.equal(/\p{Script=Han}/u.test(await page.innerText('#headline')), device.startsWith('zh'), view);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), view);
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => window.axe.run());
      assert.deepEqual(violations.map(({ id, nodes }) => [view, id, nodes[0].html]), []);
      if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${device}-${view}.png` });
    }
  });
}

test('the page polls as forecasts and rehearsals assume', async () => {
  const { pollSeconds } = await import('../../functions/storefront/assets/buyer.js');
  const cases = JSON.parse(readFileSync(inWorkspace('tests/fixtures/poll-seconds.json')));
  for (const [stock, left, admitted, entered, most_per_second, place, seconds] of cases) {
    assert.equal(pollSeconds({ stock, left, admitted }, { entered, most_per_second }, place), seconds);
  }
});
