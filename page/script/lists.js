// The rankings, as lists in which a row can be found by its name or its key. Every link to figures is made here.

/**
 * @typedef {object} ListKind
 * @property {string} noun
 * @property {string} [label] On the button that chooses it.
 * @property {string} [members] The list whose rows it groups.
 * @property {string} [details] The list that has its rows' pages, if that is another.
 *
 * @typedef {object} List
 * @property {string} id
 * @property {Reply} reply
 * @property {Table} table
 * @property {ListData} data
 * @property {string[]} names By position.
 * @property {Map<string, number[]>} positionsByName Functions can share a name.
 * @property {Map<number, number>} positionByKey
 * @property {number} leftOut How many of the ranking's rows are not in the report.
 */

/** @type {Record<string, ListKind>} An id is a view, and then the value of `by` in the address. */
const LISTS = {
  units: { noun: 'unit', label: 'Each unit' },
  'units-dir': { noun: 'directory', label: 'By directory', members: 'units' },
  'units-target': { noun: 'target', label: 'By target', members: 'units' },
  headers: { noun: 'header', label: 'All' },
  'headers-project': { noun: 'header', label: "The project's own", details: 'headers' },
  'headers-dir': { noun: 'directory', label: 'By directory', members: 'headers' },
  templates: { noun: 'template', label: 'Each instance' },
  'templates-template': { noun: 'template', label: 'By template', members: 'templates' },
  functions: { noun: 'function', label: 'Each function' },
  'functions-template': { noun: 'template', label: 'By template', members: 'functions' },
  'functions-class': { noun: 'class', label: 'By class', members: 'functions' },
  passes: { noun: 'pass' },
  links: { noun: 'link' },
};

/** @type {Table} */
const NO_TABLE = { kind: 'table', key: null, title: null, columns: [], rows: [], footers: [] };

/** Its block must be unpacked. A list that the report lacks is empty. */
const listOf = remembered(
  /** @returns {List} */
  (id) => {
    /** @type {ListData} */
    const data = hasData(id) ? dataOf(id) : { reply: { facts: {}, blocks: [] } };
    const reply = readableReply(data.reply);
    const table = tableIn(reply, 'rows') ?? NO_TABLE;
    const column = columnOf(table, 'name');
    const names = table.rows.map((row) => String(row[column]));
    const positionsByName = new Map();
    names.forEach((name, i) => positionsByName.get(name)?.push(i) ?? positionsByName.set(name, [i]));
    const positionByKey = new Map(data.keys?.map((key, i) => [key, i]));
    const leftOut = Math.max(0, Number(data.count ?? reply.facts.count ?? 0) - names.length);
    return { id, reply, table, data, names, positionsByName, positionByKey, leftOut };
  },
);

/**
 * @param {List} list
 * @param {number} key
 * @returns {string | undefined}
 */
function nameOfKey(list, key) {
  return list.names[list.positionByKey.get(key) ?? -1];
}

/**
 * @param {List} list
 * @param {number} position
 * @param {string} key The column's.
 */
function figureOf({ table }, position, key) {
  return Number(table.rows[position][columnOf(table, key)] ?? 0);
}

/**
 * @param {string} id
 * @param {Changes} settings
 */
function linkToList(id, settings = {}) {
  const [view, by] = id.split('-');
  return linkTo(view, { by, ...settings });
}

/**
 * For a name that the list is known to have.
 * @param {string} id
 * @param {string} name
 */
function linkToRow(id, name) {
  return linkToList(LISTS[id].details ?? id, { name });
}

/**
 * To the first of these unpacked lists that has the name; nowhere if none has.
 * @param {string[]} ids
 * @param {string} name
 */
function linkIfListed(ids, name) {
  const id = ids.find((candidate) => listOf(candidate).positionsByName.has(name));
  return id && linkToRow(id, name);
}

/**
 * The command that prints a list.
 * @param {string} id
 */
function commandOf(id) {
  const [view, by] = id.split('-');
  return `buildtally ${view}${by === 'project' ? ' --project' : by ? ` --by ${by}` : ''}`;
}

/**
 * Says what the list lacks, if anything.
 * @param {List} list
 */
function leftOutNote({ id, names, data, leftOut }) {
  if (!leftOut) return null;
  const slowest = data.slowest ?? names.length;
  const others = names.length - slowest;
  return note(
    `Left out: ${formatCount(leftOut)} of ${formatPlural(names.length + leftOut, 'row')}. ` +
      `This report has the ${formatCount(slowest)} slowest` +
      `${others ? `, and ${formatCount(others)} more that its other pages name` : ''}; ` +
      `searching and sorting see only those. \`${commandOf(id)} -n 0\` has them all.`,
  );
}

/**
 * What the share of a list's row is a share of.
 * @param {string} id
 */
function wholeOf(id) {
  if (id === 'links') return 'all link time';
  return id === 'passes' || id.startsWith('functions') ? 'the back end' : 'all compile time';
}

/** What the summary's and the flame graph's shares are shares of. */
function wholeBuild() {
  const { total_us: compileUs, link_us: linkUs } = replyOf('summary').facts;
  return {
    us: Number(compileUs) + Number(linkUs),
    words: linkUs ? 'all compile and link time' : 'all compile time',
  };
}
