// Checks for any build: links lead to figures, figures are the command line's, and gaps are told.
/* global listOf, unpack, draw -- the page's own */
import assert from 'node:assert/strict';
import { cellsOf, follow, namesOf, search, textOf, textsOf, visit } from './support.mjs';

const RANKINGS = [
  ['units'],
  ['units', 'dir'],
  ['units', 'target'],
  ['headers'],
  ['headers', 'dir'],
  ['templates'],
  ['templates', 'template'],
  ['functions'],
  ['functions', 'template'],
  ['functions', 'class'],
];

function quoted(word) {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** A table's cells, without the bar. */
function cellsOfLine(line) {
  return line
    .replace(/% [#█-▏]+/, '%')
    .trim()
    .split(/ {2,}/);
}

/** As the page has them: with the name first. */
export function printedRows(build, words, count) {
  const lines = build
    .print(`${words} -n ${count}`)
    .split('\n')
    .slice(1, count + 1);
  return lines
    .map(cellsOfLine)
    .map((cells) => [cells.at(-1), ...cells.slice(0, -1).map((cell) => (cell === '-' ? '' : cell))]);
}

/** The rows of one of the tables of `show`, as lines of words. */
function shownLines(shown, title) {
  const table = shown.split('\n\n').find((text) => text.startsWith(title)) ?? '';
  const lines = table.split('\n').slice(1).map(cellsOfLine);
  return lines
    .filter((cells) => /^\d/.test(cells[0]) && cells.at(-1) !== 'total')
    .map((cells) => cells.join(' '));
}

export async function assertRanking(page, build, view, by) {
  await visit(page, view, by ? { by } : {});
  const rows = await cellsOf(page, 'tbody tr');
  const words = `${view}${by === 'project' ? ' --project' : by ? ` --by ${by}` : ''}`;
  assert.ok(rows.length, words);
  assert.deepEqual(rows, printedRows(build, words, rows.length), words);
}

/** Each row is one that `show` prints, and those that are not there are counted. */
async function assertBreakdowns(page, shown) {
  const tables = await page.$$eval('.columns .card:has(thead)', (cards) =>
    cards.map((card) => [card.querySelector('h2').textContent, card.querySelector('table').dataset.key]),
  );
  assert.ok(tables.length);
  for (const [title, key] of tables.filter(([, key]) => key !== 'lines')) {
    const printed = shownLines(shown, title);
    const rows = await cellsOf(page, `[data-key=${key}] tbody tr`);
    for (const [name, ...figures] of rows)
      assert.ok(printed.includes([...figures, name].join(' ')), `${title}: ${figures} ${name}`);
    assert.deepEqual(
      rows.map(([, time]) => time),
      printed.slice(0, rows.length).map((line) => line.match(/^\S+ \S+/)[0]),
    );
    const [, rest = '0'] =
      (await textOf(page, `[data-key=${key}] tfoot`)).match(/\(([\d,]+) more .*, left out\)/) ?? [];
    assert.equal(rows.length + Number(rest.replaceAll(',', '')), printed.length, title);
  }
}

/**
 * Runs in the page. Opens the views, a few links of each of their cards, and a few of those pages' links in turn.
 * Every other link on them must name a row that the report has.
 */
async function crawl() {
  const faults = [];
  const seen = new Set();
  const pending = [...document.querySelectorAll('#views a')].map(({ hash }) => [hash, 0]);
  for (const by of ['units?by=dir', 'headers?by=dir', 'templates?by=template', 'functions?by=class'])
    pending.push([`#${by}`, 0]);
  let links = 0;
  for (const [hash, depth] of pending) {
    history.replaceState(null, '', hash);
    await draw();
    const hasFigures = document.querySelector('main :is(td.figure, .inspector, .verdict)');
    if (depth && !hasFigures) faults.push(`no figures at ${hash}`);
    for (const link of document.querySelectorAll('main a')) {
      const [view, query] = link.hash.slice(1).split('?');
      const { name, by } = Object.fromEntries(new URLSearchParams(query));
      const id = by ? `${view}-${by}` : view;
      if (name) await unpack([id]);
      if (name && !listOf(id).positionsByName.has(name)) faults.push(`${hash} links to ${link.hash}`);
      links++;
    }
    for (const card of depth < 2 ? document.querySelectorAll('main .card') : []) {
      const link = [...card.querySelectorAll('a')].at(-1);
      const sort = `${depth} ${hash.replace(/name=.*/, '')} ${card.querySelector('h2:not(.subject)')?.textContent}`;
      if (link && !seen.has(sort)) pending.push([link.hash, depth + 1]);
      seen.add(sort);
    }
  }
  return { faults, links, pages: pending.length };
}

export const wholenessChecks = {
  async 'every link leads to figures'(page) {
    const { faults, links, pages } = await page.evaluate(crawl);
    assert.deepEqual(faults, []);
    assert.ok(links > 500 && pages > 40, `only ${links} links on ${pages} pages`);
  },

  async 'the summary has the figures of the command line'(page, build) {
    await visit(page, 'summary');
    const printed = build
      .print('summary -n 8')
      .split('\n')
      .map((line) => cellsOfLine(line).join(' '));
    const rows = await cellsOf(page, '.columns tbody tr');
    assert.ok(rows.length > 16);
    for (const [name, ...figures] of rows) assert.ok(printed.includes([...figures, name].join(' ')), name);
    assert.equal((await textsOf(page, '.tiles dd'))[0], printed[0].match(/: (.*) compiling/)[1]);
  },

  async 'rankings have the figures of the command line, and all rows or the count of the others'(
    page,
    build,
  ) {
    for (const [view, by] of RANKINGS) {
      await assertRanking(page, build, view, by);
      const [, more = '0'] =
        build.print(`${view}${by ? ` --by ${by}` : ''} -n 1`).match(/\(([\d,]+) more /) ?? [];
      const [, leftOut = '0'] = (await textOf(page, '.card .note')).match(/Left out: ([\d,]+) of/) ?? [];
      const counts = [more, leftOut, await textOf(page, '#count')].map((text) =>
        parseInt(text.replaceAll(',', '')),
      );
      assert.equal(counts[1] + counts[2], counts[0] + 1, `${view} ${by}`);
    }
  },

  async 'the first row of each ranking has the breakdown that show prints'(page, build) {
    for (const [view, settings] of [
      ['units'],
      ['headers'],
      ['templates'],
      ['templates', { q: 'std::vector<' }],
      ['functions'],
    ]) {
      await visit(page, view, settings);
      const names = await namesOf(page);
      const position = names.findIndex((name) => names.indexOf(name) === names.lastIndexOf(name));
      await follow(page, 'tbody a', (await textsOf(page, 'tbody a'))[position]);
      assert.equal(await textOf(page, '.subject'), names[position]);
      await assertBreakdowns(page, build.print(`show ${quoted(names[position])} -n 0`));
    }
  },

  async "a header's trees have all its includers and includes"(page, build) {
    await visit(page, 'headers', { name: build.header });
    const shown = build.ask(`show ${build.header} -n 0`);
    await page.$$eval('.scroller > .tree > li > .rest', (buttons) =>
      buttons.forEach((button) => button.click()),
    );
    const branches = (id) => textsOf(page, `#${id} > ul > li > .branch > :nth-child(2)`);
    const includers = new Set(shown.included_through.map(({ name }) => name.split(' > ').at(-1)));
    assert.deepEqual((await branches('includers')).sort(), [...includers].sort());
    const printed = shownLines(build.print(`show ${build.header} -n 0`), 'It includes');
    const figures = await textsOf(page, '#included > ul > li > .branch > .figures');
    assert.deepEqual(
      (await branches('included'))
        .map((name, i) => `${figures[i].replace(/ ·| units?/g, '')} ${name}`)
        .sort(),
      printed.map((line) => line.replace(/ \S+%/, '')).sort(),
    );
  },

  async 'the flame graph finds a header with the total of its ranking, under every root'(page, build) {
    const [[, total]] = printedRows(build, `headers ${build.header}`, 1);
    await visit(page, 'headers', { name: build.header });
    await follow(page, 'a', 'Find in the flame graph');
    await page.waitForSelector('#lit');
    assert.match(await textOf(page, '#lit'), new RegExp(`, ${total} wide`));
    for (const root of ['header', 'phase', 'dir']) {
      await visit(page, 'flame', { root });
      await search(page, build.header);
      assert.equal(await textOf(page, '#totals a'), `${total} for this header`);
    }
  },

  async 'a search of the flame graph has one total, which is that of the rankings'(page, build) {
    const [self] = cellsOfLine(build.print('templates std::vector').trim().split('\n').at(-1));
    const totals = new Set();
    for (const root of ['phase', 'dir', 'bottom-up']) {
      await visit(page, 'flame', { root });
      await search(page, 'std::vector ');
      totals.add(await textOf(page, '#totals'));
    }
    assert.equal(totals.size, 1);
    assert.match([...totals][0], new RegExp(` ${self} in [\\d,]+ template`));
  },
};
