// The daemon's data, which stands in the page as compressed blocks of JSON that are unpacked when first wanted.

/**
 * @typedef {string | number | boolean | null} Cell
 * @typedef {{key: ?string, label: ?string, type: string}} Column
 * @typedef {{kind: 'table', key: ?string, title: ?string, columns: Column[], rows: Cell[][], footers: Cell[][]}} Table
 * @typedef {{kind: 'title' | 'text' | 'code' | 'note' | 'hint', text: string}} Paragraph
 * @typedef {Table | Paragraph} Block
 * @typedef {{facts: Record<string, Cell>, blocks: Block[], failed?: boolean}} Reply
 * @typedef {{title: string, build: string, built_us: number, version: string, is_partial: boolean, phases: string[], kinds: string[]}} About
 *
 * @typedef {object} ListData The block of a ranking. Its arrays have an item for each row of the reply's table.
 * @property {Reply} reply
 * @property {number} [count] Of the ranking's rows, whether they are in the report or not.
 * @property {number} [slowest] How many of the first rows follow each other without a gap.
 * @property {number[]} [keys] What breakdowns and groups know a row by. Groups of units go by their names.
 * @property {Record<string, (number | string)[]>} [groups] By list of groups: the key of the row's group.
 * @property {number[]} [members] How many a group has.
 * @property {number[][]} [phases] A unit's time in each phase.
 * @property {string[]} [missed] The units that have no row.
 */

/**
 * Remembers the result for each key.
 * @template T
 * @param {(key: string) => T} make
 * @returns {(key: string) => T}
 */
function remembered(make) {
  const results = new Map();
  return (key) => {
    if (!results.has(key)) results.set(key, make(key));
    return results.get(key);
  };
}

/** @param {string} id */
function hasData(id) {
  return document.getElementById(`data-${id}`) !== null;
}

/** @type {Map<string, any>} */
const unpacked = new Map();

const unpackBlock = remembered(async (id) => {
  const binary = atob((byId(`data-${id}`).textContent ?? '').replaceAll('-', '+').replaceAll('_', '/'));
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'));
  unpacked.set(id, await new Response(json).json());
});

/**
 * Readies blocks for dataOf(). Those that the report lacks are skipped.
 * @param {string[]} ids
 */
async function unpack(ids) {
  await Promise.all(ids.filter(hasData).map(unpackBlock));
}

/** @param {string} id */
function dataOf(id) {
  if (!unpacked.has(id)) throw new Error(`the block '${id}' is not unpacked`);
  return unpacked.get(id);
}

/** @returns {About} */
function about() {
  return dataOf('about');
}

/**
 * A failure becomes a reply that says what went wrong.
 * @param {Reply & {error?: {message: string, hint: ?string}}} data
 * @returns {Reply}
 */
function readableReply(data) {
  if (!data.error) return data;
  const { message, hint } = data.error;
  /** @type {Block[]} */
  const blocks = [{ kind: 'text', text: message[0].toUpperCase() + message.slice(1) + '.' }];
  return { facts: {}, blocks: hint ? [...blocks, { kind: 'hint', text: hint }] : blocks, failed: true };
}

/** @param {string} id */
function replyOf(id) {
  return readableReply(dataOf(id).reply);
}

/**
 * @param {Reply} reply
 * @param {string} key
 */
function tableIn(reply, key) {
  return reply.blocks.filter((block) => block.kind === 'table').find((table) => table.key === key);
}

/**
 * -1 where there is none.
 * @param {Table} table
 * @param {?string} key
 */
function columnOf(table, key) {
  return key === null ? -1 : table.columns.findIndex((column) => column.key === key);
}

/**
 * The rows as `--json` prints them.
 * @param {Table | undefined} table
 * @returns {Record<string, any>[]}
 */
function recordsOf(table) {
  return table?.rows.map((row) => Object.fromEntries(table.columns.map(({ key }, i) => [key, row[i]]))) ?? [];
}
