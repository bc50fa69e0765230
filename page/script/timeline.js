// One run of ninja: a lane for each parallel job.

/** @typedef {{name: string, kind: string, start_us: number, duration_us: number, critical: boolean, lane: number}} Step */

const TIMELINE_ZOOMS = [1, 4, 16, 64];
/** A lane is never too low for its labels. */
const LANE_PX = { least: 16, most: 32, all: 480 };
const TICK_PX = 130;

/** @param {string} name */
function linkToStep(name) {
  return linkIfListed(['units', 'links'], name);
}

/**
 * By start, each in the first lane that is free.
 * @param {Table} table
 */
function stepsInLanes(table) {
  const steps = /** @type {Step[]} */ (recordsOf(table)).sort((a, b) => a.start_us - b.start_us);
  /** @type {number[]} */
  const busyUntilUs = [];
  for (const step of steps) {
    const free = busyUntilUs.findIndex((endUs) => endUs <= step.start_us);
    step.lane = free < 0 ? busyUntilUs.length : free;
    busyUntilUs[step.lane] = step.start_us + step.duration_us;
  }
  return { steps, laneCount: busyUntilUs.length };
}

/**
 * @param {Step[]} steps
 * @param {Step} step
 * @param {string} key
 */
function walkSteps(steps, step, key) {
  const lane = step.lane + Number(key === 'ArrowDown') - Number(key === 'ArrowUp');
  const inLane = steps.filter((other) => other.lane === lane);
  if (lane === step.lane) return neighbour(inLane, step, key);
  return inLane.find((other) => other.start_us + other.duration_us > step.start_us) ?? inLane.at(-1);
}

/**
 * @param {Step} step
 * @param {number} wallUs
 * @param {number} chartPx
 */
function drawStep(step, wallUs, chartPx) {
  const hasLabel = (step.duration_us / wallUs) * chartPx >= NARROWEST_LABEL_PX;
  return html(
    'div',
    {
      class: `mark step step-${step.kind}${step.critical ? ' critical' : ''}${hasLabel ? ' labelled' : ''}`,
      style: `--lane:${step.lane};left:${(100 * step.start_us) / wallUs}%;width:${(100 * step.duration_us) / wallUs}%`,
    },
    hasLabel && html('span', {}, baseName(step.name)),
  );
}

/**
 * @param {Table} table
 * @param {number} wallUs
 * @param {number} zoom
 */
function timelineChart(table, wallUs, zoom) {
  const { steps, laneCount } = stepsInLanes(table);
  const chartPx = chartWidth() * zoom;
  const lanePx = Math.max(LANE_PX.least, Math.min(LANE_PX.most, Math.floor(LANE_PX.all / laneCount)));
  const marks = new Map(steps.map((step) => [drawStep(step, wallUs, chartPx), step]));
  const ticks = timeTicks(wallUs * (1 - TICK_PX / 2 / chartPx), chartPx / TICK_PX).map((us) =>
    html('div', { class: 'tick', style: `left:${(100 * us) / wallUs}%` }, formatTick(us)),
  );
  const chart = html(
    'div',
    { class: 'scroller' },
    html(
      'div',
      { class: 'timeline', style: `--lane-height:${lanePx}px;--lane:${laneCount};width:${100 * zoom}%` },
      ticks,
      [...marks.keys()],
    ),
  );
  const line = inspector(chart, {
    label: 'Timeline. Arrow keys move, Enter opens a unit.',
    marks,
    first: steps.find(({ critical }) => critical) ?? steps[0],
    describe: (step) => [
      step.name,
      `${formatTime(step.duration_us)} from ${formatTime(step.start_us)}${step.critical ? ' · on the critical path' : ''}${linkToStep(step.name) ? '' : ' · no trace'}`,
    ],
    move: (step, key) => walkSteps(steps, step, key),
    open: ({ name }) => {
      const link = linkToStep(name);
      if (link) location.hash = link;
    },
  });
  return [line, chart];
}

/**
 * Without the build's graph the daemon has no table of the path, but it marks its guess among the steps.
 * @param {Reply} reply
 * @param {Table} steps
 */
function criticalPathCard(reply, steps) {
  const isCritical = columnOf(steps, 'critical');
  const marked = sortedRows(steps, { key: 'start_us', isAscending: true }).filter((row) => row[isCritical]);
  const known = tableIn(reply, 'critical_path');
  const table = known ?? { ...steps, key: 'critical_path', rows: marked, footers: [] };
  return (
    table.rows.length > 0 &&
    card(known ? known.title : 'Critical path, as guessed', drawTable(table, { link: linkToStep }))
  );
}

/** @param {Settings} settings */
async function timelineView(settings) {
  await unpack(['timeline', 'units', 'links']);
  const reply = replyOf('timeline');
  const table = tableIn(reply, 'rows');
  if (!table?.rows.length) return emptyView(reply);
  const chosen = chosenOf(TIMELINE_ZOOMS, Number(settings.zoom));
  const zooms = choices(
    'Zoom',
    TIMELINE_ZOOMS.map((zoom) => [zoom > 1 ? `${zoom}×` : 'Whole run', { zoom }]),
    chosen,
  );
  return [
    card(
      null,
      paragraphsOf(reply.blocks, 'text'),
      html('div', { class: 'toolbar' }, zooms),
      timelineChart(table, Number(reply.facts.wall_us) || 1, TIMELINE_ZOOMS[chosen]),
      legend([
        ['compile', 'step-compile'],
        ['link', 'step-link'],
        ['other', 'step-other'],
        ['on the critical path', 'critical'],
      ]),
      drawBlocks(reply.blocks.filter(isRemark)),
    ),
    criticalPathCard(reply, table),
    searchableTable(table, { link: linkToStep, whole: "the run's wall time" }),
  ];
}
