// The report, in Chromium and in Firefox.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as builds from './builds.mjs';
import { largeBuildChecks } from './large_build.mjs';
import { smallBuildChecks } from './small_build.mjs';
import {
  BROWSER_NAMES,
  DESKTOP,
  Workshop,
  namesOf,
  navigate,
  search,
  textOf,
  textsOf,
  visit,
  withBrowser,
  withReport,
} from './support.mjs';
import { printedRows, wholenessChecks } from './wholeness.mjs';

const { HOSTILE } = builds;

const hostileChecks = {
  async 'names stay text'(page) {
    const assertNoMarkup = async () => assert.equal(await page.$('img, main script'), null);
    for (const view of ['headers', 'templates', 'functions']) {
      await visit(page, view);
      assert.equal((await namesOf(page))[0].replace(/^\//, ''), HOSTILE);
      await navigate(page, () => page.click('tbody a'));
      assert.ok((await textOf(page, '.subject')).endsWith(HOSTILE));
      await assertNoMarkup();
    }
    for (const view of ['summary', 'units', 'treemap', 'flame']) {
      await visit(page, view, { root: 'dir', q: HOSTILE });
      await assertNoMarkup();
    }
    await page.waitForSelector('.match.is-function');
    await page.hover('.match.is-function');
    assert.equal(await textOf(page, '.inspector code'), HOSTILE);
  },

  async 'a view that lacks something says what'(page) {
    assert.equal(await textOf(page, '[aria-current=page]'), 'Summary');
    await visit(page, 'timeline');
    assert.match(await textOf(page, '.note'), /no critical path.*needs ninja's log/);
    await visit(page, 'passes');
    assert.match(await textOf(page, '.empty'), /no pass took long enough/);
    assert.equal(await page.$('#view-diff, #view-links'), null);
  },
};

const roundingChecks = {
  async 'a share rounds as it does on the command line'(page, build) {
    await visit(page, 'units', { name: 'a.json' });
    const printed = printedRows(build, 'headers', 2).map(([, , share]) => share);
    assert.deepEqual(await textsOf(page, '[data-key=headers] td.share'), printed);
  },
};

const trendChecks = {
  async 'a long trend has its last commits, and says that there are more'(page, build) {
    assert.equal(build.ask('trend -n 0').rows.length, builds.COMMITS);
    await visit(page, 'trend');
    assert.equal((await textsOf(page, '.trend circle')).length, 100);
    assert.deepEqual(
      await textsOf(page, 'td.time'),
      build.print('trend -n 100').match(/(?<= {2})\d\.\d\d s(?= .*Step)/g),
    );
    assert.match(await textOf(page, '.note'), /the last 100 commits/);
  },
};

const manyCauseChecks = {
  async 'the diff has each of its many causes, with links to both files'(page, build) {
    const { rows } = build.ask('diff old.db -n 0');
    assert.equal(rows.length, builds.CAUSES);
    assert.deepEqual(
      await textsOf(page, 'tbody td.sentence'),
      rows.map(({ text }) => text.replaceAll('`', '')),
    );
    assert.equal((await textsOf(page, 'td.sentence a')).length, 2 * builds.CAUSES);
    await navigate(page, () => page.click('tbody tr:last-child a:last-child'));
    assert.equal(await textOf(page, '.subject'), rows.at(-1).name);
  },
};

const partChecks = {
  async "it does not show the whole build's wall time, and -n cuts the rankings"(page) {
    assert.ok(!(await textsOf(page, '.tiles dt')).includes('Wall time'));
    await visit(page, 'headers');
    await search(page, 'no such name');
    assert.match(await textOf(page, '.note'), /has the 3 slowest/);
  },
};

function diffChecks(verdict, refs) {
  return {
    async 'it has the verdict and causes of the command line, and no advice to undo it'(page, build) {
      const diff = build.ask(`diff ${refs} -n 0`);
      assert.equal(diff.verdict, verdict);
      assert.match(await textOf(page, '.verdict'), new RegExp(`^${verdict} `));
      assert.deepEqual(
        await textsOf(page, 'tbody td.sentence'),
        diff.rows.map(({ text }) => text.replaceAll('`', '')),
      );
      // The new state has no <regex> to link to.
      assert.deepEqual(
        (await textsOf(page, 'td a')).slice(0, 2).filter((name) => name.includes('regex')),
        [],
      );
      await visit(page, 'summary');
      assert.doesNotMatch(await textOf(page, 'main'), /undo/);
    },
  };
}

const REPORTS = {
  small: {
    directory: 'p/build',
    words: 'HEAD~ HEAD',
    header: 'core/shared.h',
    checks: { ...wholenessChecks, ...smallBuildChecks },
  },
  large: {
    directory: 'large',
    words: '',
    header: '/sdk/outer.h',
    checks: { ...wholenessChecks, ...largeBuildChecks },
  },
  improved: { directory: 'p/build', words: 'HEAD HEAD~', checks: diffChecks('improved', 'HEAD HEAD~') },
  unchanged: { directory: 'p/build', words: 'HEAD HEAD', checks: diffChecks('unchanged', 'HEAD HEAD') },
  causes: { directory: 'causes/build', words: 'old.db', checks: manyCauseChecks },
  part: { directory: 'p/build', words: '--in core/words.cpp -n 3', checks: partChecks },
  trend: { directory: 'long/build', words: '', checks: trendChecks },
  hostile: { directory: 'hostile', words: '', checks: hostileChecks },
  rounding: { directory: 'rounding', words: '', checks: roundingChecks },
};

/** What the command line says of a report's build. */
function buildOf(workshop, { directory, header }) {
  const print = (words) => workshop.printed(`buildtally -C ${directory} ${words}`);
  return { header, print, ask: (words) => JSON.parse(print(`${words} --json`)) };
}

await test('report', async (t) => {
  const workshop = new Workshop();
  try {
    builds.buildProject(workshop);
    builds.writeLargeBuild(workshop);
    builds.writeManyCauses(workshop);
    builds.writeLongHistory(workshop);
    builds.writeHostileBuild(workshop);
    builds.writeRoundingBuild(workshop);
    for (const [name, { directory, words }] of Object.entries(REPORTS))
      workshop.shell(`buildtally -C ${directory} report ${words} -o ${name}.html`);
    for (const browser of BROWSER_NAMES)
      await withBrowser(browser, async (page) => {
        for (const [name, report] of Object.entries(REPORTS))
          await withReport(page, workshop.path(`${name}.html`), async () => {
            for (const [promise, check] of Object.entries(report.checks))
              await t.test(`${browser}, ${name}: ${promise}`, async () => {
                await page.setViewport(DESKTOP);
                await visit(page, '');
                await check(page, buildOf(workshop, report));
              });
          });
      });
  } finally {
    workshop.close();
  }
});
