// The page of one row of a ranking: its figures, its breakdown or its members, and its frames.

const WIDEST_STACKS = 8;

/** @type {Record<string, string | undefined>} By list: the flame graph that has frames of its names. */
const FLAME_ROOTS_OF_LIST = {
  units: 'dir',
  links: 'dir',
  headers: 'header',
  templates: 'dir',
  'templates-template': 'phase',
  functions: 'dir',
  'functions-template': 'phase',
  passes: 'bottom-up',
};

/**
 * The widest frames of a name, each with the way to it.
 * @param {string} root
 * @param {Frame[]} frames
 */
function widestStacks(root, frames) {
  if (!frames.length) return note('The flame graph has no frame of this name: it leaves out the smallest.');
  const widest = [...frames].sort((a, b) => b.totalUs - a.totalUs).slice(0, WIDEST_STACKS);
  const rows = widest.map((frame) =>
    html(
      'tr',
      {},
      html(
        'td',
        { class: 'name code' },
        html(
          'a',
          { href: linkTo('flame', { root, zoom: frame.index }) },
          lineageOf(frame).slice(1).map(briefLabel).join(' › '),
        ),
      ),
      html('td', { class: 'figure' }, formatTime(frame.totalUs)),
    ),
  );
  return card('Its widest frames in the flame graph', html('table', {}, html('tbody', {}, rows)));
}

/**
 * @param {List} groups
 * @param {number[]} positions
 * @param {List} members
 */
function membersCard(groups, positions, members) {
  const wanted = new Set(positions.map((i) => groups.data.keys?.[i] ?? groups.names[i]));
  const groupOfRow = members.data.groups?.[groups.id] ?? [];
  const rows = members.table.rows.filter((_, i) => wanted.has(groupOfRow[i]));
  const count = positions.reduce((sum, i) => sum + (groups.data.members?.[i] ?? 0), 0);
  const { noun } = LISTS[members.id];
  const remark =
    count > rows.length &&
    note(
      `Left out: ${formatCount(count - rows.length)} of its ${formatPlural(count, noun)}, to keep the report small. ` +
        `\`${commandOf(members.id)} PATTERN\` finds them.`,
    );
  const table = { ...members.table, key: 'members', title: `Its ${members.id}`, rows, footers: [] };
  if (!rows.length) return card(table.title, remark);
  return searchableTable(table, {
    link: (name) => linkToRow(members.id, name),
    whole: wholeOf(members.id),
    remark,
  });
}

/**
 * Links to the groups that a row is in.
 * @param {List} list
 * @param {number} position
 */
function groupLinks({ data }, position) {
  return Object.entries(data.groups ?? {}).map(([id, { [position]: group }]) => {
    const name = typeof group === 'string' ? group : nameOfKey(listOf(id), group);
    return name && html('a', { href: linkToRow(id, name), title: name }, `Its ${LISTS[id].noun}`);
  });
}

/**
 * The rankings give back-end time as a share of the back end, and the summary as a share of all.
 * @param {List} list
 * @param {number[]} positions
 */
function shareOfBuild(list, positions) {
  const { us, words } = wholeBuild();
  const shares = positions.map((i) => formatShare(figureOf(list, i, 'total_us'), us));
  return (
    wholeOf(list.id) !== words &&
    html('p', { class: 'quiet', id: 'of-build' }, `That is ${shares.join(' and ')} of ${words}.`)
  );
}

/**
 * @param {string} id
 * @param {string} name
 */
async function detailView(id, name) {
  const root = FLAME_ROOTS_OF_LIST[id];
  const { members, noun } = LISTS[id];
  const groups = Object.keys(LISTS).filter((other) => LISTS[other].members === id);
  await unpack([
    id,
    members ?? id,
    'including-lines',
    ...groups,
    ...breakdownBlocks(id),
    ...(root ? flameBlocks(root) : []),
  ]);
  const list = listOf(id);
  const positions = list.positionsByName.get(name) ?? [];
  const back = html('a', { href: linkToList(id) }, '‹ The ranking');
  const subject = html('h2', { class: 'subject' }, name);
  if (!positions.length)
    return [card(null, back, subject, note(`This report has no ${noun} of this name.`), leftOutNote(list))];
  const frames = root
    ? flameOf(root).filter((frame) => frame.name === name && LISTS_OF_FRAME[frame.kind]?.includes(id))
    : [];
  const figures = {
    ...list.table,
    key: 'figures',
    rows: positions.map((i) => list.table.rows[i]),
    footers: [],
  };
  const find =
    frames.length > 0 && html('a', { href: linkTo('flame', { root, q: name }) }, 'Find in the flame graph');
  return [
    card(
      null,
      html('div', { class: 'toolbar' }, back, groupLinks(list, positions[0]), find),
      subject,
      drawTable(figures, { whole: wholeOf(id), withoutNames: true }),
      shareOfBuild(list, positions),
      positions.length > 1 &&
        note(`${positions.length} rows have this name, as a constructor's variants do.`),
    ),
    ...positions.flatMap((position) => breakdownCards(list, position)),
    members && membersCard(list, positions, listOf(members)),
    root && widestStacks(root, frames),
  ];
}
