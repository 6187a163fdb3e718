// The page's arithmetic, which needs no browser.

import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { checkDraw } from '../../functions/storefront/assets/check.js';
import { estimatePlace } from '../../functions/storefront/assets/draw.js';
import { Language } from '../../functions/storefront/assets/language.js';
import { backOff, LONGEST_BACK_OFF_AT_DOOR, statusDue } from '../../functions/storefront/assets/pacing.js';
import { NOTHING_KNOWN } from '../../functions/storefront/assets/store.js';
import { words as english } from '../../functions/storefront/assets/words-en.js';
import { inWorkspace } from './stack.js';
import { draw, entry, fromNow, order, ROUND_TIME, sha256, status } from './staged.js';

async function failures({ record, texts }, own) {
  const findings = await checkDraw(record, entry(own), async (number) => texts[number]);
  return findings.filter(({ holds }) => !holds).map(({ subject }) => subject);
}

test('a place is exact at a quantile, and close between two', () => {
  const { record, line } = draw({ count: 5000 });
  const { quantiles } = record.lines[0];
  for (const [place, { score }] of line.entries()) {
    const estimate = estimatePlace(quantiles, score);
    assert.equal(estimate.exact, quantiles.some((quantile) => quantile.place === place));
    assert.ok(Math.abs(estimate.place - place) <= (estimate.exact ? 0 : Math.sqrt(place)), `${place}: ${estimate.place}`);
  }
  assert.deepEqual([estimatePlace(quantiles, 'f'.repeat(64)), estimatePlace([], line[0].score)], [null, null]);
});

test('the check finds every entry of an honest list, whichever part it guesses first', async () => {
  const honest = draw({ count: 95 });
  for (const own of honest.line) assert.deepEqual(await failures(honest, own), []);
});

test('the check notices each kind of tampering, and an entry that was left out', async () => {
  const honest = draw();
  const [{ record, texts }, own] = [honest, honest.line[0]];
  const withRecord = (changes) => failures({ texts, record: { ...record, ...changes } }, own);
  assert.deepEqual(await withRecord({ secret: sha256('another') }), ['commitment', 'seed']);
  assert.deepEqual(await withRecord({ secret: `${record.secret}0` }), ['commitment', 'seed']);
  assert.deepEqual(await withRecord({ seed: sha256('another') }), ['seed']);
  assert.ok((await withRecord({ parts: record.parts.slice(0, -1) })).includes('digest'));
  assert.deepEqual(await withRecord({ sealed_at: new Date(ROUND_TIME).toISOString() }), ['round']);
  assert.deepEqual(await failures({ record, texts: texts.map((text) => text.replace(' a ', ' b ')) }, own), ['part']);
  assert.deepEqual(await failures(honest, { ...own, chances: 9 }), ['entry']);

  const justAfterFirstPart = (BigInt(`0x${texts[0].split('\n').at(-2).slice(0, 32)}`) + 1n).toString(16).padStart(32, '0');
  for (const id of ['0'.repeat(32), '8'.repeat(32), 'f'.repeat(32), justAfterFirstPart]) {
    assert.deepEqual(await failures(honest, { id }), ['entry']);
  }
});

test('the status is read as often as the forecast assumes', () => {
  const seconds = (status, known = {}, luck = 0) => {
    const now = Date.now();
    return Math.round((statusDue({ ...NOTHING_KNOWN, status, now, ...known }, status, now, luck) - now) / 1000);
  };
  const undrawn = (entered, start) => status('upcoming', { starts_at: fromNow(start), line: { entered } });
  assert.deepEqual([10, 100_000, 3_000_000].map((entered) => seconds(undrawn(entered, -1))), [1, 20, 57]);
  assert.equal(seconds(undrawn(100_000, 3000)), 57);
  assert.deepEqual([0, 1].map((luck) => seconds(undrawn(100_000, 10), {}, luck)), [10, 30]);

  const held = status('all_held', { item: { left: 0, admitted: 1000 } });
  const at = (place) => ({ entry: entry({}, { in_draw: false, place }) });
  assert.deepEqual([1000, 1100, 1500, 150_000].map((place) => seconds(held, at(place))), [2, 2, 10, 57]);
  assert.deepEqual([seconds(held), seconds(held, { order: order('paid') }), seconds(status('ended'))], [57, 57, 57]);
  assert.equal(seconds(held, { order: order('unpaid') }), 3);
});

test('an entry is retried with jitter, and never more than five seconds apart', () => {
  const waits = (luck) => [1, 2, 3, 4, 2000].map((failures) => backOff(failures, LONGEST_BACK_OFF_AT_DOOR, luck));
  assert.deepEqual([waits(0), waits(1)], [[1000, 2000, 4000, 5000, 5000], [500, 1000, 2000, 2500, 2500]]);
});

test('every language has every text, with the same values in it', async () => {
  const valuesIn = (text) => [...new Set(JSON.stringify(text).match(/\{\w+\}/g))].sort();
  const values = (words) => [words.views, words.phrases].flatMap(Object.entries).map(([key, text]) => [key, valuesIn(text)]);
  const folder = inWorkspace('functions/storefront/assets');
  const files = readdirSync(folder).filter((name) => name.startsWith('words-'));
  assert.equal(files.length, 9);
  for (const file of files) assert.deepEqual(values((await import(`${folder}/${file}`)).words), values(english), file);
});

test('durations, countdowns, plurals and money are written in full', () => {
  const language = new Language('en-GB', english);
  assert.deepEqual([1, 5400, 86_401].map((seconds) => language.duration(seconds)), ['1 second', '1 hour 30 minutes', '1 day 1 second']);
  assert.deepEqual([-5, 59_001, 3_600_000, 172_805_000].map((ms) => language.countdown(ms)), ['00:00', '01:00', '01:00:00', '2 days 00:00:05']);
  assert.deepEqual([1, 2].map((count) => language.say('limitLowered', { count }).match(/\d units?/)[0]), ['1 unit', '2 units']);
  const units = [{ currency: 'KWD', decimals: 3 }, { currency: 'jpy' }, { currency: 'points' }];
  assert.deepEqual(units.map((unit) => language.money(1250, unit)), ['KWD\u00a01.250', 'JP¥1,250', '1250 points']);
});
