// The daemon's answers, which stand in the page as JSON and are parsed when first wanted.

/**
 * @typedef {string | number | boolean | null} Cell
 * @typedef {{key: ?string, label: ?string, type: string}} Column
 * @typedef {{kind: 'table', key: ?string, title: ?string, columns: Column[], rows: Cell[][], footers: Cell[][]}} Table
 * @typedef {{kind: 'title' | 'text' | 'code' | 'note' | 'hint', text: string}} Paragraph
 * @typedef {Table | Paragraph} Block
 * @typedef {{facts: Record<string, Cell>, blocks: Block[], failed?: boolean}} Reply
 * @typedef {{title: string, build: string, built_us: number, version: string, is_partial: boolean, phases: string[], kinds: string[]}} About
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

const dataOf = remembered((id) => JSON.parse(byId(`data-${id}`).textContent ?? ''));

/** @returns {About} */
function about() {
  return dataOf('about');
}

/**
 * A failure becomes a reply that says what went wrong.
 * @param {string} id
 * @returns {Reply}
 */
function replyOf(id) {
  const data = dataOf(id);
  if (!data.error) return data;
  const { message, hint } = data.error;
  /** @type {Block[]} */
  const blocks = [{ kind: 'text', text: message[0].toUpperCase() + message.slice(1) + '.' }];
  return { facts: {}, blocks: hint ? [...blocks, { kind: 'hint', text: hint }] : blocks, failed: true };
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
