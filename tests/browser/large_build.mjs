// Checks of the report of a build that is too large to hold whole.
import assert from 'node:assert/strict';
import { LANES, LARGE } from './builds.mjs';
import {
  PHONE,
  boxOf,
  cellsOf,
  follow,
  goBack,
  namesOf,
  navigate,
  search,
  textOf,
  textsOf,
  visit,
} from './support.mjs';

const scrolled = (page) => page.evaluate(() => Math.round(window.scrollY));

export const largeBuildChecks = {
  async 'what is left out is said to be, where it is missing'(page) {
    await visit(page, 'templates');
    await search(page, 'Tag0, Kind0>');
    assert.match(await textOf(page, '.note'), /Left out: [\d,]+ of 33,001 rows[^]*some are left out/);
    await search(page, 'Tag0, Kind29>');
    await navigate(page, () => page.click('tbody a'));
    assert.ok(await page.$('[data-key=figures] td'));
    assert.match(await textOf(page, '.note'), /breakdown is left out/);
    await visit(page, 'templates', { by: 'template', name: 'app::Box0<$>' });
    const [, leftOut] = (await textOf(page, '.note')).match(/Left out: ([\d,]+) of its 11,000 templates/);
    const [lacking, listed] = [leftOut, await textOf(page, '#count')].map((text) =>
      parseInt(text.replace(',', '')),
    );
    assert.equal(lacking + listed, 11000);
    await visit(page, 'flame', { root: 'dir' });
    await search(page, 'Box0');
    assert.match(await textOf(page, '#found'), /templates left out and not searched[^]*too small to keep/);
  },

  async 'the command for what is left out works as it is shown'(page, build) {
    await visit(page, 'templates', { name: 'std::vector<int>' });
    const command = await textOf(page, '.copyable pre');
    assert.equal(build.ask(command.replace('buildtally ', '')).in_units.length, LARGE.units);
  },

  async 'long names show what differs, and are found as they are shown'(page) {
    await visit(page, 'templates');
    const shown = await textsOf(page, 'td.name');
    assert.equal(new Set(shown).size, shown.length);
    assert.ok(shown.every((text) => text.length < 80));
    const names = await namesOf(page);
    await search(page, `${shown[7]} `);
    const found = await namesOf(page);
    assert.ok(found.includes(names[7]) && found.length <= LARGE.templatesOfUnit);
  },

  async 'a class in an anonymous namespace opens its members, and a frame in one its figures'(page) {
    await visit(page, 'functions', { by: 'class' });
    await follow(page, 'td a', '(anonymous namespace)::Local');
    assert.equal(await textOf(page, '#count'), '1,100 rows');
    await navigate(page, () => page.click('[data-key=members] tbody a'));
    const figures = await cellsOf(page, '[data-key=figures] tbody tr');
    await navigate(page, () => page.click('main > .card:last-child td.name a'));
    await navigate(page, () => page.click('#about-frame'));
    assert.deepEqual(await cellsOf(page, '[data-key=figures] tbody tr'), figures);
  },

  async 'Back keeps the place, the focus and all rows, and sorting keeps the scrolling'(page) {
    await page.setViewport(PHONE);
    await visit(page, 'units');
    await page.click('.more');
    await page.focus('tbody tr:nth-child(700) a');
    const [top, name] = [await scrolled(page), await textOf(page, ':focus')];
    assert.ok(top > 0 && name !== '');
    await navigate(page, () => page.keyboard.press('Enter'));
    assert.equal(await scrolled(page), 0);
    await goBack(page);
    assert.deepEqual([await scrolled(page), await textOf(page, ':focus')], [top, name]);
    await page.$eval('.scroller', (scroller) => (scroller.scrollLeft = 60));
    await navigate(page, () => page.$eval('#sort-backend_us', (button) => button.click()));
    assert.deepEqual(
      [await scrolled(page), await page.$eval('.scroller', ({ scrollLeft }) => scrollLeft)],
      [top, 60],
    );
    assert.equal((await namesOf(page)).length, LARGE.units);
  },

  async 'the treemap has every unit, in the colour of its longest phase'(page, build) {
    await visit(page, 'treemap');
    // A unit's templates take 45,435 us and 900 us for each unit before it, and its back end 100,000 us.
    assert.equal((await textsOf(page, '.is-unit.phase-3')).length, 61);
    assert.equal((await textsOf(page, '.is-unit.phase-1')).length, LARGE.units - 61);
    await visit(page, 'treemap', { zoom: 'src/d3/' });
    const [, total] = build.print("summary --in 'src/d3/*'").match(/: (.*) compiling/);
    assert.ok((await textOf(page, '.inspector span')).startsWith(`${total} · `));
  },

  async 'a timeline of 64 lanes has labels, and its zoom keeps the place, the labels and distinct ticks'(
    page,
  ) {
    await visit(page, 'timeline');
    const tops = await page.$$eval('.step.labelled', (steps) => steps.map((step) => step.offsetTop));
    assert.deepEqual([tops.length, new Set(tops).size], [LARGE.units, LANES]);
    await follow(page, '.choices button', '16×');
    await page.$eval(
      '#chart',
      (chart) => (chart.scrollLeft = 0.7 * chart.scrollWidth - chart.clientWidth / 2),
    );
    await follow(page, '.choices button', '64×');
    const middle = await page.$eval(
      '#chart',
      (chart) => (chart.scrollLeft + chart.clientWidth / 2) / chart.scrollWidth,
    );
    assert.ok(Math.abs(middle - 0.7) < 0.001);
    const ticks = await textsOf(page, '.tick');
    assert.equal(new Set(ticks).size, ticks.length);
    const chart = await boxOf(page, '#chart');
    const lefts = await page.$$eval('.step span', (labels) =>
      labels.map((label) => label.getBoundingClientRect().left),
    );
    assert.ok(lefts.filter((left) => left >= chart.left && left < chart.right).length >= LANES);
  },
};
