// Words, numbers, times and money as the buyer reads them.

import { closestTag } from './tags.js';

/** @import {words as english} from './words-en.js' */

/**
 * @typedef {keyof typeof english.views} ViewName
 * @typedef {keyof typeof english.phrases} Phrase
 * @typedef {Partial<Record<Intl.LDMLPluralRule, string>> & {other: string}} Plural
 * @typedef {{views: Record<ViewName, string[]>, phrases: Record<Phrase, string | Plural>}} Words
 * @typedef {Record<string, string | number>} Values
 */

/** @type {[string, number][]} */
const UNITS = [['day', 86400], ['hour', 3600], ['minute', 60], ['second', 1]];

export class Language {
  #words;

  /**
   * @param {string} locale for numbers, times and plurals
   * @param {Words} words
   * @param {string} [tag] the one that was chosen of those on offer
   */
  constructor(locale, words, tag = locale) {
    this.locale = locale;
    this.tag = tag;
    this.#words = words;
  }

  /**
   * @param {Phrase} phrase
   * @param {Values} [values]
   */
  say(phrase, values = {}) {
    const text = this.#words.phrases[phrase];
    if (typeof text === 'string') return this.#fill(text, values);
    return this.#fill(text[new Intl.PluralRules(this.locale).select(Number(values.count))] ?? text.other, values);
  }

  /**
   * @template T
   * @param {Record<string, T>} translations by language tag
   * @returns {T | undefined}
   */
  own(translations) {
    return translations[closestTag(this.tag, Object.keys(translations)) ?? ''];
  }

  /**
   * @param {ViewName} view
   * @param {Values} values
   */
  describe(view, values) {
    const [headline, detail] = this.#words.views[view].map((text) => this.#fill(text, values));
    return { headline, detail };
  }

  /** @param {number} count */
  number(count) {
    return count.toLocaleString(this.locale);
  }

  /**
   * @param {number} minor
   * @param {{currency: string, decimals?: number}} unit Without decimals, the browser's for the currency.
   */
  money(minor, { currency, decimals }) {
    // A refund's currency is whatever the shop called it.
    if (!/^[a-z]{3}$/i.test(currency)) return `${minor} ${currency}`;
    const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
    const format = new Intl.NumberFormat(this.locale, { style: 'currency', currency, ...digits });
    return format.format(minor / 10 ** (format.resolvedOptions().maximumFractionDigits ?? 0));
  }

  /**
   * @param {string | number} time
   * @param {'short' | 'medium'} [timeStyle] `medium` has the seconds
   */
  time(time, timeStyle = 'short') {
    return new Date(time).toLocaleString(this.locale, { dateStyle: 'medium', timeStyle });
  }

  /** @param {number} seconds */
  duration(seconds) {
    const counts = UNITS.map(([unit, size], index) => {
      const count = Math.floor((seconds % (UNITS[index - 1]?.[1] ?? Infinity)) / size);
      return count > 0 && count.toLocaleString(this.locale, { style: 'unit', unit, unitDisplay: 'long' });
    });
    return counts.filter(Boolean).join(' ');
  }

  /** @param {number} ms */
  countdown(ms) {
    const seconds = Math.max(Math.ceil(ms / 1000), 0);
    const clock = new Date(seconds * 1000).toISOString().slice(seconds < 3600 ? 14 : 11, 19);
    return `${this.duration(seconds - (seconds % 86400))} ${clock}`.trim();
  }

  /**
   * @param {string} text
   * @param {Values} values
   */
  #fill(text, values) {
    return text.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString(this.locale));
  }
}
