// Rankings that can be sorted and searched.

const FIRST_ROWS = 100;
/** A browser takes about a second to lay out so many. */
const MOST_ROWS_AT_ONCE = 2000;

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
 * @param {number} shown
 * @param {number} count
 * @param {(limit: number) => void} show
 */
function moreButton(shown, count, show) {
  const label =
    count - shown > MOST_ROWS_AT_ONCE
      ? `Show ${formatCount(MOST_ROWS_AT_ONCE)} more of ${formatCount(count)} rows`
      : `Show all ${formatCount(count)} rows`;
  return (
    count > shown && html('button', { class: 'more', click: () => show(shown + MOST_ROWS_AT_ONCE) }, label)
  );
}

/**
 * A table with its search box, in the order and at the length that the address says.
 * @param {Table} table
 * @param {TableOptions & {controls?: Child, remark?: Child}} options
 */
function searchableTable(table, { controls, remark, ...options }) {
  const { settings } = currentRoute();
  const order = { key: settings.sort ?? table.columns[0].key, isAscending: settings.order === 'up' };
  const sorted = settings.sort ? sortedRows(table, order) : table.rows;
  const searched = [columnOf(table, 'name'), columnOf(table, 'target')].filter((column) => column >= 0);
  const body = html('div');
  const count = html('span', { class: 'quiet', id: 'count', role: 'status' });

  /** @param {string} text */
  const show = (text) => {
    const limit = Math.max(FIRST_ROWS, Number(currentRoute().settings.rows) || 0);
    const matches = nameMatcher(text);
    const rows = text ? sorted.filter((row) => searched.some((i) => matches(String(row[i] ?? '')))) : sorted;
    const withoutFooters = rows.length > limit || text !== '';
    count.textContent = `${text ? `${formatCount(rows.length)} of ` : ''}${formatPlural(sorted.length, 'row')}`;
    refill(
      body,
      drawTable(table, { ...options, order, rows: rows.slice(0, limit), withoutFooters }),
      moreButton(limit, rows.length, (longer) => {
        noteInAddress({ rows: longer });
        show(text);
        body.querySelector('tbody')?.rows[limit].querySelector('a')?.focus();
      }),
      !rows.length &&
        note(remark ? 'No row in this report matches, but some are left out.' : 'No row matches.'),
    );
  };
  return card(
    table.title,
    html('div', { class: 'toolbar' }, controls, searchBox('Search names', show), count),
    remark,
    body,
  );
}

/** @param {string[]} names */
function missedUnitsCard(names) {
  return card(
    `Left out: ${formatPlural(names.length, 'unit')} without figures`,
    html(
      'p',
      {},
      withCode('They are not built, have failed, or have no trace. `buildtally status` says which.'),
    ),
    html('pre', { tabindex: 0 }, names.join('\n')),
  );
}

/**
 * @param {string} view
 * @param {Settings} settings
 */
async function rankingView(view, settings) {
  const ids = Object.keys(LISTS).filter((id) => id.split('-')[0] === view);
  const chosen = chosenOf(ids, `${view}-${settings.by}`);
  const id = ids[chosen];
  if (settings.name) return detailView(LISTS[id].details ?? id, settings.name);
  await unpack([id]);
  const list = listOf(id);
  const { reply, table, data } = list;
  const controls =
    ids.length > 1 &&
    choices(
      'Rows',
      ids.map((other) => [LISTS[other].label ?? '', { by: other.split('-')[1], rows: undefined }]),
      chosen,
    );
  if (!table.rows.length)
    return [controls && html('div', { class: 'toolbar' }, controls), ...emptyView(reply)];
  return [
    searchableTable(table, {
      link: (name) => linkToRow(id, name),
      whole: wholeOf(id),
      controls,
      remark: leftOutNote(list),
    }),
    data.missed?.length ? missedUnitsCard(data.missed) : null,
    ...drawBlocks(reply.blocks.filter((block) => block !== table)),
  ];
}
