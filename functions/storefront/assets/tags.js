// Which language the buyer reads.

const KEPT_AS = 'language';

/**
 * The tag itself, or else the first that is in the same language and writing.
 * @param {string} locale
 * @param {string[]} tags
 */
export function closestTag(locale, tags) {
  const writing = (/** @type {string} */ tag) => {
    const { language, script } = new Intl.Locale(tag).maximize();
    return `${language}-${script}`;
  };
  return tags.find((tag) => tag === locale) ?? tags.find((tag) => writing(tag) === writing(locale));
}

/** @param {string} [tag] a new choice */
export function keptChoice(tag) {
  try {
    if (tag) localStorage.setItem(KEPT_AS, tag);
    return localStorage.getItem(KEPT_AS);
  } catch {
    // Storage is forbidden, so the choice lasts only as long as the page.
    return null;
  }
}
