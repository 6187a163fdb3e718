// The opening as an iCalendar file, since the page may be closed by then.

const LONGEST_LINE_BYTES = 75;

/** @param {string} text */
const escapeText = (text) => text.replace(/[\\;,]/g, '\\$&');

/** @param {string} line */
function fold(line) {
  const lines = [''];
  for (const letter of line) {
    if (new TextEncoder().encode(lines.at(-1) + letter).length > LONGEST_LINE_BYTES) lines.push(' ');
    lines[lines.length - 1] += letter;
  }
  return lines.join('\r\n');
}

/**
 * @param {{summary: string, startsAt: string, url: string}} event
 * @returns {string} a data URL
 */
export function calendarFile({ summary, startsAt, url }) {
  const start = new Date(startsAt).toISOString().replace(/[-:]|\.\d+/g, '');
  const title = escapeText(summary);
  const lines = [
    'BEGIN:VCALENDAR', 'VERSION:2.0', 'PRODID:-//flashsale//EN', 'BEGIN:VEVENT',
    `UID:${escapeText(url)}`, `DTSTAMP:${start}`, `DTSTART:${start}`, 'DURATION:PT15M',
    `SUMMARY:${title}`, `URL:${url}`, `DESCRIPTION:${escapeText(url)}`,
    'BEGIN:VALARM', 'ACTION:DISPLAY', `DESCRIPTION:${title}`, 'TRIGGER:-PT5M', 'END:VALARM',
    'END:VEVENT', 'END:VCALENDAR', '',
  ];
  return `data:text/calendar;charset=utf-8,${encodeURIComponent(lines.map(fold).join('\r\n'))}`;
}
