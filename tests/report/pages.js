// Uses the pages as a reader would. It runs in a folder of them, which test_pages.sh makes.
'use strict';
const assert = require('assert').strict, {readFileSync} = require('fs'),
      {resolve} = require('path');
const {Browser} = require('./browser.js');

const browser = new Browser(resolve('browser'));
const ask = expression => browser.ask(expression);
const json = name => JSON.parse(readFileSync(name));
const card = title =>
    `[...document.querySelectorAll('h3')].find(one => one.textContent.startsWith('${
        title}')).closest('.card')`;
const plot = title => `${card(title)}.querySelector('.plot')`;
const texts = (element, selector) =>
    ask(`[...${element}.querySelectorAll('${selector}')].map(one => one.textContent)`);
const axis = async title => (await texts(card(title), 'svg text')).join();
const clock = async () => parseFloat(await ask(`document.querySelector('output').textContent`));
const span = () => ask(`(({min, max}) => max - min)(document.querySelector('.player input'))`);
const near = (value, expected, within) =>
    assert.ok(Math.abs(value - expected) <= within, `${value} is not ${expected}`);

async function pointerZoomsEveryChart() {
    const [whole, before] = [await span(), await axis('Tilt error')],
                  left = {button: 'left', clickCount: 1};
    await browser.point(plot('Wave'), 0.3, 'mousePressed', left);
    await browser.point(plot('Wave'), 0.5, 'mouseReleased', left);
    await browser.settle();
    near(await span() / whole, 0.23, 0.02);
    assert.notEqual(await axis('Tilt error'), before);
    await ask(`dispatchEvent(new Event('beforeprint'))`);
    assert.equal((await texts(card('PID error of roll'), 'svg text'))[0],
                 (await texts(card('Wave'), 'svg text'))[0]);
    await browser.press('0');
    assert.equal(await axis('Tilt error'), before);
}

async function keysStepAndZoom() {
    const whole = await span(), stage = () => ask(`document.querySelector('.stage').innerHTML`);
    await browser.press('Home', 'ArrowRight', 'ArrowRight', 'ArrowRight', 'ArrowLeft', '+');
    near(await clock(),
         await ask(`new Trial(pageData()[1], 0, '').time.filter(time => time > 1e-6)[1]`), 5e-4);
    near(await span(), whole / 2, 1e-6);
    const early = await stage();
    await browser.press('-', '-', 'End');
    assert.notEqual(await stage(), early);
    assert.doesNotMatch(await stage(), /NaN/);
    const charts = () => ask(`document.querySelectorAll('.plot').length`), before = await charts();
    await ask(`document.querySelector('.picker select').focus()`);
    await browser.press('ArrowDown', 'ArrowDown');
    assert.equal(await charts(), before);
    await ask(`document.querySelector('.picker button').focus()`);
    await browser.send('Input.dispatchKeyEvent', {type: 'char', text: '\r'});
    assert.equal(await charts(), before + 1);
}

// After a dwell, the fault's mark stands where the cursor reads the time that its card tells.
async function faultsAreToldOnOneClock() {
    const aborted = json('aborted.json'), time = aborted.marks.fault_s - aborted.marks.start_s;
    const text = await ask('document.body.innerText');
    for (const part of ['injected dropout of imu at 0.90 s',
                        `latched imu_silent at ${time.toFixed(2)} s`, aborted.reason])
        assert.ok(text.includes(part), part);
    const share =
        await ask(`(() => { const frame = ${plot('Wave')}, box = frame.getBoundingClientRect();
        const mark = [...frame.querySelectorAll('.event path')].at(-1);
        return (mark.getBoundingClientRect().x - box.x) / box.width; })()`);
    await browser.point(plot('Wave'), share);
    near(await clock(), time, 0.02);
}

