// Directories and units as nested boxes, with area for time.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const DIRECTORY_HEAD_PX = 20;
const DIRECTORY_EDGE_PX = 2;
const BOX_LINE_PX = 14;
const BOX_CHARACTER_PX = 5;
const SMALLEST_BOX_PX = 3;

/**
 * How many of the areas from `first` on make the squarest row along a side.
 * @param {number[]} areas
 * @param {number} first
 * @param {number} side
 */
function squarestRow(areas, first, side) {
  let [count, sum, least, most, best] = [0, 0, Infinity, 0, Infinity];
  for (; first + count < areas.length; count++) {
    const area = areas[first + count];
    [least, most] = [Math.min(least, area), Math.max(most, area)];
    const squaredThickness = ((sum + area) / side) ** 2;
    const worst = Math.max(most / squaredThickness, squaredThickness / least);
    if (count && worst > best) break;
    [sum, best] = [sum + area, worst];
  }
  return { count, thickness: sum / side };
}

/**
 * Parts a box among the weights, in rows that keep the parts near to square.
 * @param {number[]} weights
 * @param {Box} box
 */
function squarify(weights, { x, y, width, height }) {
  const scale = (width * height) / weights.reduce((sum, weight) => sum + weight, 0);
  const areas = weights.map((weight) => weight * scale);
  /** @type {Box[]} */
  const boxes = [];
  while (boxes.length < areas.length) {
    const isUpright = width >= height;
    const { count, thickness } = squarestRow(areas, boxes.length, isUpright ? height : width);
    let along = 0;
    for (const area of areas.slice(boxes.length, boxes.length + count)) {
      const length = area / thickness;
      boxes.push(
        isUpright
          ? { x, y: y + along, width: thickness, height: length }
          : { x: x + along, y, width: length, height: thickness },
      );
      along += length;
    }
    if (isUpright) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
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
 * @param {Frame} top
 * @param {Box} whole
 */
function layOutTreemap(top, whole) {
  const placed = [{ frame: top, box: whole, isOpen: false }];
  for (const place of placed) {
    const inside = place.frame === top ? whole : place.frame.kind === 'directory' && insideOf(place.box);
    if (!inside) continue;
    place.isOpen = true;
    squarify(
      place.frame.children.map(({ totalUs }) => totalUs),
      inside,
    ).forEach((box, i) => {
      if (Math.min(box.width, box.height) >= SMALLEST_BOX_PX)
        placed.push({ frame: place.frame.children[i], box, isOpen: false });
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

/** @param {{frame: Frame, box: Box, isOpen: boolean}} place */
function drawBox({ frame, box: { x, y, width, height }, isOpen }) {
  const colour = frame.kind === 'unit' ? (frame.children[0]?.colour ?? 'neutral') : 'neutral';
  const label = briefLabel(frame).replace(/\.(c|cc|cpp|cxx)$/, '');
  // Lines break between the words of a file's name.
  const words = label.split(/(?<=[_-])/);
  const time = formatTime(frame.totalUs);
  const spareLines = Math.floor((height - 4) / BOX_LINE_PX) - linesFor(words, width / BOX_CHARACTER_PX);
  const hasLabel = isOpen || (spareLines >= 0 && width >= 44);
  const hasTime = isOpen ? (label.length + time.length + 3) * LABEL_CHARACTER_PX <= width : spareLines > 0;
  return html(
    'div',
    {
      class: `mark box ${colour} is-${frame.kind}${isOpen ? ' open' : ''}${hasLabel ? ' labelled' : ''}`,
      style: `left:${x}px;top:${y}px;width:${width}px;height:${height}px`,
    },
    hasLabel && (isOpen ? label : words.flatMap((word) => [word, html('wbr')])),
    hasLabel && hasTime && html('small', {}, time),
  );
}

/** @param {Settings} settings */
function treemapView(settings) {
  const graph = flameOf('dir');
  const asked = graph[Number(settings.zoom)];
  const top = asked?.kind === 'directory' ? asked : graph[0];
  const whole = { x: 0, y: 0, width: chartWidth(), height: Math.max(420, innerHeight - 290) };
  const marks = new Map(layOutTreemap(top, whole).map((place) => [drawBox(place), place.frame]));
  const chart = html('div', { class: 'treemap', style: `height:${whole.height}px` }, [...marks.keys()]);
  const line = inspector(chart, {
    label: 'Treemap. Arrow keys move, Enter opens, Escape goes up.',
    marks,
    first: top,
    describe: (frame) => describeFrame(frame, graph[0]),
    move: walkFrames,
    open: ({ kind, name, index }) => {
      if (kind === 'unit') location.hash = linkToDetail(kind, name);
      else if (kind === 'directory') goWith({ zoom: index });
    },
    leave: () => goWith({ zoom: top.parent?.index }),
  });
  const trail = lineageOf(top).map((frame) =>
    html(
      'a',
      { href: linkWith({ zoom: frame.index }) },
      frame.parent ? briefLabel(frame) : 'All directories',
    ),
  );
  return [
    card(
      null,
      html('nav', { class: 'toolbar trail', 'aria-label': 'Directories' }, trail),
      line,
      chart,
      legend(phaseLegendEntries()),
      html(
        'p',
        { class: 'quiet' },
        "Area is compile time, and colour is a unit's longest phase; a box without a name is too small to show more. Click a directory or a unit to open it.",
      ),
    ),
  ];
}
