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
 * Nowhere, where the name is too small to have a frame.
 * @param {string} root
 * @param {string} name
 */
function linkToFrames(root, name) {
  return flameOf(root).some((frame) => isNameOf(frame, name))
    ? linkTo('flame', { root, q: name })
    : undefined;
}

/**
 * Its rows in one of the view's rankings, as a table of their own. Functions can share a name.
 * @param {string} view
 * @param {string} name
 */
function rankingRowOf(view, name) {
  for (const { id } of RANKINGS[view]) {
    const table = tableIn(replyOf(id), 'rows');
    const rows = table?.rows.filter((cells) => cells[columnOf(table, 'name')] === name);
    if (table && rows?.length) return drawTable(table, { rows, withoutFooters: true });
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
    `The widest frames of ${name.includes('<$>') ? 'all instances of ' : ''}${briefLabel(frames[0])}`,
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
  const frames = linkToFrames(root, frameName);
  const heading = card(
    null,
    html(
      'div',
      { class: 'toolbar' },
      html('a', { href: linkTo(view) }, `‹ All ${view}`),
      frames && html('a', { href: frames }, 'Find in the flame graph'),
    ),
    html('h2', { class: 'subject' }, name),
    shown
      ? paragraphsOf(shown.blocks, 'text', 'note')
      : [
          rankingRowOf(view, name) ??
            drawParagraph({ kind: 'text', text: 'No ranking in this report has this name.' }),
          drawParagraph({
            kind: 'hint',
            text: 'Only the top rows bring their full breakdown along. For this one, run this, with the options of the report:',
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