async function trialsAreFairlyShown() {
    assert.ok((await ask('document.body.innerText')).includes('</script><img src=x>&amp;'));
    assert.equal(await ask('document.images.length'), 0);
    const names = await texts('document', '.trial h3');
    assert.equal(new Set(names).size, 6);
    const column = letter =>
        ask(`[...${card('Figures')}.querySelectorAll('table')].flatMap(table => {
        const index = [...table.rows[0].cells].findIndex(cell => cell.textContent.endsWith('${
            letter}'));
        return index < 0 ? [] : [...table.rows].map(row => row.cells[index].innerHTML); }).join()`);
    assert.match(await column('B'), /better/);
    assert.doesNotMatch(await column('D'), /better|worse/);
    assert.doesNotMatch(await column('E'), /0\.000/);
    const saved =
        await ask(`(async () => { let blob; URL.createObjectURL = made => (blob = made, '#');
        HTMLAnchorElement.prototype.click = () => {}; ${
            card('Wave')}.querySelector('.save').click();
        return new DOMParser().parseFromString(await blob.text(), 'image/svg+xml')
            .documentElement.textContent; })()`);
    assert.match(saved, /B measured/);
    near(await ask(`Math.max(...new Trial(pageData()[1], 0, '').signal('wave_mm'))`),
         json('level.json').peak_wave_mm, 1e-5);
}

async function nothingIsHiddenOnANarrowWindow(page) {
    await browser.open(resolve(page), 420);
    assert.equal(
        await ask(
            `[...document.querySelectorAll('td')]
                .filter(cell => cell.getBoundingClientRect().right > innerWidth).length`),
        0);
}

async function aSweepShowsEveryTrial() {
    await browser.open(resolve('sweep.html'));
    const sweep = json('sweep.json'), text = await ask('document.body.innerText');
    assert.ok(sweep.passed > 0 && sweep.passed < sweep.trials);
    for (const {passed, trials} of sweep.variants)
        assert.ok(text.includes(`${passed} of ${trials}`));
    assert.ok(text.includes(`${sweep.trials - sweep.passed} did not pass`));
    assert.ok(text.includes(sweep.figures.peak_wave_mm.interval[0][1].toFixed(2).slice(0, 3)));
    for (const title of ['peak wave', 'Wave against duration']) {
        const marks = await ask(`[...${
            plot(title)}.querySelectorAll('path')].map(path => path.getAttribute('d')).join()`);
        assert.equal(marks.match(/h0/g).length, sweep.passed);
        assert.equal(marks.match(/m-3 -3/g).length, sweep.trials - sweep.passed);
    }
}

async function otherKindsDraw() {
    await browser.open(resolve('pendulums.html'));
    for (const title
             of ['Phase portrait 2', 'Distance from the twin', 'Path from above', 'Applied torque'])
        assert.ok(await axis(title));
    // A circle for each pivot and mass: simple and linear, double and twin, and spherical.
    assert.equal(await ask(`document.querySelectorAll('.stage circle').length`), 2 + 2 + 3 + 3 + 2);
    await browser.open(resolve('old.html'));
    assert.match(await ask('document.body.innerText'), /the table shook[^]*B measured/);
    assert.doesNotMatch(await ask('document.body.innerHTML.split("<header").slice(1).join()'),
                        /NaN/);
}

async function aResponseTellsItsFrequency() {
    await browser.open(resolve('response.html'));
    const frame = `document.querySelector('.plot')`, before = await ask(`${frame}.textContent`);
    assert.match(await ask('document.querySelector("header").innerText'), /so101, SIMULATED/);
    await browser.point(frame, 0.5, 'mousePressed', {button: 'left', clickCount: 1});
    await browser.point(frame, 0.5, 'mouseReleased', {button: 'left', clickCount: 1});
    await browser.press(...'-'.repeat(20), 'ArrowRight');
    assert.equal(await ask(`${frame}.textContent`), before);
    assert.match(await ask(`document.querySelector('.place').textContent`), /^at [0-9.]+ Hz$/);
}

(async () => {
    try {
        await browser.open(resolve('trials.html'));
        for (const use of [trialsAreFairlyShown, faultsAreToldOnOneClock, pointerZoomsEveryChart,
                           keysStepAndZoom, aSweepShowsEveryTrial, otherKindsDraw,
                           aResponseTellsItsFrequency])
            await use();
        for (const page of ['trials.html', 'sweep.html'])
            await nothingIsHiddenOnANarrowWindow(page);
    } finally {
        await browser.close();
        assert.deepEqual(browser.errors, []);
    }
})();
