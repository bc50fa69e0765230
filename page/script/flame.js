// The flame graph. It hangs from the top, so that the whole and the phases are in sight first.

const FLAME_ROOTS = [
  {
    id: 'phase',
    label: 'By phase',
    about:
      'What a header instantiates is not under parsing. The 20 costliest headers skip their lesser includers.',
  },
  {
    id: 'header',
    label: 'By header',
    about:
      'Each header with all that it includes and instantiates. The 20 costliest skip their lesser includers.',
  },
  {
    id: 'dir',
    label: 'By directory',
    about: 'Each unit by itself, with every instance of a template apart.',
  },
  { id: 'namespace', label: 'By namespace', about: 'Each template and function has only its own time.' },
  { id: 'bottom-up', label: 'Bottom-up', about: 'First where the time is spent, then what led there.' },
];
const NARROWEST_FRAME_PX = 3;
const NARROWEST_LABEL_PX = 30;
/** A long tail of narrow frames is opened this many at a time. */
const NARROW_FRAMES_AT_ONCE = 60;
const LABEL_CHARACTER_PX = 6.8;

/**
 * @param {Frame} frame
 * @param {Frame} zoomed
 * @param {number} chartPx
 */
function drawFrame(frame, zoomed, chartPx) {
  const isOuter = frame.depth < zoomed.depth;
  const left = isOuter ? 0 : (frame.offsetUs - zoomed.offsetUs) / zoomed.totalUs;
  const width = frame.depth <= zoomed.depth ? 1 : frame.totalUs / zoomed.totalUs;
  const room = (width * chartPx) / LABEL_CHARACTER_PX;
  const label =
    width * chartPx < NARROWEST_LABEL_PX ? '' : frame.name.length <= room ? frame.name : briefLabel(frame);
  const time = formatTime(frame.totalUs);
  return html(
    'div',
    {
      class: `mark frame ${frame.colour} is-${frame.kind}${isOuter ? ' outer' : ''}${label ? ' labelled' : ''}`,
      style: `--depth:${frame.depth};left:${100 * left}%;width:${100 * width}%`,
    },
    label,
    label && label.length + time.length + 4 <= room && html('small', {}, time),
  );
}

/**
 * One frame in the place of several neighbours.
 * @param {Frame} model
 * @param {Frame[]} neighbours
 * @returns {Frame}
 */
function spanning(model, neighbours) {
  const [{ offsetUs }, last] = [neighbours[0], neighbours[neighbours.length - 1]];
  return { ...model, offsetUs, totalUs: last.offsetUs + last.totalUs - offsetUs, selfUs: 0 };
}

/**
 * The children that are wide enough to see, and one frame for all the others.
 * @param {Frame} frame
 * @param {number} leastUs
 */
function visibleChildren(frame, leastUs) {
  const from = frame.children.findIndex(({ totalUs }) => totalUs < leastUs);
  if (from < 0) return frame.children;
  const narrow = frame.children.slice(from);
  const { index, depth, colour } = frame;
  const name = `${formatCount(narrow.length)} more`;
  const stand = {
    ...narrow[0],
    index,
    depth: depth + 1,
    colour,
    kind: 'narrow',
    name,
    children: [],
    from: narrow[0].index,
  };
  const tail = narrow.length > 1 ? spanning(stand, narrow) : narrow[0];
  return [...frame.children.slice(0, from), ...(tail.totalUs >= leastUs ? [tail] : [])];
}

/**
 * A copy of the part of the graph that is drawn: the way to the zoomed frame, that frame, and all on it.
 * @param {Frame} zoomed
 * @param {number} chartPx
 */
function visibleFrames(zoomed, chartPx) {
  const leastUs = (zoomed.totalUs * NARROWEST_FRAME_PX) / chartPx;
  const lineage = lineageOf(zoomed);
  const frames = [{ ...lineage[0] }];
  for (const frame of frames) {
    const children =
      frame.depth < zoomed.depth ? [lineage[frame.depth + 1]] : visibleChildren(frame, leastUs);
    frame.children = children.map((child) => ({ ...child, parent: frame }));
    frames.push(...frame.children);
  }
  return frames;
}

/**
 * The frame that the address zooms to, narrowed to some of its children if it says from which.
 * @param {Frame[]} graph
 * @param {Settings} settings
 */
