// Who includes a header, and what it includes, as trees that can be followed to their ends.

/** Positions among a header's parts. */
const INCLUDERS = 0;
const INCLUDED = 1;
const FIRST_BRANCHES = 8;

/**
 * @param {TimedKey} row
 * @param {number} direction
 * @param {number[]} way The headers that led here, so that a cycle ends.
 * @param {boolean} isOpen
 * @returns {HTMLElement}
 */
function includeBranch({ key, totalUs, units }, direction, way, isOpen) {
  const name = nameOfKey(listOf('headers'), key);
  const parts = key ? partsOf('headers', key) : undefined;
  const canOpen = Boolean(parts?.[direction].rows.length) && !way.includes(key);
  const toggle =
    canOpen && html('button', { class: 'toggle', 'aria-label': `Follow ${name}`, 'aria-expanded': 'false' });
  const item = html(
    'li',
    {},
    html(
      'div',
      { class: 'branch' },
      toggle || html('span', { class: 'toggle' }),
      name
        ? html('a', { class: 'code', href: linkToRow('headers', name) }, name)
        : html('span', { class: 'quiet' }, '(the source file itself)'),
      name && !parts && html('small', { class: 'quiet' }, 'the rest is left out'),
      html('span', { class: 'figures' }, `${formatTime(totalUs)} · ${formatPlural(units, 'unit')}`),
    ),
  );
  if (!toggle) return item;
  /** @param {boolean} opensFirst */
  const flip = (opensFirst) => {
    const open = item.querySelector('ul');
    toggle.setAttribute('aria-expanded', String(!open));
    if (open) open.remove();
    else item.append(includeTree(direction, [...way, key], opensFirst));
  };
  toggle.addEventListener('click', () => flip(false));
  if (isOpen) flip(true);
  return item;
}

/**
 * The neighbours of the last header of `way`.
 * @param {number} direction
 * @param {number[]} way
 * @param {boolean} opensFirst Follows the costliest branch to its end.
 */
function includeTree(direction, way, opensFirst) {
  const rows = partsOf('headers', way[way.length - 1])?.[direction].rows ?? [];
  // Deep in a chain that opened by itself, the other branches would hide it.
  const shown = opensFirst && way.length > 1 ? 1 : FIRST_BRANCHES;
  const showRest = () => {
    const branches = rows.slice(shown).map((row) => includeBranch(row, direction, way, false));
    more.remove();
    furnish(tree, {}, branches);
    branches[0].querySelector('a')?.focus();
  };
  const more = html(
    'li',
    {},
    html('button', { class: 'rest', click: showRest }, `${formatCount(rows.length - shown)} more`),
  );
  const tree = html(
    'ul',
    { class: 'tree' },
    rows.slice(0, shown).map((row, i) => includeBranch(row, direction, way, opensFirst && i === 0)),
    rows.length > shown && more,
  );
  return tree;
}

/** @param {number} key */
function includeCards(key) {
  return [
    { id: 'includers', title: 'Included by', direction: INCLUDERS },
    { id: 'included', title: 'It includes', direction: INCLUDED },
  ].map(
    ({ id, title, direction }) =>
      Boolean(partsOf('headers', key)?.[direction].rows.length) &&
      card(
        title,
        html('div', { id, class: 'scroller' }, includeTree(direction, [key], direction === INCLUDERS)),
        html(
          'p',
          { class: 'quiet' },
          'Each row is one file including another: the time of the included one, over all units that first reach it so.',
        ),
      ),
  );
}

/**
 * @param {number} key
 * @param {string} name
 */
function includingLinesCard(key, name) {
  /** @type {Reply | undefined} */
  const reply = dataOf('including-lines')[key];
  const title = 'Lines that keep it in';
  if (!reply)
    return card(title, showCommand('These are left out, as finding them reads the whole build.', name));
  const link = (/** @type {string} */ place) => linkIfListed(['headers', 'units'], withoutLine(place));
  const blocks = reply.blocks.filter(isDrawn);
  return (
    blocks.length > 0 &&
    card(
      title,
      blocks.map((block) => (block.kind === 'table' ? drawTable(block, { link }) : drawParagraph(block))),
    )
  );
}

/** @param {string} place As in `a.h:12`. */
function withoutLine(place) {
  return place.replace(/:\d+$/, '');
}
