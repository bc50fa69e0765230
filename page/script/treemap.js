// Directories and units as nested boxes, with area for time.

/**
 * @typedef {object} Place A directory or a unit.
 * @property {string} kind
 * @property {string} name
 * @property {number} totalUs
 * @property {number[]} phasesUs
 * @property {?Place} parent
 * @property {Place[]} children Largest first.
 */

const DIRECTORY_HEAD_PX = 20;
const DIRECTORY_EDGE_PX = 2;
const BOX_LINE_PX = 14;
const BOX_CHARACTER_PX = 6.2;
const SMALLEST_BOX_PX = 3;

/**
 * @param {string} kind
 * @param {string} name
 * @param {?Place} parent
 */
function addPlace(kind, name, parent) {
  /** @type {Place} */
  const place = { kind, name, totalUs: 0, phasesUs: about().phases.map(() => 0), parent, children: [] };
  parent?.children.push(place);
  return place;
}

/** The directories by their paths, which end with a slash. That of the whole is empty. */
function directoriesOfUnits() {
  const units = listOf('units');
  const directories = new Map([['', addPlace('all', 'all units', null)]]);
  /** @type {(path: string) => Place} */
  const directoryAt = (path) => {
    const place =
      directories.get(path) ??
      addPlace('directory', path, directoryAt(path.slice(0, -baseName(path).length)));
    directories.set(path, place);
    return place;
  };
  units.names.forEach((name, i) => {
    const totalUs = figureOf(units, i, 'total_us');
    if (!totalUs) return;
    const path = String(units.data.groups?.['units-dir'][i]).replace(/\/?$/, '/');
    for (const place of lineageOf(addPlace('unit', name, directoryAt(path === './' ? '' : path)))) {
      place.totalUs += totalUs;
      units.data.phases?.[i].forEach((us, phase) => (place.phasesUs[phase] += us));
    }
  });
  for (const { children } of directories.values()) children.sort((a, b) => b.totalUs - a.totalUs);
  return directories;
}

/** @param {Place} place */
function longestPhase({ phasesUs }) {
  return about().phases[phasesUs.indexOf(Math.max(...phasesUs))];
}

/**
 * Where a directory's contents go, or null where the box is too small to show them.
 * @param {Box} box
 */
function insideOf({ x, y, width, height }) {
  if (width < 2 * DIRECTORY_HEAD_PX || height < 2 * DIRECTORY_HEAD_PX) return null;
  return {
    x: x + DIRECTORY_EDGE_PX,
    y: y + DIRECTORY_HEAD_PX,
    width: width - 2 * DIRECTORY_EDGE_PX,
    height: height - DIRECTORY_HEAD_PX - DIRECTORY_EDGE_PX,
  };
}

/**
 * Outer boxes come before those inside them.
 * @param {Place} top
 * @param {Box} whole
 */
function layOutTreemap(top, whole) {
  const placed = [{ place: top, box: whole, isOpen: false }];
  for (const outer of placed) {
    const { kind, children } = outer.place;
    const inside = outer.place === top ? whole : kind === 'directory' && insideOf(outer.box);
    if (!inside) continue;
    outer.isOpen = true;
    squarify(
      children.map(({ totalUs }) => totalUs),
      inside,
    ).forEach((box, i) => {
      if (Math.min(box.width, box.height) >= SMALLEST_BOX_PX)
        placed.push({ place: children[i], box, isOpen: false });
    });
  }
  return placed;
}

/**
 * Infinity where a word is too long for a line.
 * @param {string[]} words
 * @param {number} room In characters.
 */
function linesFor(words, room) {
  let [lines, used] = [1, 0];
  for (const { length } of words) {
    if (length > room) return Infinity;
    [lines, used] = used + length > room ? [lines + 1, length] : [lines, used + length];
  }
  return lines;
}

/** @param {{place: Place, box: Box, isOpen: boolean}} placed */
function drawBox({ place, box: { x, y, width, height }, isOpen }) {
  const colour = phaseClass(longestPhase(place));
  const label = briefLabel(place).replace(/\.(c|cc|cpp|cxx)$/, '');
  // Lines break between the words of a file's name.
  const words = label.split(/(?<=[_-])/);
  const time = formatTime(place.totalUs);
  const spareLines = Math.floor((height - 4) / BOX_LINE_PX) - linesFor(words, width / BOX_CHARACTER_PX);
  const hasLabel = isOpen || (spareLines >= 0 && width >= 44);
  const hasTime = isOpen ? (label.length + time.length + 3) * LABEL_CHARACTER_PX <= width : spareLines > 0;
  return html(
    'div',
    {
      class: `mark box ${colour} is-${place.kind}${isOpen ? ' open' : ''}${hasLabel ? ' labelled' : ''}`,
      style: `left:${x}px;top:${y}px;width:${width}px;height:${height}px`,
    },
    hasLabel && (isOpen ? label : words.flatMap((word) => [word, html('wbr')])),
    hasLabel && hasTime && html('small', {}, time),
  );
}

/** @param {Settings} settings */
async function treemapView(settings) {
  await unpack(['units']);
  const directories = directoriesOfUnits();
  const [all] = directories.values();
  const top = directories.get(settings.zoom ?? '') ?? all;
  const zoomTo = (/** @type {?Place} */ place) => ({ zoom: place?.parent ? place.name : undefined });
  const whole = { x: 0, y: 0, width: chartWidth(), height: Math.max(420, innerHeight - 290) };
  const marks = new Map(layOutTreemap(top, whole).map((placed) => [drawBox(placed), placed.place]));
  const chart = html('div', { class: 'treemap', style: `height:${whole.height}px` }, [...marks.keys()]);
  const line = inspector(chart, {
    label: 'Treemap. Arrow keys move, Enter opens, Escape goes up.',
    marks,
    first: top,
    describe: (place) => [
      place.name,
      `${formatTime(place.totalUs)} · ${formatShare(place.totalUs, all.totalUs)} of compile time · longest in ${longestPhase(place)}`,
    ],
    move: walkFrames,
    open: (place) => {
      if (place.kind === 'unit') location.hash = linkToRow('units', place.name);
      else goWith(zoomTo(place));
    },
    leave: () => goWith(zoomTo(top.parent)),
  });
  const trail = lineageOf(top).map((place) =>
    html('a', { href: linkWith(zoomTo(place)) }, place.parent ? briefLabel(place) : 'All directories'),
  );
  return [
    card(
      null,
      html('nav', { class: 'toolbar trail', 'aria-label': 'Directories' }, trail),
      line,
      chart,
      legend(phaseLegendEntries().filter(([name]) => all.phasesUs[about().phases.indexOf(name)])),
      html(
        'p',
        { class: 'quiet' },
        'Area is compile time, and colour is the longest phase of a unit or directory. A directory includes those inside it, and leaves out the boxes that are too small to draw. Click one to open it.',
      ),
    ),
  ];
}
