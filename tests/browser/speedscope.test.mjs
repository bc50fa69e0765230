// The exports, in speedscope.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { HOSTILE, writeHostileBuild } from './builds.mjs';
import { Workshop, cellsOf, withBrowser } from './support.mjs';

const INDEX = createRequire(import.meta.url).resolve('speedscope/dist/release/index.html');
const workshop = new Workshop();

/** speedscope draws on a canvas, but its table of frames is text. */
async function totalsOf(page, words) {
  workshop.shell(`buildtally -C hostile export ${words}`);
  await page.goto(pathToFileURL(INDEX).href);
  await (await page.waitForSelector('input[type=file]')).uploadFile(workshop.path(words.split(' ').at(-1)));
  await page.waitForFunction(() => document.title !== 'speedscope');
  await page.click('::-p-text(Sandwich)');
  await page.waitForSelector('td');
  return Object.fromEntries((await cellsOf(page, 'tr:has(td)')).map(([total, , name]) => [name, total]));
}

const checks = {
  async 'it opens the export, and shows the right times and shares of the total'(page) {
    const totals = await totalsOf(page, 'speedscope -o build.speedscope.json');
    const phases = [
      'parsing headers',
      'instantiating templates',
      'optimising',
      'starting up, writing output',
    ];
    assert.deepEqual(
      phases.map((name) => totals[name]),
      ['2.00s (33%)', '2.00s (33%)', '1.00s (17%)', '1.00s (17%)'],
    );
  },

  async 'as a viewer of Chrome traces, it finds the header inside the step'(page) {
    const totals = await totalsOf(page, 'perfetto --in b.json -o build.trace.json');
    assert.deepEqual([totals['b.json'], totals[`/${HOSTILE}`]], ['3.00s (100%)', '1.00s (33%)']);
  },

  async 'it opens the folded stacks too'(page) {
    assert.equal((await totalsOf(page, 'folded -o build.folded'))['parsing headers'], '2,000,000 (33%)');
  },
};

await test('speedscope', async (t) => {
  try {
    writeHostileBuild(workshop);
    await withBrowser('chromium', async (page) => {
      for (const [promise, check] of Object.entries(checks)) await t.test(promise, () => check(page));
    });
  } finally {
    workshop.close();
  }
});
