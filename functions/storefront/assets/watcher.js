// Follows the sale through the documents that are the same for everyone, and so come from the CDN.

import { scoreOf } from './draw.js';
import { LONGEST_BACK_OFF, SECOND, statusDue } from './pacing.js';
import { awaitsScore, hasUnsent, isDraw } from './standing.js';

/** @import {DrawRecord, Status} from 'openapi' */
/** @import {Api} from './api.js' */
/** @import {Clock} from './clock.js' */
/** @import {State, Store} from './store.js' */

/** The record is cached apart from the status, and can be a moment behind it. */
const RECORD_RETRY = 2 * SECOND;

/** An answer's Date is in whole seconds, and caches may have kept it for two more. */
const OLDEST_DATE = 3 * SECOND;

/** The CDN keeps the page for ten seconds, and its status was a few old by then. */
const OLDEST_STATUS_IN_PAGE = 15 * SECOND;

export class Watcher {
  #api;
  #store;
  #clock;
  #statusReadAt = 0;
  #mustRead = false;
  #luck = Math.random();
  #recordDue = 0;

  /**
   * @param {Api} api
   * @param {Store} store
   * @param {Clock} clock
   */
  constructor(api, store, clock) {
    this.#api = api;
    this.#store = store;
    this.#clock = clock;
  }

  /**
   * In a crowd, and once a sale has settled, the page comes with the documents.
   * @param {Status | null} status
   * @param {DrawRecord | null} record
   */
  beginWith(status, record) {
    if (!status) return;
    const asOf = Date.parse(status.line.as_of);
    this.#clock.compare(asOf, OLDEST_STATUS_IN_PAGE);
    this.#statusReadAt = status.state === 'ended' ? this.#clock.now() : asOf;
    this.#store.update({ status, record });
  }

  longestBackOff = () => LONGEST_BACK_OFF;

  /** @param {number} saleFailures */
  noteFailures = (saleFailures) => this.#store.update({ saleFailures });

  lookAgain() {
    this.#mustRead = true;
  }

  async step() {
    if (!isWatching(this.#store.state)) return Infinity;
    await this.#setClock(this.#store.state.status);

    const { state } = this.#store;
    const { status, record, entry, now } = state;
    const due = status && !this.#mustRead ? statusDue(state, status, this.#statusReadAt, this.#luck) : now;
    if (status) this.#witness(status);
    if (now >= due) return this.#readStatus();
    if (awaitsScore(state) && entry && record?.seed) {
      const value = await scoreOf(record.seed, entry.entry_id, entry.chances);
      return this.#store.update({ score: { entryId: entry.entry_id, value } });
    }
    const recordDue = needsRecord(state) ? this.#recordDue : Infinity;
    return now >= recordDue ? this.#readRecord() : Math.min(due, recordDue) - now;
  }

  /**
   * Seconds matter at a race's opening, at a deadline, for warning that a change of wish may cost
   * the place, and for having seen a seal before its round.
   * @param {Status | null} status
   */
  async #setClock(status) {
    const { order, entry, draft } = this.#store.state;
    const hasDeadline = order?.state === 'unpaid';
    if (!status || (status.state === 'ended' && !hasDeadline)) return;
    const isChanging = Boolean(entry && draft);
    await this.#clock.set(this.#api, hasDeadline || isChanging || !isDraw(status) || status.line.draw_state === 'sealed');
  }

  async #readStatus() {
    const { status, date } = await this.#api.datedStatus();
    this.#clock.compare(date, OLDEST_DATE);
    await this.#setClock(status);
    [this.#statusReadAt, this.#mustRead, this.#luck] = [this.#clock.now(), false, Math.random()];
    this.#store.update({ status, statusIsBehind: false });
  }

  /**
   * The start tells this sale from one of the same name on an earlier local stack.
   * @param {Status} status
   */
  #witness({ line: { digest }, starts_at: startsAt }) {
    const { now, witnessed } = this.#store.state;
    if (digest && witnessed?.startsAt !== startsAt) this.#store.update({ witnessed: { digest, seenAt: now, startsAt } });
  }

  async #readRecord() {
    const record = await this.#api.record();
    this.#recordDue = this.#clock.now() + RECORD_RETRY;
    this.#store.update({ record });
  }
}

/**
 * What the buyer has asked for is sent even from a hidden page, and needs one look at the sale.
 * @param {State} state
 */
const isWatching = (state) => !state.hidden || (!state.status && hasUnsent(state));

/** @param {State} state */
function needsRecord(state) {
  const { status, record } = state;
  const stage = status?.line.draw_state;
  if (!stage || !(state.explaining || awaitsScore(state))) return false;
  const stages = ['collecting', 'sealed', 'drawn'];
  if (!record || stages.indexOf(record.state) < stages.indexOf(stage)) return true;
  // The round is named a moment after the sealing.
  return record.state === 'sealed' && record.beacon?.round === null;
}
