// Any reply of the daemon's, as tables and paragraphs.

/**
 * @typedef {object} TableOptions
 * @property {(name: string) => string | undefined} [link] Where a row's name leads, if anywhere.
 * @property {Cell[][]} [rows] To show in place of the table's own.
 * @property {boolean} [withoutFooters]
 * @property {{key: ?string, isAscending: boolean}} [order] Makes the headings buttons that sort.
 */

/** Bars are scaled to the largest share, but a small one must look small. */
const LEAST_FULL_BAR_PERCENT = 20;
/** Template arguments are dropped from a longer name; its tooltip has them. */
const LONGEST_WHOLE_NAME = 110;

/** Columns whose text may run over several lines. */
const SENTENCE_KEYS = ['text', 'subject', 'cause'];

/** @type {Record<string, string | undefined>} What the names in a table are, by the table's key. */
const KINDS_OF_NAME = {
  top_units: 'unit',
  in_units: 'unit',
  top_headers: 'header',
  headers: 'header',
  includes: 'header',
  top_templates: 'template',
  templates: 'template',
  set_off_by: 'template',
  sets_off: 'template',
  top_functions: 'function',
  functions: 'function',
};

/**
 * The command line puts the name last, where it may run long; on a page it comes first.
 * @param {Table} table
 */
function drawnColumns(table) {
  const rows = table.rows.length ? table.rows : table.footers;
  const drawn = table.columns
    .map((column, index) => ({ ...column, index }))
    .filter(({ label, index }) => label !== null && rows.some((row) => row[index] !== null));
  return [...drawn.filter(({ key }) => key === 'name'), ...drawn.filter(({ key }) => key !== 'name')];
}

/** @param {Column} column */
function columnClass({ key, type }) {
  if (type === 'name' || type === 'path') return `name code${type === 'path' ? ' path' : ''}`;
  if (FIGURE_FORMATS[type]) return `figure ${type}`;
  return key === 'name' ? 'name' : SENTENCE_KEYS.includes(key ?? '') ? 'sentence' : 'words';
}

/**
 * @param {Column} column
 * @param {TableOptions['order']} order
 */
function drawHeading(column, order) {
  const { key, label, type } = column;
  if (!order || !key) return html('th', { class: columnClass(column) }, label);
  const isSorted = order.key === key;
  const turnsAscending = isSorted ? !order.isAscending : !FIGURE_FORMATS[type];
  const click = () => goWith({ sort: key, order: turnsAscending ? 'up' : undefined });
  return html(
    'th',
    { class: columnClass(column), 'aria-sort': isSorted && (order.isAscending ? 'ascending' : 'descending') },
    html('button', { id: `sort-${key}`, click }, label),
  );
}

/**
 * @param {string} name
 * @param {Column} column
 * @param {TableOptions['link']} link
 */
function drawName(name, column, link) {
  const shown = column.type === 'name' && name.length > LONGEST_WHOLE_NAME ? withoutArguments(name) : name;
  const isLabel = /^\(.*\)$/.test(name) && !name.includes('::');
  const href = !isLabel && link?.(name);
  return html(
    'td',
    { class: columnClass(column), title: name },
    html(href ? 'a' : 'span', { href, dir: 'ltr' }, shown),
  );
}

/**
 * The daemon's sentences have names and commands between backticks.
 * @param {string} text
 */
function withCode(text) {
  return text.split(/`([^`]+)`/).map((piece, i) => (i % 2 ? html('code', {}, piece) : piece));
}

/**
 * @param {Cell} cell
 * @param {Column} column
 * @param {number} fullBarPercent 0 for no bar.
 */
function drawCell(cell, column, fullBarPercent) {
  const isChange = column.type.endsWith('_change') && Boolean(cell);
  const direction = isChange ? (Number(cell) > 0 ? ' worse' : ' better') : '';
  const filled = fullBarPercent ? Math.min(100, (100 * Number(cell)) / fullBarPercent) : 0;
  const bar =
    column.type === 'share' && html('span', { class: 'bar' }, html('span', { style: `width:${filled}%` }));
  return html('td', { class: columnClass(column) + direction }, withCode(formatCell(cell, column.type)), bar);
}

/**
 * @param {Table} table
 * @param {TableOptions} options
 */
function drawTable(table, options = {}) {
  const columns = drawnColumns(table);
  const kind = KINDS_OF_NAME[table.key ?? ''];
  const link = options.link ?? (kind ? (/** @type {string} */ name) => linkToDetail(kind, name) : undefined);
  const share = table.columns.findIndex(({ type }) => type === 'share');
  const fullBar = table.rows.reduce(
    (most, row) => Math.max(most, Number(row[share] ?? 0)),
    LEAST_FULL_BAR_PERCENT,
  );

  /** @param {Cell[]} row */
  const drawRow = (row) =>
    html(
      'tr',
      { class: table.key === 'phases' && phaseClass(String(row[columnOf(table, 'name')])) },
      columns.map((column) => {
        const cell = row[column.index];
        const isName = typeof cell === 'string' && columnClass(column).startsWith('name');
        return isName
          ? drawName(cell, column, column.key === 'name' ? link : undefined)
          : drawCell(cell, column, fullBar);
      }),
    );
  /** @param {Cell[]} row */
  const drawFooter = (row) =>
    html(
      'tr',
      {},
      columns.map((column) => drawCell(row[column.index], column, 0)),
    );

  return html(
    'div',
    { class: 'scroller' },
    html(
      'table',
      { 'data-key': table.key },
      columns.some(({ label }) => label) &&
        html(
          'thead',
          {},
          html(
            'tr',
            {},
            columns.map((column) => drawHeading(column, options.order)),
          ),
        ),
      html('tbody', {}, (options.rows ?? table.rows).map(drawRow)),
      !options.withoutFooters && html('tfoot', {}, table.footers.map(drawFooter)),
    ),
  );
}

/** @param {Block} block */
function isDrawn(block) {
  return block.kind === 'table' ? drawnColumns(block).length > 0 : block.text !== '';
}

/** @param {Paragraph} paragraph */
function drawParagraph({ kind, text }) {
  if (kind === 'title') return html('h3', {}, text);
  if (kind === 'code') return html('pre', { tabindex: 0 }, text);
  return html('p', { class: kind }, kind !== 'text' && html('b', {}, `${kind} `), withCode(text));
}

/**
 * @param {Block} block
 * @returns {Child[]}
 */
function drawBlock(block) {
  if (block.kind !== 'table') return [drawParagraph(block)];
  return [block.title && html('h3', {}, block.title), drawTable(block)];
}

/** @param {Block[]} blocks */
function drawBlocks(blocks) {
  return blocks.filter(isDrawn).flatMap(drawBlock);
}

/**
 * A card for each table that has rows.
 * @param {Block[]} blocks
 */
function tableCards(blocks) {
  return blocks
    .filter((block) => block.kind === 'table')
    .filter(isDrawn)
    .map((table) => card(table.title, drawTable(table)));
}

/**
 * @param {Block[]} blocks
 * @param {...Paragraph['kind']} kinds
 */
function paragraphsOf(blocks, ...kinds) {
  return drawBlocks(blocks.filter((block) => block.kind !== 'table' && kinds.includes(block.kind)));
}
