// The choice of language, and the words that stand in the document from the start.

import { closestTag, Language } from './language.js';

/** @import {Phrase} from './language.js' */

const KEPT_AS = 'language';

/**
 * Loads the language that the buyer chose, or else the first of the browser's that is on offer, and
 * no other. Resolves once it is in use.
 * @param {(language: Language, description?: string) => void} use called again after each switch
 */
export async function offerLanguages(use) {
  const select = /** @type {HTMLSelectElement} */ (document.getElementById('language'));
  const options = [...select.options];
  for (const option of options) option.text = ownName(option.lang);
  const tags = options.map(({ lang }) => lang);
  const offered = [keptChoice(), ...navigator.languages].map((locale) => locale && closestTag(locale, tags));
  select.selectedIndex = Math.max(tags.indexOf(offered.find(Boolean) ?? ''), 0);

  async function load() {
    const { lang: tag, value: url } = select.selectedOptions[0];
    const { words, description } = await import(url);
    if (url !== select.value) return;
    // The browser's own region decides how dates and numbers are written.
    const language = new Language(navigator.languages.find((locale) => closestTag(locale, [tag])) ?? tag, words, tag);
    writeFixedWords(language);
    use(language, description);
  }

  select.addEventListener('change', () => {
    keptChoice(select.selectedOptions[0].lang);
    load();
  });
  // A browser remembers that a module failed to load, so only a new page can try again.
  await load().catch(() => new Promise(() => setTimeout(() => location.reload(), 3000 + 5000 * Math.random())));
  select.hidden = false;
}

/** @param {string} tag */
function ownName(tag) {
  const name = new Intl.DisplayNames(tag, { type: 'language' }).of(tag) ?? tag;
  return name[0].toLocaleUpperCase(tag) + name.slice(1);
}

/** @param {string} [tag] a new choice */
function keptChoice(tag) {
  try {
    if (tag) localStorage.setItem(KEPT_AS, tag);
    return localStorage.getItem(KEPT_AS);
  } catch {
    // Storage is forbidden, so the choice lasts only as long as the page.
    return null;
  }
}

/** @param {Language} language */
function writeFixedWords(language) {
  document.documentElement.lang = language.locale;
  for (const place of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('[data-phrase], [data-label]'))) {
    const { phrase, label } = /** @type {Record<string, Phrase>} */ (place.dataset);
    if (phrase) place.textContent = language.say(phrase);
    else place.setAttribute('aria-label', language.say(label));
  }
}
