// Puts a view into the document. It writes only text, and only what differs, or a screen reader
// would read it out again and the focus would be lost.

/** @import {View} from './view.js' */

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {View} view */
export function render(view) {
  const [panel, focused] = [element('panel'), document.activeElement];
  const hadFocus = panel.contains(focused);
  const isNewView = panel.dataset.view !== view.name;
  Object.assign(panel.dataset, { view: view.name, tone: view.tone });
  for (const name of /** @type {const} */ (['headline', 'detail', 'cause', 'alarm', 'buyer'])) write(element(name), view[name]);

  renderList('facts', view.facts, (row, { name, label, value, remark, leads }) => {
    row.className = leads ? `${name} lead` : name;
    writeParts(row, label, value, remark);
  });
  renderList('notice', view.notices, write);
  renderForm(view.form);
  renderButton(element('primary'), view.primary);
  renderList('others', view.others, renderButton);
  element('account').hidden = !view.buyer;
  Object.assign(element('calendar'), { hidden: !view.calendar, href: view.calendar });
  if (view.offer) renderOffer(view.offer);
  renderExplanation(view.explanation);

  // In a new view a button means something else, and a second key press must not set it off.
  const isButton = focused instanceof HTMLButtonElement;
  const isGone = focused instanceof HTMLElement && !focused.offsetParent;
  if (hadFocus && focused !== panel && (isGone || (isButton && (isNewView || focused.disabled)))) {
    panel.focus({ preventScroll: true });
  }
}

/** @param {View['form']} form */
function renderForm(form) {
  element('choice').hidden = !form || (form.items.length === 0 && form.most === 1);
  if (!form) return;
  element('item-choice').hidden = form.items.length === 0;
  element('items').className = form.layout;
  renderList('items', form.items, (row, { id, name, about, checked, disabled }) => {
    Object.assign(row.children[0], { value: id, checked, disabled });
    write(row.children[1], name);
    write(row.children[2], about);
  });
  element('quantity-choice').hidden = form.most === 1;
  renderList('quantity', Array.from({ length: form.most }, (_, index) => String(index + 1)), write);
  // Setting it needlessly would disturb a list that is open.
  const select = /** @type {HTMLSelectElement} */ (element('quantity'));
  if (select.dataset.shown !== `${form.quantity}/${form.most}`) select.value = String(form.quantity);
  select.dataset.shown = `${form.quantity}/${form.most}`;
}

/**
 * @param {Element} target
 * @param {View['primary']} button
 */
function renderButton(target, button) {
  Object.assign(target, { hidden: !button, disabled: button?.disabled, value: button?.action ?? '' });
  write(target, button?.text ?? '');
}

/** @param {NonNullable<View['offer']>} offer */
function renderOffer({ title, announcement, item, price, ordered }) {
  write(element('title'), title);
  if (document.title !== title) document.title = title;
  write(element('announcement'), announcement);
  write(element('price'), price);
  write(element('ordered'), ordered);
  const pictures = [...document.querySelectorAll('.picture img')];
  const shown = pictures.find((picture) => picture.getAttribute('data-item') === item) ?? pictures[0];
  for (const picture of pictures) picture.toggleAttribute('hidden', picture !== shown);
}

/** @param {View['explanation']} explanation */
function renderExplanation(explanation) {
  // A first-come sale is served without it.
  if (!element('explanation')) return;
  element('explanation').hidden = !explanation;
  if (!explanation) return;
  const { steps, entryId, button, verdict, results } = explanation;
  renderList('steps', steps, (row, { text, when, value, done }) => {
    row.classList.toggle('done', done);
    writeParts(row, text, when, value);
  });
  element('own-entry').hidden = !entryId;
  write(element('entry-id'), entryId);
  element('check').hidden = !button;
  write(element('check'), button);
  write(element('verdict'), verdict);
  renderList('results', results, (row, { text, value, mark }) => {
    row.className = mark;
    writeParts(row, text, value);
  });
}

/**
 * Gives a list one row for each value. New rows are copies of the template named for the list.
 * @template T
 * @param {string} id
 * @param {T[]} values
 * @param {(row: Element, value: T) => void} renderRow
 */
function renderList(id, values, renderRow) {
  const [list, template] = [element(id), /** @type {HTMLTemplateElement} */ (element(`${id}-row`))];
  while (list.children.length > values.length) list.lastElementChild?.remove();
  while (list.children.length < values.length) list.append(template.content.cloneNode(true));
  values.forEach((value, index) => renderRow(list.children[index], value));
}

/**
 * @param {Element} row
 * @param {string[]} texts one for each of its children
 */
function writeParts(row, ...texts) {
  texts.forEach((text, index) => write(row.children[index], text));
}

/**
 * @param {Element} target
 * @param {string} text
 */
function write(target, text) {
  if (target.textContent !== text) target.textContent = text;
}
