// Answers made up for a test, for what a local stack cannot show: a crowd, a beacon, or a lie.

import { createHash } from 'node:crypto';
import { keep } from './browser.js';

export const sha256 = (data) => createHash('sha256').update(data).digest('hex');
const bytes = (hex) => Buffer.from(hex, 'hex');
export const fromNow = (seconds) => new Date(Date.now() + seconds * 1000).toISOString();

/** Round 1000 of drand's quicknet, as recorded, and when it appeared. */
export const BEACON = {
  chain: '52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971',
  round: 1000,
  signature: 'b44679b9a59af2ec876b1a6b1ad52ea9b1615fc3982b19576350f93447cb1125e342b73a8dd2bacbe47e4b6b63ed5e39',
};
export const ROUND_TIME = 1_692_806_364_000;

/** An honest draw of item `a`: its record, the text of its parts, and its entries in the order drawn. */
export function draw({ count = 200, perPart = 10, beacon = BEACON, sealedAt = ROUND_TIME - 4000 } = {}) {
  const ids = Array.from({ length: count }, (_, number) => sha256(`entry ${number}`).slice(0, 32)).sort();
  const list = ids.map((id, index) => ({ id, chances: 1 + (index % 3) }));
  const texts = [];
  for (let first = 0; first < count; first += perPart) {
    texts.push(list.slice(first, first + perPart).map(({ id, chances }) => `${id} a 2 ${chances}\n`).join(''));
  }
  const [secret, parts] = [sha256('secret'), texts.map(sha256)];
  const digest = sha256(bytes(parts.join('')));
  const seed = sha256(bytes(secret + digest + (beacon?.signature ?? '')));
  const tryOf = (id, number) => sha256(Buffer.concat([bytes(seed), Buffer.from(id), Buffer.of(number)]));
  const line = list
    .map(({ id, chances }) => ({ id, chances, score: Array.from({ length: chances }, (_, k) => tryOf(id, k)).sort()[0] }))
    .sort((one, other) => (one.score < other.score ? -1 : 1));

  const places = [0];
  while (places.at(-1) < count - 1) places.push(Math.min(places.at(-1) + Math.max(places.at(-1) >> 3, 1), count - 1));
  const quantiles = places.map((place) => ({ place, score: line[place].score.slice(0, 16) }));
  const record = {
    version: 1, sale: 'staged', state: 'drawn', commitment: sha256(bytes(secret)), entries: count, passed_over: 0,
    sealed_at: new Date(sealedAt).toISOString(), drawn_at: new Date(sealedAt + 6000).toISOString(),
    parts, digest, beacon, secret, seed, lines: [{ item: 'a', length: count, quantiles }],
  };
  return { record, texts, line };
}

/** A draw's status unless `admission` says otherwise. `item` and `line` replace fields of those. */
export function status(state, { item = {}, line = {}, admission = 'draw', ...rest } = {}) {
  const upcoming = state === 'upcoming';
  const common = {
    price: 149_900, stock: 1000, left: upcoming ? 1000 : 412, sold_out: false, admitted: upcoming ? 0 : 1260,
    per_second: 0, waiting: upcoming ? 0 : 298_740, reached_score: null, reached_arrival: null,
  };
  return {
    state, admission, starts_at: fromNow(upcoming ? 272 : -10), ends_at: fromNow(3600), currency: 'CNY',
    title: '飞天茅台 53度 Moutai', notice: null, translations: {}, identity: 'phone', decimals: 2, max_per_buyer: 2, pay_within_seconds: 900,
    items: [{ ...common, id: 'a', name: '500 ml', ...item }, { ...common, id: 'b', name: '200 ml', price: 59_900 }],
    line: {
      entered: 300_412, drawn: upcoming ? null : 300_000, digest: null,
      draw_state: admission !== 'draw' ? null : upcoming ? 'collecting' : 'drawn', ...line,
    },
    ...rest,
  };
}

const encoded = (claims) => Buffer.from(JSON.stringify(claims)).toString('base64url');

/** A login's token, which no server would take. */
export const token = (claims = {}) => `e30.${encoded({ sub: 'v', phone_number: '+8613800131234', ...claims })}.signature`;

/** The entry of somebody in a draw's `line`, as it was answered before the draw. */
export const entry = ({ id = sha256('anybody').slice(0, 32), chances = 1 } = {}, rest = {}) => ({
  ticket: `${encoded({ contact: { sub: 'u', phone: '+8613800138000' } })}.tag`, entry_id: id, chances, wish: { item: 'a', quantity: 2 }, state: 'entered', place: null,
  in_draw: true, arrived_at: null, ...rest,
});

export const order = (state, rest = {}) => ({
  id: 'moutai-0801_9d9db3107256bac04bcf65a2', item: 'a', quantity: 2, amount: 299_800, currency: 'CNY', state,
  pay_by: fromNow(842), declined_at: null, refunds_due: [], partial_refunds: [], ...rest,
});

export const refund = (rest = {}) => ({ payment_id: 'p', amount: 299_800, currency: 'CNY', reason: 'too_late', refunded_at: null, ...rest });

/**
 * Answers the page's requests about the sale from a scene, and gives the function that loads the
 * page in one. A scene has what the browser has `kept`, and answers by name; one with a `code` is a
 * refusal, and a request with none hangs. Answers can be replaced while the page is open.
 */
export async function stage(page, sale) {
  let scene;
  await page.route(`${sale.api}{,/**}`, (route) => {
    const [name = 'status', part] = route.request().url().slice(sale.api.length).split('/').slice(1);
    if (part) return route.fulfill({ body: scene.texts[part] });
    const json = scene[name === 'draw' ? 'record' : name];
    return json && route.fulfill({ status: json.code ? 404 : 200, json });
  });
  return async (next) => {
    await keep(page, sale, next.kept ?? {});
    scene = next;
    await page.goto(sale.page + (next.hash ?? ''));
  };
}
