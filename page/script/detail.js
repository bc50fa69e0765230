// One unit, header, template or function.

const WIDEST_STACKS = 8;
/** @type {Record<string, string | undefined>} The others are by directory, where every name is whole. */
const FLAME_ROOTS_OF_VIEW = { headers: 'header', templates: 'phase' };

/**
 * @param {string} kind
 * @param {string} name
 */
function linkToDetail(kind, name) {
  return linkTo(`${kind}s`, { name });
}

/**
 * Its row in one of the view's rankings, as a table of its own.
 * @param {string} view
 * @param {string} name
 */
function rankingRowOf(view, name) {
  for (const { id } of RANKINGS[view]) {
    const table = tableIn(replyOf(id), 'rows');
    const row = table?.rows.find((cells) => cells[columnOf(table, 'name')] === name);
    if (table && row) return drawTable(table, { rows: [row], withoutFooters: true });
  }
  return null;
}

/**
 * The widest frames of this name, each with the way to it.
 * @param {string} root
 * @param {string} name
 */
function widestStacks(root, name) {
  const graph = flameOf(root);
  const frames = graph.filter((frame) => isNameOf(frame, name)).sort((a, b) => b.totalUs - a.totalUs);
  if (!frames.length) return null;
  return card(
    `The widest frames of ${briefLabel(frames[0])}`,
    html(
      'table',
      {},
      html(
        'tbody',
        {},
        frames.slice(0, WIDEST_STACKS).map((frame) => {
          const way = lineageOf(frame).slice(1).map(briefLabel).join(' › ');
          return html(
            'tr',
            {},
            html(
              'td',
              { class: 'name code', title: way },
              html('a', { href: linkTo('flame', { root, zoom: frame.index }) }, way),
            ),
            html('td', { class: 'figure' }, formatTime(frame.totalUs)),
          );
        }),
      ),
    ),
  );
}

/** @param {string} word */
function quotedForShell(word) {
  return /^[\w./+][\w./+-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * @param {string} view
 * @param {string} name
 */
function detailView(view, name) {
  /** @type {Reply[]} */
  const details = dataOf('details');
  const shown = details.find(({ facts }) => `${facts.kind}s` === view && facts.name === name);
  const root = FLAME_ROOTS_OF_VIEW[view] ?? 'dir';
  const frameName = view === 'templates' ? withoutArguments(name).replaceAll('<…>', () => '<$>') : name;
  const heading = card(
    null,
    html(
      'div',
      { class: 'toolbar' },
      html('a', { href: linkTo(view) }, `‹ All ${view}`),
      html('a', { href: linkTo('flame', { root, q: frameName }) }, 'Find in the flame graph'),
    ),
    html('h2', { class: 'subject' }, name),
    shown
      ? paragraphsOf(shown.blocks, 'text')
      : [
          rankingRowOf(view, name),
          drawParagraph({
            kind: 'hint',
            text: 'Only the top rows bring their full breakdown along. For this one, run:',
          }),
          drawParagraph({ kind: 'code', text: `buildtally show ${quotedForShell(name)}` }),
        ],
  );
  return [
    heading,
    html('div', { class: 'columns' }, tableCards(shown?.blocks ?? [])),
    widestStacks(root, frameName),
  ];
}
