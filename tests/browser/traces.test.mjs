// Reports and exports of traces that are written by hand: hostile names, great depth, nothing around them.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { Workshop, cellsOf, launchBrowser, navigate, visit, withPage } from './support.mjs';

const HOSTILE = '</script><img src=x onerror=alert(1)><!--<script>"\'&amp;';
const DEPTH = 20000;

const workshop = new Workshop();
const browser = await launchBrowser();

/** A compile of 3 s: 1 s in a header, 1 s in a template that recurses, 0.5 s in a function, 0.5 s in nothing. */
function writeTrace(path, name, pid) {
  const span = (event, ts, dur, detail) => ({ pid, tid: 1, ph: 'X', ts, dur, name: event, args: { detail } });
  const phases = [span('Frontend', 0, 2e6), span('Backend', 2e6, 5e5), span('ExecuteCompiler', 0, 3e6)];
  const recursion = Array.from({ length: DEPTH }, (_, i) =>
    span('InstantiateClass', 1e6 + i, 1e6 - 2 * i, name),
  );
  const totals = phases.map(({ name, dur }) => ({
    ...span(`Total ${name}`, 0, dur),
    tid: 2,
    args: { count: 1 },
  }));
  const traceEvents = [
    span('Source', 0, 1e6, `/${name}`),
    ...recursion.reverse(),
    phases[0],
    span('OptFunction', 2e6, 5e5, name),
    ...phases.slice(1),
    ...totals,
  ];
  workshop.write(path, JSON.stringify({ traceEvents, beginningOfTime: 1.7e15 }));
}

async function namesStayText(page) {
  const assertNoMarkup = async () => assert.equal(await page.locator('img, main script').count(), 0);
  for (const view of ['headers', 'templates', 'functions']) {
    await visit(page, view);
    assert.equal((await cellsOf(page, 'tbody tr'))[0][0].replace(/^\//, ''), HOSTILE);
    await navigate(page, () => page.click('tbody a'));
    assert.ok((await page.locator('.subject').textContent()).endsWith(HOSTILE));
    await assertNoMarkup();
  }
  const search = encodeURIComponent(HOSTILE);
  for (const hash of ['summary', 'units', 'treemap', `units?q=${search}`, `flame?root=dir&q=${search}`]) {
    await visit(page, hash);
    await assertNoMarkup();
  }
  await page.locator('.match.is-function').first().hover();
  assert.equal(await page.locator('.inspector code').textContent(), HOSTILE);
}

/** 80.446% and 80.354% round to other tenths than their two decimals, 80.45% and 80.35%, do. */
async function sharesAgree() {
  const event = (name, dur, tid, args) => ({ pid: 9, tid, ph: 'X', ts: 0, dur, name, args });
  for (const [folder, us] of [
    ['high', 80446],
    ['low', 80354],
  ]) {
    const spans = { Source: us, Frontend: us, ExecuteCompiler: 100000 };
    const traceEvents = Object.entries(spans).flatMap(([name, dur]) => [
      event(name, dur, 1, { detail: '/a.h' }),
      event(`Total ${name}`, dur, 2, { count: 1 }),
    ]);
    traceEvents.push(event('Total Backend', 0, 2, { count: 1 }));
    workshop.write(`${folder}/a.json`, JSON.stringify({ traceEvents, beginningOfTime: 1.7e15 }));
    workshop.shell(`buildtally -C ${folder} report -o shares.html`);
    const [, share] = workshop.shell(`buildtally -C ${folder} summary`).match(/(\S+%).*parsing headers/);
    assert.ok(workshop.shell(`buildtally -C ${folder} show /a.h`).includes(`${share} of all`));
    await withPage(browser, workshop.path('shares.html'), async (page) => {
      assert.ok((await page.locator('.tiles').textContent()).includes(share));
      await visit(page, 'flame');
      await page.fill('#search', 'parsing headers');
      assert.ok((await page.locator('#found').textContent()).endsWith(share));
    });
  }
}

async function lacksAreExplained(page) {
  await visit(page, 'timeline');
  assert.match(await page.locator('.empty').textContent(), /needs ninja's log.*build with ninja/);
  assert.equal(await page.locator('#view-diff, #view-links').count(), 0);
}

/** speedscope draws on a canvas, but its table of frames is text. */
async function totalsInSpeedscope(file) {
  const index = createRequire(import.meta.url).resolve('speedscope/dist/release/index.html');
  const page = await browser.newPage();
  await page.goto(pathToFileURL(index).href);
  await page.setInputFiles('input[type=file]', workshop.path(file));
  await page.waitForFunction(() => document.title !== 'speedscope');
  await page.click('text=Sandwich');
  await page.waitForSelector('td');
  const totals = Object.fromEntries(
    (await cellsOf(page, 'tr:has(td)')).map(([total, , name]) => [name, total]),
  );
  await page.close();
  return totals;
}

await test('written traces', async (t) => {
  try {
    writeTrace('build/<img src=x onerror=alert(2)>/a.json', HOSTILE, 1);
    writeTrace('build/b.json', HOSTILE, 2);
    workshop.shell('buildtally -C build report -o report.html');
    await t.test('names stay text', () => withPage(browser, workshop.path('report.html'), namesStayText));
    await t.test('a view that lacks something says what', () =>
      withPage(browser, workshop.path('report.html'), lacksAreExplained),
    );
    await t.test(
      'speedscope opens the export, and shows the right times and shares of the total',
      async () => {
        workshop.shell('buildtally -C build export speedscope -o build.speedscope.json');
        const totals = await totalsInSpeedscope('build.speedscope.json');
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
    );
    await t.test('speedscope, as a viewer of Chrome traces, finds the header inside the step', async () => {
      workshop.shell('buildtally -C build export perfetto --in b.json -o build.trace.json');
      const totals = await totalsInSpeedscope('build.trace.json');
      assert.deepEqual([totals['b.json'], totals[`/${HOSTILE}`]], ['3.00s (100%)', '1.00s (33%)']);
    });
    await t.test('a share is the same in tables, in sentences and on the page', sharesAgree);
    await t.test('speedscope opens the folded stacks too', async () => {
      workshop.shell('buildtally -C build export folded -o build.folded');
      assert.equal((await totalsInSpeedscope('build.folded'))['parsing headers'], '2,000,000 (33%)');
    });
  } finally {
    await browser.close();
    workshop.close();
  }
});
