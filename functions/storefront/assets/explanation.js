// The view of "How this draw works": the draw's steps, and what a check of them found.

import { roundTime } from './draw.js';
import { digestHasChanged } from './standing.js';

/** @import {DrawRecord} from 'openapi' */
/** @import {Finding} from './check.js' */
/** @import {Language, Phrase} from './language.js' */
/** @import {State} from './store.js' */

/**
 * @typedef {{text: string, when: string, value: string, done: boolean}} Step
 * @typedef {{text: string, value: string, mark: 'holds' | 'fails' | 'unchecked'}} Result
 */

/**
 * @param {State} state
 * @param {Language} language
 */
export function explain(state, language) {
  const { status, record, entry, check } = state;
  if (!status?.line.draw_state) return null;
  const results = record && Array.isArray(check) ? resultsOf(state, record, check, language) : [];
  return {
    steps: record ? stepsOf(record, language) : [],
    entryId: entry?.entry_id ?? '',
    button: record?.state === 'drawn' ? language.say(entry?.in_draw ? 'checkEntry' : 'checkDraw') : '',
    verdict: language.say(verdictOf(state, results)),
    results,
  };
}

/**
 * @param {State} state
 * @param {Result[]} results
 * @returns {Phrase}
 */
function verdictOf({ record, check }, results) {
  if (!record || check === 'running') return 'oneMoment';
  if (record.state !== 'drawn') return 'checkLater';
  if (check === 'unanswered') return 'checkUnanswered';
  if (!check) return 'checkOffered';
  return results.some(({ mark }) => mark === 'fails') ? 'checkFailed' : 'checkPassed';
}

/**
 * @param {DrawRecord} record
 * @param {Language} language
 * @returns {Step[]}
 */
function stepsOf(record, language) {
  /** @type {(text: string, time: string | number | null, value: string | null) => Step} */
  const step = (text, time, value) => ({
    text,
    when: time ? language.time(time, 'medium') : '',
    value: value ?? '',
    done: Boolean(value),
  });
  const { beacon } = record;
  const round = beacon?.round;
  /** @type {Phrase} */
  let beaconPhrase = round ? 'stepRound' : 'stepBeacon';
  if (!beacon) beaconPhrase = 'stepNoBeacon';
  else if (record.state === 'drawn' && !beacon.signature) beaconPhrase = 'stepRoundSkipped';
  return [
    step(language.say('stepCommit'), null, record.commitment),
    step(language.say(record.digest ? 'stepSealed' : 'stepSeal', { count: record.entries ?? 0 }), record.sealed_at, record.digest),
    step(language.say(beaconPhrase, { round: String(round) }), round ? roundTime(round) : null, beacon?.signature ?? null),
    step(language.say('stepDraw'), record.drawn_at, record.seed),
  ];
}

/**
 * @param {State} state
 * @param {DrawRecord} record
 * @param {Finding[]} findings
 * @param {Language} language
 * @returns {Result[]}
 */
function resultsOf(state, { beacon }, findings, language) {
  /** @type {(mark: Result['mark'], phrase: Phrase, value?: string) => Result} */
  const result = (mark, phrase, value = '') => ({ mark, value, text: language.say(phrase, { round: String(beacon?.round) }) });
  const results = findings.map(({ subject, holds, value }) =>
    subject === 'score' || holds ? result('holds', `${subject}Holds`, value) : result('fails', `${subject}Fails`));

  const sawItInTime = beacon?.round && state.witnessed && state.witnessed.seenAt < roundTime(beacon.round);
  if (digestHasChanged(state)) results.push(result('fails', 'digestChanged', state.witnessed?.digest));
  else if (sawItInTime) results.push(result('holds', 'witnessed'));
  else if (beacon) results.push(result('unchecked', 'notWitnessed'));

  if (!beacon) results.push(result('unchecked', 'noBeacon'));
  else if (beacon.signature) results.push(result('unchecked', 'signatureUnchecked'));
  results.push(result('unchecked', 'restUnchecked'));
  return ['fails', 'holds', 'unchecked'].flatMap((mark) => results.filter((result) => result.mark === mark));
}