function zoomOf(graph, settings) {
  const frame = graph[Number(settings.zoom)] ?? graph[0];
  const first = frame.children.indexOf(graph[Number(settings.from)]);
  if (first < 0) return { zoomed: frame };
  const children = frame.children.slice(first, first + NARROW_FRAMES_AT_ONCE);
  const name = `${frame.name}: frames ${first + 1} to ${first + children.length} of ${frame.children.length}`;
  return {
    zoomed: spanning({ ...frame, name, children, kind: 'narrow' }, children),
    next: frame.children[first + children.length],
  };
}

/**
 * Lights up the frames whose names hold `text`, and says how much of the width they cover.
 * @param {Frame[]} graph
 * @param {Map<Element, Frame>} marks
 * @param {string} text
 */
function highlight(graph, marks, text) {
  const part = text.toLowerCase();
  const matches = new Set(
    text ? graph.filter((frame) => frame.name.toLowerCase().includes(part) || isNameOf(frame, text)) : [],
  );
  const holders = new Set([...matches].flatMap(lineageOf).map(({ index }) => index));
  for (const [element, { index, from }] of marks) {
    const hidesMatch = graph[index].children.some(
      (child) => child.index >= (from ?? Infinity) && holders.has(child.index),
    );
    const isMatch = !from && matches.has(graph[index]);
    element.classList.toggle('match', isMatch);
    element.classList.toggle('hides-match', hidesMatch);
    element.classList.toggle('faded', text !== '' && !isMatch);
  }
  let coveredUs = 0;
  let coveredUntilUs = 0;
  for (const { offsetUs, totalUs } of matches) {
    if (offsetUs < coveredUntilUs) continue;
    coveredUs += totalUs;
    coveredUntilUs = offsetUs + totalUs;
  }
  if (!matches.size) return text ? 'No frame matches' : '';
  return `${formatPlural(matches.size, 'frame')} · ${formatTime(coveredUs)} · ${formatShare(coveredUs, graph[0].totalUs)}`;
}

/** @param {Frame} frame */
function detailLink({ kind, name }) {
  const hasDetail =
    Object.hasOwn(RANKINGS, `${kind}s`) && !name.endsWith('…') && (kind !== 'function' || name.includes('('));
  return hasDetail && html('a', { href: linkToDetail(kind, name) }, `About this ${kind}`);
}

/** @param {Settings} settings */
function flameView(settings) {
  const chosen = chosenOf(
    FLAME_ROOTS.map(({ id }) => id),
    settings.root,
  );
  const graph = flameOf(FLAME_ROOTS[chosen].id);
  const { zoomed, next } = zoomOf(graph, settings);
  const chartPx = chartWidth();
  const frames = visibleFrames(zoomed, chartPx);
  const marks = new Map(frames.map((frame) => [drawFrame(frame, zoomed, chartPx), frame]));
  const chart = html('div', { class: 'flame', style: `--depth:${frames[frames.length - 1].depth + 1}` }, [
    ...marks.keys(),
  ]);
  const found = html('span', { class: 'quiet', id: 'found', role: 'status' });
  const line = inspector(chart, {
    label: 'Flame graph. Arrow keys move, Enter zooms in, Escape zooms out.',
    marks,
    first: frames[zoomed.depth],
    describe: (frame) => describeFrame(frame, graph[0]),
    move: walkFrames,
    open: (frame) => goWith({ zoom: frame.index, from: frame.from }),
    leave: () => goWith({ zoom: settings.from ? zoomed.index : zoomed.parent?.index, from: undefined }),
  });
  const toolbar = html(
    'div',
    { class: 'toolbar' },
    choices(
      'Root',
      FLAME_ROOTS.map(({ id, label }) => [label, { root: id, zoom: undefined, from: undefined }]),
      chosen,
    ),
    searchBox('Search frames', (text) => (found.textContent = highlight(graph, marks, text))),
    found,
    html('span', { class: 'spacer' }),
    detailLink(zoomed),
    next && html('button', { id: 'narrower', click: () => goWith({ from: next.index }) }, 'Narrower frames'),
    zoomed !== graph[0] &&
      html('button', { click: () => goWith({ zoom: undefined, from: undefined }) }, 'Reset zoom'),
  );
  return [
    card(
      null,
      toolbar,
      line,
      chart,
      legend([...phaseLegendEntries(), ['smaller frames, or in no span', 'neutral is-rest']]),
      html(
        'p',
        { class: 'quiet' },
        `${FLAME_ROOTS[chosen].about} Click to zoom in; or use the arrow keys, Enter and Escape.`,
      ),
    ),
  ];
}
