// Where the time goes, and what to do about it.

/** @type {Record<string, string | undefined>} By table: the list that has its names. */
const LISTS_OF_SUMMARY = {
  top_units: 'units',
  top_headers: 'headers',
  top_templates: 'templates',
  top_functions: 'functions',
};

/** @param {Reply} summary */
function summaryTiles({ facts }) {
  const timeline = replyOf('timeline').facts;
  const totalUs = Number(facts.total_us);
  /** @param {Cell | undefined} us */
  const time = (us) => Boolean(us) && formatTime(Number(us));
  /** @param {Cell} us */
  const share = (us) => `${formatShare(Number(us), totalUs)} of compile time`;
  return tiles([
    ['Compile time', formatTime(totalUs)],
    [
      'Units',
      formatCount(Number(facts.units)),
      facts.compiles === facts.units ? '' : `in ${formatCount(Number(facts.compiles))} compiles`,
    ],
    ['Front end', time(facts.frontend_us), share(facts.frontend_us)],
    ['Back end', time(facts.backend_us), share(facts.backend_us)],
    ['Linking', time(facts.link_us)],
    [
      'Wall time',
      !about().is_partial && time(timeline.wall_us),
      `on ${fixed(Number(timeline.busy_cores), 1)} cores`,
    ],
  ]);
}

/**
 * @param {Table} phases
 * @param {string} whole
 */
function phasesCard(phases, whole) {
  const parts = recordsOf(phases).map(({ name, total_us: us }) =>
    html('span', { class: phaseClass(name), style: `flex-grow:${us}`, title: `${name}: ${formatTime(us)}` }),
  );
  return card(
    'Where the time goes',
    html('div', { class: 'phase-bar' }, parts),
    drawTable(phases, { whole }),
  );
}

/** @param {Block} block */
function isRemark({ kind }) {
  return kind === 'note' || kind === 'hint';
}

/**
 * Several answers may make the same remark.
 * @param {Block[]} blocks
 */
function remarksCard(blocks) {
  const remarks = new Map(blocks.filter(isRemark).map((block) => [JSON.stringify(block), block]));
  return remarks.size > 0 && card('About these figures', drawBlocks([...remarks.values()]));
}

/** Advice goes by the build tool's clock where it can, which runs longer than the traces'. */
function adviceClockNote() {
  const [ownUs, tracedUs] = ['advice', 'summary'].map((id) => Number(replyOf(id).facts.total_us));
  if (!ownUs || ownUs === tracedUs) return null;
  return html(
    'p',
    { class: 'quiet' },
    `Savings are shares of ${formatTime(ownUs)}: the last compile of each unit, by the build tool's clock where it has one. ` +
      `The other views go by the traces, which add up to ${formatTime(tracedUs)}.`,
  );
}

/** Each piece of advice folds up to its title, and the best one is open. */
async function adviceCard() {
  await unpack(['advice']);
  const section = card('What to do', await undoAdvice());
  /** @type {HTMLElement} */
  let holder = section;
  for (const block of replyOf('advice').blocks.filter((block) => !isRemark(block))) {
    if (block.kind === 'title') {
      const isFirst = !section.querySelector('details');
      holder = section.appendChild(
        html('details', { open: isFirst && 'open' }, html('summary', {}, block.text)),
      );
    } else {
      furnish(holder, {}, drawBlocks([block]));
      if (block.kind === 'code') holder = section;
    }
  }
  return section.childElementCount > 1 && furnish(section, { id: 'advice' }, [adviceClockNote()]);
}

/** @param {Table} table */
function topCard(table) {
  const id = LISTS_OF_SUMMARY[table.key ?? ''];
  if (!id) return card(table.title, drawTable(table));
  return card(
    table.title,
    drawTable(table, { link: (name) => linkToRow(id, name), whole: wholeBuild().words }),
    html('a', { href: linkToList(id) }, `More ${id}`),
  );
}

async function summaryView() {
  await unpack(['advice', 'timeline']);
  const summary = replyOf('summary');
  const phases = tableIn(summary, 'phases');
  if (!phases) return emptyView(summary);
  const tables = summary.blocks.filter((block) => block.kind === 'table').filter(isDrawn);
  const headers = tables.filter(({ key }) => key === 'top_headers');
  const others = tables.filter((table) => table !== phases && !headers.includes(table));
  return [
    summaryTiles(summary),
    html('div', { class: 'columns' }, phasesCard(phases, wholeBuild().words), headers.map(topCard)),
    await adviceCard(),
    html('div', { class: 'columns' }, others.map(topCard)),
    remarksCard([...summary.blocks, ...replyOf('advice').blocks]),
  ];
}
