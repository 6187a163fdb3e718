// Every view, from staged answers, checked with axe. SCREENSHOTS names a folder to save each in.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import axe from 'axe-core';
import { words } from '../../functions/storefront/assets/words-en.js';
import { newPage, shows, startBrowser } from './browser.js';
import { inWorkspace, startStack } from './stack.js';
import { draw, entry, fromNow, order, refund, stage, status, token } from './staged.js';

const { record, texts, line } = draw({ count: 3000, perPart: 1000 });
const NO_ORDER = { code: 'no_order' };

const race = (state, item) => status(state, { admission: 'first_come', item });
const inRace = (status, kept) => ({ status, order: NO_ORDER, kept: { entry: entry({}, { in_draw: false }), ...kept } });
const beforeDraw = (rest, kept) => ({ status: status('upcoming'), kept: { entry: entry({}, rest), ...kept } });
const drawn = (status, place = 1800) => ({ status, record, texts, order: NO_ORDER, kept: { entry: entry(line[place]) } });
const ordered = (order, state = 'open') => ({ status: status(state), order, kept: { entry: entry({}, { state: 'served' }) } });

const scenes = {
  loading: () => ({}),
  outdated: () => ({ ...scenes.challenge(), withoutWidget: true }),
  offered: () => ({ status: status('upcoming'), hash: `#token=${token()}` }),
  drawOpen: () => ({ status: status('upcoming') }),
  drawClosed: () => ({ status: status('open') }),
  raceSoon: () => ({ status: race('upcoming') }),
  raceOpen: () => ({ status: race('open', { left: 0, sold_out: true }) }),
  allHeld: () => ({ status: race('all_held', { left: 0 }) }),
  paused: () => drawn(status('paused')),
  soldOut: () => drawn(status('sold_out', { item: { left: 0, sold_out: true } })),
  ended: () => ({ status: status('ended') }),
  unverified: () => ({ status: status('upcoming'), kept: { token: token() }, entry: { code: 'phone_not_verified' } }),
  emailUnverified: () => ({ status: status('upcoming'), kept: { token: token() }, entry: { code: 'email_not_verified' } }),
  notEligible: () => ({ status: status('upcoming'), kept: { token: token() }, entry: { code: 'not_eligible' } }),
  excluded: () => beforeDraw({ state: 'excluded', in_draw: false }),
  entriesSoon: () => ({ status: status('upcoming', { entries_open_at: fromNow(120) }) }),
  challenge: () => ({ status: status('upcoming', { challenge: true }), kept: { token: token() }, entry: { code: 'challenge_failed' } }),
  loginFailed: () => ({ status: status('upcoming'), kept: { token: token() }, entry: { code: 'unauthenticated', detail: 'The token has no aud.' } }),
  loginExpired: () => ({ ...scenes.loginFailed(), kept: { token: token({ exp: 1 }) } }),
  loginStopped: () => ({ status: status('upcoming'), hash: '#error=access_denied' }),
  entering: () => ({ status: status('upcoming'), kept: { token: token() } }),
  choosing: () => beforeDraw({ wish: null }),
  itemGone: () => beforeDraw({ wish: { item: 'gone', quantity: 1 } }),
  withdrawn: () => beforeDraw({ state: 'withdrawn' }),
  changing: () => ({ ...drawn(status('open')), kept: { entry: entry(line[1800]), wish: { item: 'b', quantity: 1 } } }),
  saving: () => beforeDraw({}, { request: 'withdraw' }),
  entered: () => beforeDraw(),
  drawing: () => ({ ...beforeDraw(), status: status('upcoming', { starts_at: fromNow(-5) }) }),
  waiting: () => drawn(status('all_held', { item: { left: 0 } })),
  behind: () => ({ status: status('open'), kept: { entry: entry({}, { in_draw: false, arrived_at: fromNow(-1), place: 300_020 }) } }),
  turn: () => drawn(status('open', { item: { reached_score: line[1259].score } }), 7),
  itemSoldOut: () => drawn(status('open', { item: { left: 0, sold_out: true } })),
  ready: () => inRace(race('upcoming')),
  ordering: () => inRace(race('open')),
  watching: () => inRace(race('all_held', { left: 0 })),
  fewer: () => inRace(race('open', { left: 1 })),
  termsChanged: () => inRace(race('open'), { agreed: { item: 'a', price: 100, currency: 'CNY', decimals: 2, name: '50 ml' } }),
  pending: () => ordered(order('pending', { pay_by: null })),
  unpaid: () => ordered(order('unpaid')),
  declined: () => ordered(order('unpaid', { declined_at: fromNow(-5) })),
  confirming: () => ({ ...scenes.unpaid(), hash: '#checkout=done' }),
  orderPaused: () => ordered(order('unpaid'), 'paused'),
  cancelling: () => ({ ...ordered(order('unpaid')), act: cancelInVain }),
  overdue: () => ordered(order('unpaid', { pay_by: fromNow(-5) })),
  paid: () => ordered(order('paid')),
  expired: () => ordered(order('expired')),
  cancelled: () => ordered(order('cancelled')),
  refund: () => ordered(order('expired', { refunds_due: [refund()] })),
  refunded: () => ordered(order('cancelled', { refunds_due: [refund({ reason: 'cancelled', refunded_at: fromNow(-60) })] })),
};

const twelve = (sale, item) => ({ ...sale, items: Array.from({ length: 12 }, (_, n) => ({ ...sale.items[0], id: `s${n}`, ...item(n) })) });

