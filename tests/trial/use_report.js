// Appended to a report, this uses the page as a reader would, and leaves what it saw as JSON.
'use strict';

const cardTitled = title => [...document.querySelectorAll('.card')]
    .find(element => element.querySelector('h3').textContent.startsWith(title));
const textsIn =
    (element, selector) => [...element.querySelectorAll(selector)].map(one => one.textContent);

function pointAt(plotElement, type, share) {
    const box = plotElement.getBoundingClientRect();
    plotElement.setPointerCapture = () => {};
    plotElement.dispatchEvent(new PointerEvent(type, {clientX: box.left + share * box.width}));
}

async function saved(title) {
    let blob = null;
    URL.createObjectURL = made => (blob = made, '#');
    HTMLAnchorElement.prototype.click = () => {};
    cardTitled(title).querySelector('.save').click();
    const picture = new DOMParser().parseFromString(await blob.text(), 'image/svg+xml');
    return picture.querySelector('parsererror') ? 'broken' : textsIn(picture, 'text').join('|');
}

async function use() {
    const scrubber = document.querySelector('.player input'),
          stage = document.querySelector('.stage');
    const wave = cardTitled('Wave').querySelector('.plot'), distance = cardTitled('Distance');
    const span = () => scrubber.max - scrubber.min,
          axis = () => textsIn(distance, 'svg text').join();
    const seen = {titles: textsIn(document, 'h3').join('|'), text: document.body.innerText};
    const before = {stage: stage.innerHTML, span: span(), axis: axis()};
    scrubber.value = scrubber.max;
    scrubber.dispatchEvent(new Event('input'));
    seen.animated = stage.innerHTML !== before.stage && !stage.innerHTML.includes('NaN');
    seen.distance_mm =
        Math.max(...textsIn(distance, '.legend b').map(Number).filter(Number.isFinite));
    ['pointerdown', 'pointermove', 'pointerup'].forEach((type, i) =>
                                                            pointAt(wave, type, i ? 0.5 : 0.3));
    seen.zoom = span() / before.span;
    seen.zoom_is_shared = axis() !== before.axis;
    wave.dispatchEvent(new MouseEvent('dblclick'));
    seen.zoom_resets = axis() === before.axis;
    seen.svg = await saved('Wave');
    seen.peak_wave_mm = Math.max(...new Trial(pageData()[1], 0, '').signal('wave_mm'));
    seen.injected = document.querySelectorAll('img').length;
    return seen;
}

// Charts draw once they have a size, which a new observer hears of after theirs.
new ResizeObserver(async (entries, observer) => {
    observer.disconnect();
    console.log(`SEEN ${JSON.stringify(await use())} END`);
}).observe(document.body);
