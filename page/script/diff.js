// The diff between two states.

/** @type {Record<string, string[] | undefined>} By kind of cause: the lists that may have its name, beside those of files. */
const LISTS_OF_CAUSE = {
  instantiation: ['templates', 'templates-template'],
  function: ['functions', 'functions-template'],
};
const LISTS_OF_FILES = ['units', 'headers'];

/** @returns {Record<string, any>[]} */
function causesOfDiff() {
  return recordsOf(tableIn(replyOf('diff'), 'rows'));
}

/**
 * Where each name in the causes' sentences leads. What the new state lacks has no figures to lead to.
 * @param {Record<string, any>[]} causes
 */
async function causeLinker(causes) {
  const ids = [
    ...new Set([...LISTS_OF_FILES, ...causes.flatMap(({ cause }) => LISTS_OF_CAUSE[cause] ?? [])]),
  ];
  await unpack(ids);
  // An #include is quoted as it is written, and its cause's name is the path that it led to.
  const paths = new Map(
    causes
      .filter(({ cause }) => cause.startsWith('include_'))
      .map(({ text, name }) => [text, { spelling: text.split('`').at(-2), name }]),
  );
  return (/** @type {string} */ code, /** @type {string} */ sentence) => {
    const include = paths.get(sentence);
    return linkIfListed(ids, include && include.spelling === code ? include.name : withoutLine(code));
  };
}

/** The first piece of advice, in a report whose diff has regressed. */
async function undoAdvice() {
  if (!hasData('diff') || replyOf('diff').facts.verdict !== 'regressed') return null;
  const { delta_us: deltaUs, delta_percent: percent } = replyOf('diff').facts;
  const worst = causesOfDiff().find((cause) => cause.delta_us > 0);
  const link = await causeLinker(worst ? [worst] : []);
  return html(
    'details',
    { open: 'open' },
    html('summary', {}, 'First, undo the regression'),
    html(
      'p',
      {},
      `It added ${formatTime(Number(deltaUs))} (${formatPercent(Number(percent))} of the old compile time). `,
      worst
        ? [`Its largest cause, at ${formatTime(worst.delta_us)}: `, ...withCode(worst.text, link), '. ']
        : [],
      html('a', { href: linkTo('diff') }, 'All its causes'),
    ),
  );
}

async function diffView() {
  const reply = replyOf('diff');
  if (reply.failed) return emptyView(reply);
  const { verdict, delta_percent: percent } = reply.facts;
  const mood = verdict === 'regressed' ? 'worse' : verdict === 'improved' ? 'better' : '';
  const linkCode = await causeLinker(causesOfDiff());
  return [
    card(
      null,
      html(
        'p',
        { class: `verdict ${mood}` },
        String(verdict),
        ' ',
        formatCell(percent ?? null, 'percent_change'),
      ),
      drawBlocks(reply.blocks, { linkCode, link: (name) => linkIfListed(['units'], name) }),
      html(
        'p',
        { class: 'quiet' },
        'Changes are shares of the old compile time. Links, and the other views, describe the new state.',
      ),
    ),
    verdict === 'regressed' && (await adviceCard()),
  ];
}