/** What can go with any view. */
const extras = {
  sizes: () => ({ view: 'drawOpen', status: twelve(status('upcoming'), (n) => ({ name: `${38 + n / 2}` })), act: (page) => page.getByLabel('40.5').check() }),
  'sizes-priced': () => ({
    view: 'raceOpen',
    status: twelve(race('open'), (n) => ({ name: `EU ${38 + n}`, price: 99_900 + 5000 * n, sold_out: n % 5 === 2 })),
  }),
  'long-names': () => ({
    view: 'drawOpen',
    status: status('upcoming', {
      title: 'Jubiläumsabfüllung Donaudampfschifffahrtsgesellschaftskapitänsreserve',
      notice: 'The checkout is slow tonight. 今晚支付较慢。',
      item: { name: 'Jahrgangsabfüllung in der nummerierten Geschenkverpackung aus Eichenholz, 500 ml' },
    }),
  }),
  'explained-before': () => ({
    ...beforeDraw(),
    view: 'entered',
    record: { state: 'collecting', commitment: record.commitment, beacon: { round: null, signature: null } },
    act: (page) => explain(page, '#steps li'),
  }),
  'explained-sound': () => ({ ...scenes.waiting(), view: 'waiting', act: check }),
  'explained-unsound': () => {
    const [scene, witnessed] = [scenes.waiting(), { digest: record.seed, seenAt: 0 }];
    scene.kept.witnessed = { ...witnessed, startsAt: scene.status.starts_at };
    return { ...scene, view: 'waiting', act: check };
  },
};

async function cancelInVain(page, scene) {
  await shows(page, 'unpaid');
  scene.order = null;
  page.once('dialog', (dialog) => dialog.accept());
  await page.click('[value=cancel]');
}

async function explain(page, awaited) {
  await page.click('summary');
  await page.waitForSelector(awaited);
}

async function check(page) {
  await explain(page, '#check');
  await page.click('#check');
  await page.waitForSelector('#results li');
}

const [narrow, desktop] = [{ width: 320, height: 568 }, { width: 1280, height: 860 }];
const [YELLOW, NAVY] = ['#ffd400', '#0a1f5c'];
const devices = {
  'de-narrow-dark-navy': { locale: 'de-DE', viewport: narrow, colorScheme: 'dark', brand: NAVY },
  'zh-desktop-light-yellow': { locale: 'zh-CN', viewport: desktop, colorScheme: 'light', brand: YELLOW },
  ...(process.env.SCREENSHOTS && {
    'zh-narrow-light-navy': { locale: 'zh-CN', viewport: narrow, colorScheme: 'light', brand: NAVY },
    'de-desktop-dark-yellow': { locale: 'de-DE', viewport: desktop, colorScheme: 'dark', brand: YELLOW },
    'en-phone': { locale: 'en-GB', viewport: { width: 390, height: 844 }, colorScheme: 'light', brand: '#c8102e' },
  }),
};

let stack, browser;
before(async () => ([stack, browser] = await Promise.all([startStack(), startBrowser()])));
after(() => Promise.all([stack.stop(), browser.close()]));

const TABLE = '| Volume | Strength | Distilled | Bottled | Packaging | Delivery |\\n|-|-|-|-|-|-|\\n| 500 ml | 53% | September 2021 | January 2027 | Presentation box | Three days |';

const brandedSale = (color, challenge) => stack.sale({
  opensIn: 3000,
  top: `description = "**酱香型白酒**，每人限购两瓶。\\n\\n- Sealed at the distillery\\n- Ships within three days\\n\\n${TABLE}"`,
  bottom: `image = "https://shop.example/bottle.svg"
    [[reviews]]\nauthor = "示例 Sample"\ntext = "包装完好。Well packed."
    [eligibility]\nchallenge = ${challenge}
    [page]\ncolor = "${color}"\nlogo = "https://shop.example/logo.svg"
    ${['shop', 'terms', 'privacy', 'imprint', 'support'].map((name) => `${name}_url = "https://shop.example/${name}"`).join('\n')}`,
});

async function inspect(page, device, name) {
  assert.equal(/\p{Script=Han}/u.test(await page.locator('#headline, .trouble h1, .listing h1').innerText()), device.startsWith('zh'), name);
  assert.doesNotMatch(await page.innerText('main'), /undefined|null|NaN|Invalid|[{}]/, name);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), name);
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
  assert.deepEqual(violations.map(({ id, nodes }) => [name, id, nodes[0].html]), []);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${device}-${name}.png`, fullPage: true });
}

test('there is a scene for every view', () => {
  assert.deepEqual(Object.keys(scenes), Object.keys(words.views));
});

for (const [device, { brand, ...options }] of Object.entries(devices)) {
  test(`every view is accessible and fits: ${device}`, async (t) => {
    const page = await newPage(t, browser, options);
    for (const name of ['bottle.svg', 'logo.svg']) {
      await page.route(`**/${name}`, (route) => route.fulfill({ path: inWorkspace(`tests/fixtures/${name}`) }));
    }
    const [load, loadWithoutWidget] = [await stage(page, await brandedSale(brand, true)), await stage(page, await brandedSale(brand, false))];
    for (const [name, makeScene] of Object.entries({ ...scenes, ...extras })) {
      const scene = makeScene();
      await (scene.withoutWidget ? loadWithoutWidget : load)(scene);
      await scene.act?.(page, scene);
      await shows(page, scene.view ?? name);
      await inspect(page, device, name);
    }
    for (const [name, path] of [['listing', '/'], ['unknown', '/s/unknown']]) {
      await page.goto(stack.url + path);
      await page.waitForSelector('#language');
      await inspect(page, device, name);
    }
  });
}
