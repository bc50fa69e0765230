// Any reply of the daemon's, as tables and paragraphs.

/**
 * @typedef {(code: string, sentence: string) => string | undefined} CodeLinker Where a name in a sentence leads.
 *
 * @typedef {object} TableOptions
 * @property {(name: string) => string | undefined} [link] Where a row's name leads, if anywhere.
 * @property {CodeLinker} [linkCode]
 * @property {string} [whole] What its shares are shares of.
 * @property {boolean} [withoutNames]
 * @property {Cell[][]} [rows] To show in place of the table's own.
 * @property {boolean} [withoutFooters]
 * @property {{key: ?string, isAscending: boolean}} [order] Makes the headings buttons that sort.
 */

/** Bars are scaled to the largest share, but a small one must look small. */
const LEAST_FULL_BAR_PERCENT = 20;

/** Columns whose text may run over several lines. */
const SENTENCE_KEYS = ['text', 'subject', 'cause'];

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
 * @param {string | undefined} href
 * @param {{brief: string, difference?: string}} shown
 */
function drawName(name, column, href, { brief, difference } = { brief: name }) {
  return html(
    'td',
    { class: columnClass(column), title: name },
    html(href ? 'a' : 'span', { href, dir: 'ltr' }, brief),
    difference && [' ', html('span', { class: 'difference' }, difference)],
  );
}

/**
 * The daemon's sentences have names and commands between backticks.
 * @param {string} text
 * @param {CodeLinker} [link]
 */
function withCode(text, link) {
  return text.split(/`([^`]+)`/).map((piece, i) => {
    if (i % 2 === 0) return piece;
    const code = html('code', { title: piece.length > LONGEST_SHOWN_NAME && piece }, shortName(piece));
    const href = link?.(piece, text);
    return href ? html('a', { href }, code) : code;
  });
}

/**
 * @param {Cell} cell
 * @param {Column} column
 * @param {number} fullBarPercent 0 for no bar.
 * @param {CodeLinker} [linkCode]
 */
function drawCell(cell, column, fullBarPercent, linkCode) {
  const isChange = column.type.endsWith('_change') && Boolean(cell);
  const direction = isChange ? (Number(cell) > 0 ? ' worse' : ' better') : '';
  const filled = fullBarPercent ? Math.min(100, (100 * Number(cell)) / fullBarPercent) : 0;
  const bar =
    column.type === 'share' && html('span', { class: 'bar' }, html('span', { style: `width:${filled}%` }));
  const attributes = { class: columnClass(column) + direction, 'data-label': cell !== null && column.label };
  return html('td', attributes, withCode(formatCell(cell, column.type), linkCode), bar);
}

/**
 * @param {Table} table
 * @param {(Column & {index: number})[]} columns
 * @param {TableOptions} options
 */
function drawRows(table, columns, { rows = table.rows, link, linkCode }) {
  const share = table.columns.findIndex(({ type }) => type === 'share');
  const fullBar = table.rows.reduce(
    (most, row) => Math.max(most, Number(row[share] ?? 0)),
    LEAST_FULL_BAR_PERCENT,
  );
  const names = columns
    .filter(({ type }) => type === 'name')
    .flatMap(({ index }) => rows.map((row) => String(row[index])));
  const shown = shownNames(names);
  return rows.map((row) =>
    html(
      'tr',
      { class: table.key === 'phases' && phaseClass(String(row[columnOf(table, 'name')])) },
      columns.map((column) => {
        const cell = row[column.index];
        return typeof cell === 'string' && columnClass(column).startsWith('name')
          ? drawName(cell, column, column.key === 'name' ? link?.(cell) : undefined, shown.get(cell))
          : drawCell(cell, column, fullBar, linkCode);
      }),
    ),
  );
}

/**
 * @param {Table} table
 * @param {TableOptions} options
 */
function drawTable(table, options = {}) {
  const columns = drawnColumns(table).filter(({ key }) => !options.withoutNames || key !== 'name');
  const headings = columns.map((column) => drawHeading(column, options.order));
  const footers = table.footers.map((row) =>
    html(
      'tr',
      {},
      columns.map((column) => drawCell(row[column.index], column, 0)),
    ),
  );
  const hasSentences = columns.some((column) => columnClass(column) === 'sentence');
  return html(
    'div',
    { class: 'scroller' },
    html(
      'table',
      { 'data-key': table.key, class: hasSentences && 'sentences' },
      options.whole && html('caption', {}, `Shares are of ${options.whole}.`),
      columns.some(({ label }) => label) && html('thead', {}, html('tr', {}, headings)),
      html('tbody', {}, drawRows(table, columns, options)),
      !options.withoutFooters && html('tfoot', {}, footers),
    ),
  );
}

/** @param {Block} block */
function isDrawn(block) {
  return block.kind === 'table' ? drawnColumns(block).length > 0 : block.text !== '';
}

/**
 * @param {Paragraph} paragraph
 * @param {CodeLinker} [linkCode]
 */
function drawParagraph({ kind, text }, linkCode) {
  if (kind === 'title') return html('h3', {}, text);
  if (kind === 'code') return codeToCopy(text);
  return html('p', { class: kind }, kind !== 'text' && html('b', {}, `${kind} `), withCode(text, linkCode));
}

/** @param {string} text */
function note(text) {
  return drawParagraph({ kind: 'note', text });
}

/**
 * @param {Block[]} blocks
 * @param {TableOptions} options
 * @returns {Child[]}
 */
function drawBlocks(blocks, options = {}) {
  return blocks
    .filter(isDrawn)
    .flatMap((block) =>
      block.kind === 'table'
        ? [block.title && html('h3', {}, block.title), drawTable(block, options)]
        : [drawParagraph(block, options.linkCode)],
    );
}

/**
 * @param {Block[]} blocks
 * @param {...Paragraph['kind']} kinds
 */
function paragraphsOf(blocks, ...kinds) {
  return drawBlocks(blocks.filter((block) => block.kind !== 'table' && kinds.includes(block.kind)));
}
