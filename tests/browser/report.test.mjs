// The report of a real build, in a real browser.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Workshop, buildProject, cellsOf, launchBrowser, navigate, visit, withPage } from './support.mjs';

const workshop = new Workshop();
const browser = await launchBrowser();
const onReport = (use, options) => withPage(browser, workshop.path('report.html'), use, options);
const ask = (words) => workshop.ask(`-C p/build ${words}`);
const names = async (page) => (await cellsOf(page, 'tbody tr')).map(([name]) => name);
const inspected = (page) => page.locator('.inspector code').textContent();
const widthOf = async (locator) => (await locator.boundingBox()).width;

/** The rows that the command line prints, without their bars and with the name first. */
function printedRows(words, count) {
  const lines = workshop
    .shell(`buildtally -C p/build ${words} -n ${count}`)
    .split('\n')
    .slice(1, count + 1);
  const rows = lines.map((line) =>
    line
      .replace(/% [#█-▏]+/, '%')
      .trim()
      .split(/ {2,}/),
  );
  return rows.map((cells) => [cells.at(-1), ...cells.slice(0, -1).map((cell) => (cell === '-' ? '' : cell))]);
}

const checks = {
  async 'it opens on the summary, with the phases, the top headers and the advice'(page) {
    const summary = ask('summary -n 8');
    const column = async (key) => (await cellsOf(page, `[data-key=${key}] tbody tr`)).map(([name]) => name);
    assert.equal(await page.locator('[aria-current=page]').textContent(), 'Summary');
    for (const key of ['phases', 'top_headers', 'top_units'])
      assert.deepEqual(
        await column(key),
        summary[key].map(({ name }) => name),
      );
    const [, total] = workshop.shell('buildtally -C p/build summary').match(/: (.*) compiling/);
    assert.deepEqual((await page.locator('.tiles dd').allTextContents()).slice(0, 2), [total, '3']);
    assert.equal(await page.locator('details[open] pre').textContent(), ask('advise').rows[0].apply);
  },

  async 'rankings have the figures of the command line'(page) {
    for (const [hash, words, count] of [
      ['units', 'units', 3],
      ['units?by=dir', 'units --by dir', 3],
      ['headers', 'headers', 30],
      ['headers?by=project', 'headers --project', 1],
      ['templates', 'templates', 5],
      ['templates?by=template', 'templates --by template', 5],
      ['functions', 'functions', 1],
      ['passes', 'passes', 20],
      ['links', 'links', 1],
    ]) {
      await visit(page, hash);
      assert.deepEqual((await cellsOf(page, 'tbody tr')).slice(0, count), printedRows(words, count), words);
    }
  },

  async 'a heading sorts, a second press turns the order, and the link keeps it'(page) {
    const selfTimes = new Map(ask('headers -n 0').rows.map(({ name, self_us }) => [name, self_us]));
    const rising = [...selfTimes.values()].sort((a, b) => a - b);
    const shown = async () => (await names(page)).slice(0, 20).map((name) => selfTimes.get(name));
    await visit(page, 'headers');
    await navigate(page, () => page.click('#sort-self_us'));
    assert.deepEqual(await shown(), rising.slice(-20).reverse());
    await navigate(page, () => page.keyboard.press('Enter'));
    await page.reload();
    assert.deepEqual(await shown(), rising.slice(0, 20));
    assert.equal(await page.locator('[aria-sort=ascending]').textContent(), 'self');
  },

  async 'search narrows a ranking as PATTERN does'(page) {
    await visit(page, 'headers');
    await page.keyboard.type('/REGEX');
    const expected = ask('headers regex -n 0').rows.map(({ name }) => name);
    assert.ok(expected.length > 1);
    assert.deepEqual(await names(page), expected);
    await page.reload();
    assert.deepEqual(await names(page), expected);
  },

  async 'a row drills down to what show says, and a group to its members'(page) {
    await visit(page, 'headers');
    await navigate(page, () => page.click('td a:text-is("core/shared.h")'));
    const units = (await cellsOf(page, '[data-key=in_units] tbody tr')).map(([name]) => name);
    assert.deepEqual(
      units,
      ask('show core/shared.h').in_units.map(({ name }) => name),
    );
    await navigate(page, () => page.click('td a:text-is("core/words.cpp")'));
    assert.equal(await page.locator('.subject').textContent(), 'core/words.cpp');
    await visit(page, `headers?name=${encodeURIComponent(ask('headers -n 60').rows[59].name)}`);
    assert.match(await page.locator('pre').textContent(), /^buildtally show /);
    await visit(page, 'units?by=dir');
    await navigate(page, () => page.click('td a:text-is("core/deep")'));
    assert.deepEqual(await names(page), ['core/deep/numbers.cpp']);
    for (const [directory, member] of [
      ['core', 'core/words.cpp'],
      ['.', 'main.cpp'],
    ]) {
      await visit(page, 'units?by=dir');
      await navigate(page, () => page.click(`td a:text-is("${directory}")`));
      assert.deepEqual(await names(page), [member]);
    }
  },

  async "the flame graph's phases are as wide as the summary says, and a click zooms"(page) {
    const { phases, total_us, link_us } = ask('summary');
    await visit(page, 'flame');
    const whole = await widthOf(page.locator('.is-all'));
    const headers = page.locator('.is-phase.phase-0');
    assert.ok(Math.abs((await widthOf(headers)) - (whole * phases[0].total_us) / (total_us + link_us)) < 0.5);
    await navigate(page, () => headers.click());
    assert.equal(await widthOf(headers), whole);
    assert.equal(await page.locator('.is-phase').count(), 1);
    await navigate(page, () => page.goBack());
    assert.ok((await widthOf(headers)) < whole);
  },

  async 'narrow frames are gathered into one, which opens them'(page) {
    await visit(page, 'flame?root=bottom-up');
    const shown = () => page.locator('.is-header').allTextContents();
    const before = await shown();
    await navigate(page, () => page.locator('.is-narrow').first().click());
    assert.match(await inspected(page), /^all: frames \d+ to \d+ of \d+$/);
    assert.notDeepEqual(await shown(), before);
    await navigate(page, () => page.keyboard.press('Escape'));
    assert.deepEqual(await shown(), before);
  },

  async 'search lights up frames, and says what they cover'(page) {
    await visit(page, 'flame');
    await page.fill('#search', 'core/shared.h');
    assert.equal(await page.locator('.match').count(), 1);
    assert.match(await page.locator('.match').textContent(), /shared\.h/);
    await page.fill('#search', 'parsing headers');
    const [, time, share] = workshop
      .shell('buildtally -C p/build summary')
      .match(/(\S+ m?s) +(\S+%).*parsing headers/);
    assert.equal(await page.locator('#found').textContent(), `1 frame · ${time} · ${share}`);
    await navigate(page, () => page.click('button:text-is("By header")'));
    await page.fill('#search', 'core/shared.h');
    assert.ok(
      (await page.locator('#found').textContent()).includes(printedRows('headers --project', 1)[0][1]),
    );
    await page.fill('#search', 'no such name');
    assert.equal(await page.locator('.match').count(), 0);
  },

  async 'the keyboard alone reaches the flame graph, walks it and zooms'(page) {
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await navigate(page, () => press('Tab', 'Tab', 'Tab', 'Tab', 'Enter'));
    await page.keyboard.type('/');
    await navigate(page, () => press('Shift+Tab', 'Shift+Tab', 'Shift+Tab', 'Enter'));
    await press('Tab', 'Tab', 'Tab', 'Tab', 'ArrowDown', 'ArrowRight');
    // The compile and the link take about as long, so either can be the second widest.
    assert.match(await inspected(page), /^(main\.cpp|app)$/);
    await navigate(page, () => press('ArrowLeft', 'Enter'));
    assert.equal(await inspected(page), 'core/');
    await navigate(page, () => press('Escape'));
    assert.equal(await inspected(page), 'all');
  },

  async 'the treemap nests directories, and opens them and their units'(page) {
    await visit(page, 'treemap');
    await navigate(page, () => page.click('.is-directory:has-text("deep/")', { position: { x: 8, y: 8 } }));
    assert.deepEqual(await page.locator('.trail a').allTextContents(), ['All directories', 'core/', 'deep/']);
    await navigate(page, () => page.click('.is-unit'));
    assert.equal(await page.locator('.subject').textContent(), 'core/deep/numbers.cpp');
  },

  async "the timeline has each of ninja's steps, to scale"(page) {
    const { rows, wall_us } = ask('timeline -n 0');
    await visit(page, 'timeline');
    const whole = await widthOf(page.locator('.timeline'));
    const { duration_us } = rows.find(({ name }) => name === 'core/words.cpp');
    assert.equal(await page.locator('.step').count(), rows.length);
    assert.equal(
      await page.locator('.step.critical').count(),
      rows.filter(({ critical }) => critical).length,
    );
    assert.ok(
      Math.abs((await widthOf(page.locator('.step:text("words.cpp")'))) - (whole * duration_us) / wall_us) <
        0.5,
    );
    await navigate(page, () => page.click('button:text-is("4×")'));
    assert.equal(await widthOf(page.locator('.timeline')), 4 * whole);
  },

  async 'the trend and the diff tell of the two commits'(page) {
    await visit(page, 'trend');
    assert.equal(await page.locator('.trend circle').count(), 2);
    assert.match(await inspected(page), /^\w{7} Match <b>patterns<\/b>$/);
    await visit(page, 'diff');
    const diff = ask('diff HEAD~ HEAD');
    assert.match(await page.locator('.verdict').textContent(), new RegExp(`^${diff.verdict} `));
    assert.ok((await page.locator('main').textContent()).includes(diff.rows[0].text.replaceAll('`', '')));
  },

  async 'a path that is too long keeps its file in sight'(page) {
    await page.setViewportSize({ width: 390, height: 800 });
    await visit(page, 'headers?q=bits/');
    const [cell, link] = await Promise.all(
      ['td.path', 'td.path a'].map((of) => page.locator(of).first().boundingBox()),
    );
    assert.ok(link.width > cell.width && link.x + link.width <= cell.x + cell.width);
  },

  async "a report on a part does not show the whole build's wall time"(page) {
    workshop.shell('buildtally -C p/build report --in main.cpp -o part.html');
    const labels = (shown) => shown.locator('.tiles dt').allTextContents();
    assert.ok((await labels(page)).includes('Wall time'));
    await withPage(browser, workshop.path('part.html'), async (part) =>
      assert.ok(!(await labels(part)).includes('Wall time')),
    );
  },

  async 'it follows the system into the dark, and can be switched'(page) {
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: 'dark' });
    await page.waitForSelector('html.dark');
    assert.notEqual(await background(), light);
    await page.click('#theme');
    assert.equal(await background(), light);
  },

  async 'every view fits a phone, and a wrong link shows something'(page) {
    await page.setViewportSize({ width: 390, height: 800 });
    const views = await page.locator('#views a').evaluateAll((links) => links.map((link) => link.hash));
    for (const hash of [
      ...views,
      'nonsense',
      'flame?zoom=length&root=x&from=-1',
      'units?name=x',
      'headers?sort=x&by=y',
      'treemap?zoom=9e9',
    ]) {
      await visit(page, hash);
      assert.ok(await page.locator('.card').count(), hash);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 390), hash);
    }
  },
};

await test('report', async (t) => {
  try {
    buildProject(workshop);
    workshop.shell('buildtally -C p/build report HEAD~ HEAD -o report.html');
    for (const [name, check] of Object.entries(checks)) await t.test(name, () => onReport(check));
  } finally {
    await browser.close();
    workshop.close();
  }
});
