// Checks of the report of a real build, with a diff that regressed.
import assert from 'node:assert/strict';
import {
  PHONE,
  boxOf,
  drawn,
  follow,
  goBack,
  namesOf,
  navigate,
  search,
  textOf,
  textsOf,
  visit,
} from './support.mjs';
import { assertRanking } from './wholeness.mjs';

const inspected = (page) => textOf(page, '.inspector code');
const widthOf = async (page, selector) => (await boxOf(page, selector)).width;

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Runs in the page: the least contrast of a time with its box, as WCAG defines it. */
function leastContrast() {
  const context = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
  const luminance = (colour) => {
    context.fillStyle = colour;
    context.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...context.getImageData(0, 0, 1, 1).data].map(
      (byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const contrasts = [...document.querySelectorAll('.mark small')].map((time) => {
    const { color, opacity } = getComputedStyle(time);
    const ratio = luminance(color) / luminance(getComputedStyle(time.parentElement).backgroundColor);
    return Math.max(ratio, 1 / ratio) * opacity;
  });
  return contrasts.length ? Math.min(...contrasts) : 0;
}

export const smallBuildChecks = {
  async 'it opens on the diff, whose causes are links, and first advises to undo it'(page, build) {
    assert.equal(await textOf(page, '[aria-current=page]'), 'Diff');
    assert.match(await textOf(page, '.verdict'), /^regressed \+/);
    assert.equal((await textsOf(page, 'summary'))[0], 'First, undo the regression');
    await follow(page, 'td a', '<regex>');
    assert.equal(await textOf(page, '.subject'), build.ask('diff HEAD~ HEAD').rows[0].name);
    await visit(page, 'summary');
    assert.equal((await textsOf(page, 'summary'))[0], 'First, undo the regression');
  },

  async 'advice can be copied'(page, build) {
    const { apply } = build.ask('advise').rows[0];
    await visit(page, 'summary');
    await page.evaluate(() => (navigator.clipboard.writeText = async (text) => (window.copied = text)));
    await page.click('details:has(.copyable) summary');
    await page.click('.copyable button');
    assert.equal(await page.evaluate(() => window.copied), apply);
    assert.equal((await textsOf(page, '.copyable button'))[0], 'Copied');
  },

  async 'the other rankings have the figures of the command line'(page, build) {
    for (const [view, by] of [['headers', 'project'], ['passes'], ['links']])
      await assertRanking(page, build, view, by);
  },

  async "a function's share says what it is of, in the summary and on its page"(page) {
    await visit(page, 'summary');
    assert.equal(
      await textOf(page, '[data-key=top_functions] caption'),
      'Shares are of all compile and link time.',
    );
    const [share] = await textsOf(page, '[data-key=top_functions] td.share');
    await navigate(page, () => page.click('[data-key=top_functions] a'));
    assert.equal(await textOf(page, '[data-key=figures] caption'), 'Shares are of the back end.');
    assert.ok((await textOf(page, '#of-build')).startsWith(`That is ${share} `));
  },

  async 'a heading sorts, a second press turns the order, and the address keeps it'(page, build) {
    const selfTimes = new Map(build.ask('headers -n 0').rows.map(({ name, self_us }) => [name, self_us]));
    const rising = [...selfTimes.values()].sort((a, b) => a - b);
    const shown = async () => (await namesOf(page)).slice(0, 20).map((name) => selfTimes.get(name));
    await visit(page, 'headers');
    await navigate(page, () => page.click('#sort-self_us'));
    assert.deepEqual(await shown(), rising.slice(-20).reverse());
    await navigate(page, () => press(page, 'Enter'));
    await page.reload();
    await drawn(page);
    assert.deepEqual(await shown(), rising.slice(0, 20));
  },

  async 'search narrows a ranking as PATTERN does'(page, build) {
    await visit(page, 'headers');
    await page.keyboard.type('/REGEX ');
    const expected = build.ask('headers regex -n 0').rows.map(({ name }) => name);
    assert.ok(expected.length > 1);
    assert.deepEqual(await namesOf(page), expected);
  },

  async 'a group opens its members'(page) {
    for (const [view, by, group, members] of [
      ['units', 'dir', 'core', ['core/words.cpp']],
      ['units', 'dir', '.', ['main.cpp']],
      ['units', 'target', 'app', ['core/deep/numbers.cpp', 'core/words.cpp', 'main.cpp']],
      ['headers', 'dir', 'core', ['core/shared.h']],
    ]) {
      await visit(page, view, { by });
      await follow(page, 'td a', group);
      assert.deepEqual((await namesOf(page, '[data-key=members]')).sort(), members);
    }
  },

  async 'an include chain is drawn to its start, and can be followed both ways'(page) {
    await visit(page, 'headers', { q: 'bits/regex.h' });
    await navigate(page, () => page.click('tbody a'));
    const chain = await textsOf(page, '#includers .branch > :nth-child(2)');
    assert.deepEqual(chain.slice(1), ['core/shared.h', '(the source file itself)']);
    await follow(page, '#includers a', 'core/shared.h');
    await page.click('#included .toggle[aria-label$="/regex"]');
    await page.$$eval('#included .rest', (buttons) => buttons.forEach((button) => button.click()));
    assert.ok((await textsOf(page, '#included ul ul a')).some((name) => name.endsWith('bits/regex.h')));
    assert.ok((await namesOf(page, '[data-key=lines]')).includes('core/words.cpp:1'));
  },

  async "the flame graph's phases are as wide as the summary says, and a click zooms"(page, build) {
    const { phases, total_us, link_us } = build.ask('summary');
    const headers = '.is-phase.phase-0';
    await visit(page, 'flame');
    const whole = await widthOf(page, '.is-all');
    assert.ok(
      Math.abs((await widthOf(page, headers)) - (whole * phases[0].total_us) / (total_us + link_us)) < 0.5,
    );
    await navigate(page, () => page.click(headers));
    assert.equal(await widthOf(page, headers), whole);
    await goBack(page);
    assert.ok((await widthOf(page, headers)) < whole);
  },

  async 'bottom-up opens on frames with names, and goes on to the narrower ones'(page) {
    const firstRow = () => textsOf(page, '.frame[style^="--depth:1;"]');
    await visit(page, 'flame', { root: 'bottom-up' });
    const widest = await firstRow();
    assert.ok(widest.length > 0 && widest.every((label) => label !== ''));
    await navigate(page, () => page.click('#narrower'));
    assert.match(await inspected(page), new RegExp(`^all: frames ${widest.length + 1} to `));
    await page.focus('#chart');
    await navigate(page, () => press(page, 'Escape'));
    assert.deepEqual(await firstRow(), widest);
  },

  async 'the keyboard alone walks the flame graph and zooms'(page) {
    await visit(page, 'flame', { root: 'dir' });
    await press(page, '/', 'Tab', 'ArrowDown', 'ArrowRight');
    // The compile and the link take about as long, so either can be the second widest.
    assert.match(await inspected(page), /^(main\.cpp|app)$/);
    await navigate(page, () => press(page, 'ArrowLeft', 'Enter'));
    assert.equal(await inspected(page), 'core/');
    await navigate(page, () => press(page, 'Escape'));
    assert.equal(await inspected(page), 'all');
  },

  async 'the treemap nests directories, and opens them and their units'(page) {
    await visit(page, 'treemap', { zoom: 'core/' });
    await navigate(page, () => page.click('.is-directory ~ .is-directory', { offset: { x: 8, y: 8 } }));
    assert.deepEqual(await textsOf(page, '.trail a'), ['All directories', 'core/', 'deep/']);
    await navigate(page, () => page.click('.is-unit'));
    assert.equal(await textOf(page, '.subject'), 'core/deep/numbers.cpp');
  },

  async "the timeline has ninja's steps to scale, lists the critical path, and opens a unit"(page, build) {
    const { rows, wall_us, critical_path } = build.ask('timeline -n 0');
    const { duration_us } = rows.find(({ name }) => name === 'core/words.cpp');
    await visit(page, 'timeline');
    assert.deepEqual(
      await namesOf(page, '[data-key=critical_path]'),
      critical_path.map(({ name }) => name),
    );
    const widths = await page.$$eval('.step', (steps) =>
      steps.map((step) => [step.textContent, step.offsetWidth]),
    );
    assert.equal(widths.length, rows.length);
    assert.ok(
      Math.abs(
        new Map(widths).get('words.cpp') - ((await widthOf(page, '.timeline')) * duration_us) / wall_us,
      ) < 1.5,
    );
    await follow(page, '.step', 'words.cpp');
    assert.equal(await textOf(page, '.subject'), 'core/words.cpp');
  },

  async 'the trend tells of the two commits'(page) {
    await visit(page, 'trend');
    assert.equal((await textsOf(page, '.trend circle')).length, 2);
    assert.match(await inspected(page), /^\w{7} Match <b>patterns<\/b>$/);
  },

  async 'the theme is remembered, and times can be read in both'(page) {
    for (const isDark of [true, false]) {
      await page.click('#theme');
      await page.reload();
      await drawn(page);
      assert.equal(await page.$eval('html', (root) => root.classList.contains('dark')), isDark);
      for (const view of ['flame', 'treemap']) {
        await visit(page, view);
        assert.ok((await page.evaluate(leastContrast)) >= 4.5, `${view}, dark: ${isDark}`);
      }
    }
  },

  async 'every view fits a phone, and a wrong address shows something'(page) {
    await page.setViewport(PHONE);
    const views = await page.$$eval('#views a', (links) => links.map((link) => link.hash));
    const wrong = [
      'nonsense',
      'flame?zoom=length&root=x&from=-1',
      'units?name=x',
      'headers?sort=x&by=y&rows=z',
      'treemap?zoom=9e9',
    ];
    for (const hash of [...views, 'headers?name=core/shared.h', ...wrong]) {
      await visit(page, hash);
      assert.ok(await page.$('.card'), hash);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 390), hash);
    }
    await visit(page, 'diff');
    assert.ok((await boxOf(page, 'td.sentence')).right <= PHONE.width);
    await visit(page, 'flame');
    assert.ok((await widthOf(page, '.inspector code')) > 280);
    await visit(page, 'headers');
    await search(page, 'bits/');
    const [cell, link] = [await boxOf(page, 'td.path'), await boxOf(page, 'td.path a')];
    assert.ok(link.width > cell.width && link.right <= cell.right + 1, 'a long path keeps its file in sight');
  },

  async 'a header is found as an #include line spells it'(page) {
    await visit(page, 'headers');
    await search(page, '<regex>');
    assert.match((await namesOf(page)).join('\n'), /^\/usr\/\S*\/regex$/);
  },
};
