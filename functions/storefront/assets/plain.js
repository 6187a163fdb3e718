// Puts the list of sales, or an error page, into the reader's language and zone.

import { offerLanguages } from './switcher.js';

const headings = [...document.querySelectorAll('h2')].map((heading) => ({ heading, title: heading.textContent }));

await offerLanguages((language) => {
  for (const time of document.querySelectorAll('time')) time.textContent = language.time(time.dateTime);
  for (const { heading, title } of headings) heading.textContent = language.own(JSON.parse(heading.dataset.titles ?? '{}')) ?? title;
});
