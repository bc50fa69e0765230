// The flame graph. It hangs from the top, so that the whole and the phases are in sight first.

const FLAME_ROOTS = [
  {
    id: 'phase',
    label: 'By phase',
    about:
      'What a header instantiates is not under parsing, so a header is narrower here than in its ranking.',
  },
  {
    id: 'header',
    label: 'By header',
    about: 'Each header with all that it includes and instantiates, as in its ranking.',
  },
  {
    id: 'dir',
    label: 'By directory',
    about: 'Each unit by itself, with every instance of a template apart.',
  },
  { id: 'namespace', label: 'By namespace', about: 'Each template and function has only its self time.' },
  { id: 'bottom-up', label: 'Bottom-up', about: 'First where the time is spent, then what led there.' },
];
const NARROWEST_FRAME_PX = 3;
const NARROWEST_LABEL_PX = 30;
/** A long row of frames is opened in parts, each of as many as get this width. */
const READABLE_FRAME_PX = 84;
const LABEL_CHARACTER_PX = 6.8;

/** @type {Record<string, string[] | undefined>} By kind of frame: the lists that may have its name. */
const LISTS_OF_FRAME = {
  unit: ['units', 'links'],
  header: ['headers'],
  template: ['templates', 'templates-template'],
  function: ['functions', 'functions-template'],
  class: ['templates-template', 'functions-class'],
  pass: ['passes'],
};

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
 * The first of some frames, as many as can share the chart and still show their names.
 * @param {Frame[]} frames
 * @param {number} chartPx
 */
function readableFrames(frames, chartPx) {
  let sumUs = 0;
  const end = frames.findIndex(({ totalUs }) => (totalUs * chartPx) / (sumUs += totalUs) < READABLE_FRAME_PX);
  return end < 0 ? frames : frames.slice(0, Math.max(1, end));
}

/**
 * The frame that the address zooms to, narrowed to some of its children if it says from which.
 * @param {Frame[]} graph
 * @param {Settings} settings
 * @param {number} chartPx
 */
function zoomOf(graph, settings, chartPx) {
  const frame = graph[Number(settings.zoom)] ?? graph[0];
  // Bottom-up begins with thousands of narrow frames, so it opens on the widest of them.
  const opensNarrowed = settings.root === 'bottom-up' && frame === graph[0] && !settings.from;
  const first = opensNarrowed ? 0 : frame.children.indexOf(graph[Number(settings.from)]);
  const children = first < 0 ? [] : readableFrames(frame.children.slice(first), chartPx);
  if (!children.length) return { zoomed: frame };
  const name = `${frame.name}: frames ${first + 1} to ${first + children.length} of ${frame.children.length}`;
  return {
    zoomed: spanning({ ...frame, name, children, kind: 'narrow' }, children),
    next: frame.children[first + children.length],
  };
}

/** @param {Frame} frame */
async function frameLink({ kind, name }) {
  const ids = LISTS_OF_FRAME[kind] ?? [];
  await unpack(ids);
  const href = linkIfListed(ids, name);
  if (href) return html('a', { id: 'about-frame', href }, `About this ${kind}`);
  return (
    ids.some((id) => listOf(id).leftOut) &&
    html('span', { class: 'quiet' }, 'Its row is left out of this report')
  );
}

/**
 * @param {Frame[]} graph
 * @param {Frame} zoomed
 * @param {Settings} settings
 */
function flameChart(graph, zoomed, settings) {
  const chartPx = chartWidth();
  const frames = visibleFrames(zoomed, chartPx);
  const marks = new Map(frames.map((frame) => [drawFrame(frame, zoomed, chartPx), frame]));
  const chart = html('div', { class: 'flame', style: `--depth:${frames[frames.length - 1].depth + 1}` }, [
    ...marks.keys(),
  ]);
  const line = inspector(chart, {
    label: 'Flame graph. Arrow keys move, Enter zooms in, Escape zooms out.',
    marks,
    first: frames[zoomed.depth],
    describe: (frame) => describeFrame(frame, graph[0]),
    move: walkFrames,
    open: (frame) => goWith({ zoom: frame.index, from: frame.from }),
    leave: () => goWith({ zoom: settings.from ? zoomed.index : zoomed.parent?.index, from: undefined }),
  });
  return { line, chart, marks };
}

/** @param {Settings} settings */
async function flameView(settings) {
  const chosen = chosenOf(
    FLAME_ROOTS.map(({ id }) => id),
    settings.root,
  );
  const root = FLAME_ROOTS[chosen];
  await unpack(flameBlocks(root.id));
  const graph = flameOf(root.id);
  const { zoomed, next } = zoomOf(graph, settings, chartWidth());
  const { line, chart, marks } = flameChart(graph, zoomed, settings);
  const { box, found } = flameSearch(graph, marks);
  const whole = { zoom: undefined, from: undefined };
  const toolbar = html(
    'div',
    { class: 'toolbar' },
    choices(
      'Root',
      FLAME_ROOTS.map(({ id, label }) => [label, { root: id, ...whole }]),
      chosen,
    ),
    box,
    html('span', { class: 'spacer' }),
    await frameLink(zoomed),
    next && html('button', { id: 'narrower', click: () => goWith({ from: next.index }) }, 'Narrower frames'),
    (settings.zoom || settings.from) && html('button', { click: () => goWith(whole) }, 'Reset zoom'),
  );
  return [
    card(
      null,
      toolbar,
      found,
      line,
      chart,
      legend([...phaseLegendEntries(), ['left out as too small, or in no span', 'neutral is-rest']]),
      html(
        'p',
        { class: 'quiet' },
        `${root.about} Click to zoom in; or use the arrow keys, Enter and Escape.`,
      ),
    ),
  ];
}
