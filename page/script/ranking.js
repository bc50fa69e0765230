// Rankings that can be sorted and searched.

/** @typedef {{id: string, label?: string, link?: TableOptions['link']}} Grouping */

const FIRST_ROWS = 100;

/**
 * @param {string} id
 * @param {string} label
 * @param {string} kind
 * @returns {Grouping} One whose rows open their details.
 */
function ofKind(id, label, kind) {
  return { id, label, link: (name) => linkToDetail(kind, name) };
}

/**
 * @param {string} view
 * @param {string} by
 * @param {string} label
 * @returns {Grouping} One whose rows lead to their members.
 */
function ofGroups(view, by, label) {
  return {
    id: `${view}-${by}`,
    label,
    link: (name) => linkTo(view, by === 'class' ? { q: `${name}::` } : { [by]: name }),
  };
}

/**
 * The rows of the directory or target that the address names, if it names one.
 * @param {Table} table
 * @param {Settings} settings
 */
function membersOf(table, { dir, target }) {
  const [name, ownTarget] = [columnOf(table, 'name'), columnOf(table, 'target')];
  return table.rows.filter(
    (row) => (!dir || directoryOf(String(row[name])) === dir) && (!target || row[ownTarget] === target),
  );
}

/** @type {Record<string, Grouping[]>} */
const RANKINGS = {
  units: [
    ofKind('units', 'Each unit', 'unit'),
    ofGroups('units', 'dir', 'By directory'),
    ofGroups('units', 'target', 'By target'),
  ],
  headers: [
    ofKind('headers', 'All', 'header'),
    ofKind('headers-project', "The project's own", 'header'),
    ofGroups('headers', 'dir', 'By directory'),
  ],
  templates: [
    ofKind('templates', 'Each instance', 'template'),
    ofKind('templates-template', 'By template', 'template'),
  ],
  functions: [ofKind('functions', 'Each function', 'function'), ofGroups('functions', 'class', 'By class')],
  passes: [{ id: 'passes', link: (name) => linkToFrames('bottom-up', name) }],
  links: [{ id: 'links' }],
};

/**
 * What is not known comes last either way, and ties keep the daemon's order.
 * @param {Table} table
 * @param {NonNullable<TableOptions['order']>} order
 */
function sortedRows(table, { key, isAscending }) {
  const column = columnOf(table, key);
  if (column < 0) return table.rows;
  return [...table.rows].sort(({ [column]: a }, { [column]: b }) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return (Number(a > b) - Number(a < b)) * (isAscending ? 1 : -1);
  });
}

/**
 * A table with its search box, in the order that the address says.
 * @param {Table} table
 * @param {{link?: TableOptions['link'], controls?: Child, command: string}} options
 */
function searchableTable(table, { link, controls, command }) {
  const { settings } = currentRoute();
  const order = { key: settings.sort ?? table.columns[0].key, isAscending: settings.order === 'up' };
  const sorted = settings.sort ? sortedRows(table, order) : table.rows;
  const searched = [columnOf(table, 'name'), columnOf(table, 'target')];
  const body = html('div');
  const count = html('span', { class: 'quiet', role: 'status' });

  /**
   * @param {string} text
   * @param {number} limit
   */
  const show = (text, limit = FIRST_ROWS) => {
    const part = text.toLowerCase();
    const rows = sorted.filter((row) =>
      searched.some((i) =>
        String(row[i] ?? '')
          .toLowerCase()
          .includes(part),
      ),
    );
    const isCut = rows.length > limit;
    const showAll = () => {
      show(text, Infinity);
      body.querySelectorAll('a')[limit]?.focus();
    };
    count.textContent = `${text ? `${formatCount(rows.length)} of ` : ''}${formatPlural(sorted.length, 'row')}`;
    refill(
      body,
      drawTable(table, { link, order, rows: rows.slice(0, limit), withoutFooters: isCut || text !== '' }),
      isCut && html('button', { class: 'more', click: showAll }, `Show all ${formatCount(rows.length)} rows`),
      !rows.length &&
        drawParagraph({
          kind: 'note',
          text: `No row in this report matches. \`buildtally ${command}\` has them all.`,
        }),
    );
  };
  return card(
    table.title,
    html('div', { class: 'toolbar' }, controls, searchBox('Search names', show), count),
    body,
  );
}

/**
 * @param {string} view
 * @param {Settings} settings
 */
function rankingView(view, settings) {
  const groupings = RANKINGS[view];
  const chosen = chosenOf(
    groupings.map(({ id }) => id),
    `${view}-${settings.by}`,
  );
  const reply = replyOf(groupings[chosen].id);
  const table = tableIn(reply, 'rows');
  const controls =
    groupings.length > 1 &&
    choices(
      'Rows',
      groupings.map(({ id, label = '' }) => [
        label,
        { by: id.split('-')[1], q: undefined, dir: undefined, target: undefined },
      ]),
      chosen,
    );
  if (!table?.rows.length)
    return [controls && html('div', { class: 'toolbar' }, controls), ...emptyView(reply)];
  const group = settings.dir ?? settings.target;
  const shown = group
    ? { ...table, title: `In ${group}`, rows: membersOf(table, settings), footers: [] }
    : table;
  return [
    searchableTable(shown, { link: groupings[chosen].link, controls, command: `${view} PATTERN` }),
    ...drawBlocks(reply.blocks.filter((block) => block !== table)),
  ];
}
