// The choice of language, and the words that stand in the document from the start.

import { Language } from './language.js';
import { closestTag, keptChoice } from './tags.js';
// As it is served, the script has the words of the language that start.js chose in place of these.
import { words } from './words-en.js';

/** @import {Phrase, Words} from './language.js' */

/**
 * Resolves once the first language is in use. Another's words are loaded only when it is chosen.
 * @param {(language: Language, description?: string) => void} use called again after each switch
 */
export async function offerLanguages(use) {
  const select = /** @type {HTMLSelectElement} */ (document.getElementById('language'));
  for (const option of select.options) option.text = ownName(option.lang);

  /**
   * @param {HTMLOptionElement} option
   * @param {Words} itsWords
   */
  async function adopt({ lang: tag, dataset }, itsWords) {
    // Without its translation, the description stays as the sale has it.
    const translated = dataset.description ? await import(dataset.description).catch(() => null) : null;
    if (tag !== select.selectedOptions[0].lang) return;
    // The browser's own region decides how dates and numbers are written.
    const language = new Language(navigator.languages.find((locale) => closestTag(locale, [tag])) ?? tag, itsWords, tag);
    writeFixedWords(language);
    use(language, translated?.description);
  }

  select.addEventListener('change', async () => {
    const [option] = select.selectedOptions;
    keptChoice(option.lang);
    await adopt(option, (await import(option.dataset.words ?? '')).words);
  });
  await adopt(select.selectedOptions[0], words);
  select.hidden = false;
}

/** @param {string} tag */
function ownName(tag) {
  const name = new Intl.DisplayNames(tag, { type: 'language' }).of(tag) ?? tag;
  return name[0].toLocaleUpperCase(tag) + name.slice(1);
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
