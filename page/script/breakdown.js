// The tables that `show` prints for a unit, a header, a template or a function.

/**
 * @typedef {{key: number, totalUs: number, units: number}} TimedKey
 * @typedef {{rows: TimedKey[], restCount: number, restUs: number}} Part
 *
 * @typedef {object} PartKind
 * @property {string} key That of the table in `show --json`.
 * @property {string} title
 * @property {string} list Where its rows' names are.
 * @property {string} [ofNoKey] The label of the row with key 0.
 */

const NUMBERS_PER_ROW = 3;

/** @type {PartKind} */
const IN_UNITS = { key: 'in_units', title: 'In these units', list: 'units' };
/** @type {PartKind[]} */
const PARTS_OF_UNIT = ['Headers', 'Templates', 'Functions', 'Passes'].map((title) => ({
  key: title.toLowerCase(),
  title,
  list: title.toLowerCase(),
}));
/** @type {PartKind[]} */
const PARTS_OF_TEMPLATE = [
  { key: 'set_off_by', title: 'Set off by', list: 'templates', ofNoKey: '(code that is not a template)' },
  { key: 'sets_off', title: 'It sets off', list: 'templates' },
  IN_UNITS,
];

/** @type {Record<string, {block: string, parts: (?PartKind)[]} | undefined>} By list, in the daemon's order. */
const BREAKDOWNS = {
  units: { block: 'units-breakdowns', parts: PARTS_OF_UNIT },
  links: { block: 'units-breakdowns', parts: PARTS_OF_UNIT },
  headers: { block: 'headers-breakdowns', parts: [null, null, IN_UNITS] },
  templates: { block: 'templates-breakdowns', parts: PARTS_OF_TEMPLATE },
  'templates-template': { block: 'templates-template-breakdowns', parts: PARTS_OF_TEMPLATE },
  functions: {
    block: 'functions-breakdowns',
    parts: [null, { key: 'passes', title: 'In these passes', list: 'passes' }, IN_UNITS],
  },
};

/**
 * The blocks that the breakdowns of a list's rows are drawn from.
 * @param {string} id
 */
function breakdownBlocks(id) {
  const { block, parts } = BREAKDOWNS[id] ?? {};
  return block && parts ? [block, 'links', 'pass-names', ...parts.flatMap((part) => part?.list ?? [])] : [];
}

/**
 * Undefined where the breakdown was left out.
 * @param {string} id
 * @param {number} key
 * @returns {Part[] | undefined}
 */
function partsOf(id, key) {
  /** @type {number[][] | undefined} */
  const parts = dataOf(BREAKDOWNS[id]?.block ?? '')[key];
  return parts?.map(([restCount, restUs, ...numbers]) => ({
    restCount,
    restUs,
    rows: Array.from({ length: numbers.length / NUMBERS_PER_ROW }, (_, i) => {
      const [rowKey, totalUs, units] = numbers.slice(i * NUMBERS_PER_ROW, (i + 1) * NUMBERS_PER_ROW);
      return { key: rowKey, totalUs, units };
    }),
  }));
}

/**
 * @param {PartKind} kind
 * @param {number} key
 * @returns {string}
 */
function nameInPart({ list, ofNoKey = '(no name)' }, key) {
  if (list === 'passes') return dataOf('pass-names')[key];
  return (
    nameOfKey(listOf(list), key) ?? (list === 'units' ? nameOfKey(listOf('links'), key) : null) ?? ofNoKey
  );
}

/**
 * @param {PartKind} kind
 * @param {Part} part
 * @param {number} wholeUs
 */
function partCard(kind, { rows, restCount, restUs }, wholeUs) {
  if (!rows.length) return null;
  const { noun } = LISTS[kind.list];
  // A unit's headers and templates hold each other, so their times do not add up.
  const isOfUnit = PARTS_OF_UNIT.includes(kind);
  const rest = isOfUnit ? [null, null] : [restUs, percentOf(restUs, wholeUs)];
  /** @type {Table} */
  const table = {
    ...NO_TABLE,
    key: kind.key,
    columns: [
      { key: 'total_us', label: 'time', type: 'time' },
      { key: 'share_percent', label: 'share', type: 'share' },
      { key: 'units', label: isOfUnit || kind === IN_UNITS ? null : 'units', type: 'count' },
      { key: 'name', label: noun, type: noun === 'unit' || noun === 'header' ? 'path' : 'name' },
    ],
    rows: rows.map(({ key, totalUs, units }) => [
      totalUs,
      percentOf(totalUs, wholeUs),
      units,
      nameInPart(kind, key),
    ]),
    footers: restCount ? [[...rest, null, `(${formatPlural(restCount, `more ${noun}`)}, left out)`]] : [],
  };
  const lists = kind === IN_UNITS ? ['units', 'links'] : [kind.list];
  return card(
    kind.title,
    drawTable(table, { link: (name) => linkIfListed(lists, name), whole: `its ${formatTime(wholeUs)}` }),
  );
}

/**
 * @param {number[]} phasesUs
 * @param {number} wholeUs
 * @returns {Table}
 */
function phasesTable(phasesUs, wholeUs) {
  return {
    ...NO_TABLE,
    key: 'phases',
    columns: [
      { key: 'total_us', label: '', type: 'time' },
      { key: 'share_percent', label: '', type: 'share' },
      { key: 'name', label: '', type: 'text' },
    ],
    rows: phasesUs.flatMap((us, phase) => (us ? [[us, percentOf(us, wholeUs), about().phases[phase]]] : [])),
  };
}

/**
 * @param {string} words
 * @param {string} name
 */
function showCommand(words, name) {
  return [
    note(`${words} Run this, with the options of the report:`),
    codeToCopy(`buildtally show ${quotedForShell(name)} -n 0`),
  ];
}

/**
 * The cards of one row of a list.
 * @param {List} list
 * @param {number} position
 * @returns {Child[]}
 */
function breakdownCards(list, position) {
  const kinds = BREAKDOWNS[list.id]?.parts;
  if (!kinds) return [];
  const name = list.names[position];
  const key = list.data.keys?.[position] ?? -1;
  const parts = partsOf(list.id, key);
  if (!parts) return [card(null, showCommand('Its breakdown is left out, to keep the report small.', name))];
  const wholeUs = figureOf(list, position, 'total_us');
  const phasesUs = list.data.phases?.[position];
  const lacksSpans = phasesUs && parts.every(({ rows }) => !rows.length);
  const cards = [
    phasesUs && phasesCard(phasesTable(phasesUs, wholeUs), `its ${formatTime(wholeUs)}`),
    ...(list.id === 'headers' ? includeCards(key) : []),
    ...kinds.map((kind, i) => kind && partCard(kind, parts[i], wholeUs)),
    list.id === 'headers' && includingLinesCard(key, name),
  ];
  return [
    html('div', { class: 'columns' }, cards),
    lacksSpans &&
      note('It has no trace, or none of its headers, templates and functions took long enough to be traced.'),
    parts.some(({ restCount }) => restCount) &&
      card(null, showCommand('Each table has only its longest rows.', name)),
  ];
}
