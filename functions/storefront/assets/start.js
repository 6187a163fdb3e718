// Stands in the document itself, and loads the script that comes with the buyer's language: the one
// that they chose, or else the first of the browser's that is on offer.

import { closestTag, keptChoice } from './tags.js';

const select = /** @type {HTMLSelectElement} */ (document.getElementById('language'));
const tags = [...select.options].map(({ lang }) => lang);
const offered = [keptChoice(), ...navigator.languages].map((locale) => locale && closestTag(locale, tags));
select.selectedIndex = Math.max(tags.indexOf(offered.find(Boolean) ?? ''), 0);

const script = Object.assign(document.createElement('script'), { type: 'module', src: select.selectedOptions[0].dataset.script });
// A browser remembers that a module failed to load, so only a new page can try again.
script.onerror = () => setTimeout(() => location.reload(), 3000 + 5000 * Math.random());
document.head.append(script);
