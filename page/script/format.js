// Figures, spelled as the command line spells them.

/**
 * As printf() does it: toFixed() would round an exact half up, not to even.
 * @param {number} value
 * @param {number} digits
 */
function fixed(value, digits) {
  const isHalf = Math.abs(value * 2 ** (digits + 1)) % 2 === 1;
  const scale = 10 ** digits;
  return (isHalf ? (2 * Math.round((value * scale) / 2)) / scale : value).toFixed(digits);
}

/** @param {number} us */
function formatTime(us) {
  const seconds = us / 1e6;
  const size = Math.abs(seconds);
  if (us === 0) return '0 ms';
  if (size < 0.9995) return `${fixed(seconds * 1000, size < 0.00995 ? 1 : 0)} ms`;
  if (size < 119.95) return `${fixed(seconds, size < 9.995 ? 2 : 1)} s`;
  return size < 7200 ? `${fixed(seconds / 60, 1)} min` : `${fixed(seconds / 3600, 1)} h`;
}

/** @param {number} percent */
function formatPercent(percent) {
  return `${fixed(percent, 1)}%`;
}

/**
 * As percent_of() does it: first to two decimals, which is all that a table's cells hold.
 * @param {number} part
 * @param {number} whole
 */
function percentOf(part, whole) {
  return whole ? Math.round(((100 * part) / whole) * 100) / 100 : 0;
}

/**
 * @param {number} part
 * @param {number} whole
 */
function formatShare(part, whole) {
  return formatPercent(percentOf(part, whole));
}

const countFormat = new Intl.NumberFormat('en-US');

/** @param {number} count */
function formatCount(count) {
  return countFormat.format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 */
function formatPlural(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : noun.endsWith('s') ? 'es' : 's'}`;
}

/** @param {number} bytes */
function formatBytes(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const unit = Math.min(Math.floor(Math.log2(Math.abs(bytes) || 1) / 10), units.length - 1);
  const value = bytes / 1024 ** unit;
  return `${fixed(value, unit && Math.abs(value) < 100 ? 1 : 0)} ${units[unit]}`;
}

/** @param {number} epochUs */
function formatDate(epochUs) {
  const date = new Date(epochUs / 1000);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60000)
    .toISOString()
    .slice(0, 16)
    .replace('T', ' ');
}

/**
 * @param {(value: number) => string} format
 * @returns {(value: number) => string}
 */
function signed(format) {
  return (value) => (value > 0 ? '+' : '') + format(value);
}

/** @type {Record<string, ((value: number) => string) | undefined>} The types of column that hold figures. */
const FIGURE_FORMATS = {
  number: String,
  count: formatCount,
  time: formatTime,
  time_change: signed(formatTime),
  percent: formatPercent,
  percent_change: signed(formatPercent),
  share: formatPercent,
  bytes: formatBytes,
};

/**
 * @param {Cell} cell
 * @param {string} type
 */
function formatCell(cell, type) {
  if (typeof cell === 'boolean') return cell ? 'yes' : 'no';
  if (typeof cell !== 'number') return cell ?? '';
  return type === 'date' ? formatDate(cell) : (FIGURE_FORMATS[type] ?? String)(cell);
}

/** The steps of an axis that a clock makes round, in seconds. Shorter and longer ones are decimal. */
const CLOCK_STEPS = [10, 15, 30, 60, 120, 300, 600, 900, 1800];

/** @param {number} least */
function decimalStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * Round values from 0 to `most`, about `count` of them, for an axis of time.
 * @param {number} most
 * @param {number} count
 */
function timeTicks(most, count) {
  const least = Math.max(most / count, 1);
  const onClock = CLOCK_STEPS.find((seconds) => seconds * 1e6 >= least);
  const step =
    least <= 5e6
      ? decimalStep(least)
      : onClock
        ? onClock * 1e6
        : 3600e6 * Math.max(1, decimalStep(least / 3600e6));
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, i) => i * step);
}

/**
 * Without rounding, so that no two ticks read alike.
 * @param {number} us
 */
function formatTick(us) {
  if (us < 1e6) return `${us / 1000} ms`;
  const parts = { h: Math.floor(us / 3600e6), min: Math.floor(us / 60e6) % 60, s: (us % 60e6) / 1e6 };
  return Object.entries(parts)
    .flatMap(([unit, value]) => (value ? `${value} ${unit}` : []))
    .join(' ');
}
