// Makes elements and formats numbers. Text goes in only as text nodes, so it is never markup.

const COLOURS = ['#1f6fd0', '#e2671b', '#12946b', '#b23fa5', '#c59a00', '#3aa9d6', '#d1344b',
                 '#6b58d3', '#6e8f1d', '#8a5a3c', '#e07ab0', '#4b5a6b'];
const INK = '#1c2733', MUTED = '#64717f', GRID = '#e7ebf0', ALARM = '#c62f3e', WARNING = '#b07c00';
const FONT = 'system-ui, "Segoe UI", Helvetica, Arial, sans-serif';

function filled(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (name.startsWith('on'))
            element.addEventListener(name.slice(2), value);
        else if (value !== undefined)
            element.setAttribute(name, value);
    }
    element.append(...children.flat(Infinity).filter(child => child || child === 0));
    return element;
}

function html(tag, attributes = {}, ...children) {
    return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
    return filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes,
                  children);
}

function pageData() {
    const blocks = document.querySelectorAll('script[type="application/json"]');
    return Array.from(blocks, block => JSON.parse(block.textContent));
}

function numberText(value) {
    if (!Number.isFinite(value))
        return '–';
    const size = Math.abs(value);
    if (size >= 1e9 || (size > 0 && size < 1e-3))
        return value.toExponential(1);
    return value.toFixed(size >= 100 ? 1 : size >= 10 ? 2 : 3);
}

function withUnit(words, unit) {
    return unit ? `${words}, ${unit}` : words;
}

function letterOf(index) {
    return String.fromCharCode(65 + index % 26) + (index < 26 ? '' : Math.floor(index / 26) + 1);
}

function clamp(value, low, high) {
    return Math.min(Math.max(value, low), high);
}

// The first index whose value is not below `target`, in a rising array.
function indexAt(values, target) {
    let low = 0, high = values.length;
    while (low < high) {
        const middle = (low + high) >> 1;
        if (values[middle] < target)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Interpolates, and holds the first and last values beyond the ends.
function valueAt(times, values, time) {
    const after = indexAt(times, time);
    if (after === 0 || after === times.length)
        return values[Math.min(after, times.length - 1)];
    const share = (time - times[after - 1]) / (times[after] - times[after - 1]);
    return values[after - 1] + share * (values[after] - values[after - 1]);
}

function saveSvg(picture, title) {
    const text = new XMLSerializer().serializeToString(picture);
    const href = URL.createObjectURL(new Blob([text], {type: 'image/svg+xml'}));
    html('a', {href, download: `${title.toLowerCase().replace(/[^a-z0-9]+/g, '-')}.svg`}).click();
    setTimeout(() => URL.revokeObjectURL(href), 10000);
}

// A titled box. `picture`, if given, makes the SVG element that its button saves.
function card(title, picture, ...children) {
    const save = picture && html('button', {class: 'save', title: 'Save as SVG',
                                            onclick: () => saveSvg(picture(), title)}, 'SVG');
    return html('section', {class: 'card'}, html('header', {}, html('h3', {}, title), save),
                children);
}

function badge({letter, colour}) {
    return html('span', {class: 'letter', style: `background:${colour}`}, letter);
}

function verdictPill(verdict) {
    return html('span', {class: `pill ${['pass', 'fail'].includes(verdict) ? verdict : 'aborted'}`},
                String(verdict).toUpperCase());
}

// The class that colours a figure which went up or down, if that is for better or worse.
function judgement(name, change) {
    return !change || !/wave|risk|error|duration/.test(name) ? '' : change < 0 ? 'better' : 'worse';
}

// Each row is an array of cells, of which the first is its heading.
function plainTable(rows) {
    return html('table', {}, rows.map(row => html('tr', {}, row.map(
        (cell, i) => html(i ? 'td' : 'th', {}, cell)))));
}

// Columns that do not fit go on in another table below, so that none is ever hidden.
function fittedTable(rows, headingWidth = 150, columnWidth = 96) {
    const element = html('div', {class: 'fitted'}), columns = rows[0].length - 1;
    const copy = cell => Array.isArray(cell) ? cell.map(copy) : cell?.cloneNode?.(true) ?? cell;
    let fitting = 0;
    const fit = width => {
        const parts =
            Math.ceil(columns / Math.max(1, Math.floor((width - headingWidth) / columnWidth)));
        if (parts === fitting)
            return;
        fitting = parts;
        const each = Math.ceil(columns / parts);
        element.replaceChildren(...Array.from(
            {length: Math.ceil(columns / each)},
            (_, part) => plainTable(rows.map(
                row => [copy(row[0]), ...row.slice(1 + part * each, 1 + (part + 1) * each)]))));
    };
    const paperWidth = 640;
    new ResizeObserver(() => requestAnimationFrame(() => fit(element.clientWidth)))
        .observe(element);
    addEventListener('beforeprint', () => fit(Math.min(element.clientWidth, paperWidth)));
    addEventListener('afterprint', () => fit(element.clientWidth));
    fit(innerWidth / 2);
    return element;
}
