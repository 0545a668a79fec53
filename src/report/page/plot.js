// Draws one chart as SVG that needs no style sheet, so that it can be saved as it is.

const MARGIN = {left: 58, right: 14, top: 8, bottom: 36};
const DOT_SHAPES = {
    true: 'h0',
    square: 'm-4 -4h8v8h-8z',
    cross: 'm-3 -3l6 6m0 -6l-6 6',
    ring: 'm-3 0a3 3 0 0 0 6 0a3 3 0 0 0 -6 0'
};

class Scale {
    constructor([low, high], from, to, log) {
        this.warp = log ? Math.log10 : value => value;
        Object.assign(this, {low, high, from, to, log, start: this.warp(low)});
        this.gain = (to - from) / (this.warp(high) - this.start);
    }

    place(value) {
        return this.from + (this.warp(value) - this.start) * this.gain;
    }

    value(place) {
        const warped = this.start + (place - this.from) / this.gain;
        return this.log ? 10 ** warped : warped;
    }

    ticks(spacing) {
        if (!Number.isFinite(this.gain))
            return [];
        const wanted = Math.max(2, Math.abs(this.to - this.from) / spacing);
        if (this.log && this.high / this.low > 5)
            return this.decades(wanted);
        const rough = (this.high - this.low) / wanted, power = 10 ** Math.floor(Math.log10(rough));
        const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough * 0.99);
        const first = Math.ceil(this.low / step), count = Math.floor(this.high / step) - first + 1;
        return Array.from({length: count}, (_, i) => (first + i) * step);
    }

    decades(wanted) {
        const first = Math.floor(Math.log10(this.low)), count = Math.log10(this.high) - first;
        const factors = count * 2 < wanted ? [1, 2, 5] : [1], ticks = [];
        for (let power = 0; power <= count; power += Math.ceil(count / wanted))
            ticks.push(...factors.map(factor => factor * 10 ** (first + power)));
        return ticks.filter(tick => tick >= this.low && tick <= this.high);
    }
}

function tickText(value) {
    const tidy = Number(value.toPrecision(10)), size = Math.abs(tidy);
    return size > 0 && (size < 1e-3 || size >= 1e6) ? tidy.toExponential() : String(tidy);
}

// The indices of a line that lie within a range of its `along` values, and one more each side.
function visible(line, range) {
    if (!range || !line.along)
        return [0, line.y.length];
    return [Math.max(0, indexAt(line.along, range[0]) - 1),
            Math.min(line.y.length, indexAt(line.along, range[1]) + 1)];
}

function extent(lines, axis, range, log, extra = []) {
    let low = Math.min(...extra), high = Math.max(...extra);
    for (const line of lines) {
        const [first, end] = visible(line, range), values = line[axis];
        for (let i = first; i < end; i++) {
            const value = values[i];
            if (Number.isFinite(value) && (!log || value > 0)) {
                low = Math.min(low, value);
                high = Math.max(high, value);
            }
        }
    }
    if (!(low <= high))
        return log ? [1, 10] : [0, 1];
    if (high - low > 1e-9 * Math.abs(high) + 1e-300)
        return [low, high];
    return log ? [low / 2, high * 2] : [low && low - 1, high + 1];
}

function padded([low, high], log, least = 0) {
    if (log)
        return [low / 1.2, high * 1.2];
    const room = Math.max(0.06 * (high - low), (least - (high - low)) / 2);
    return low === 0 ? [0, Math.max(high * 1.06, least)] : [low - room, high + room];
}

// Points that share a pixel column become that column's lowest and highest, so peaks stay.
function pathOf(line, range, x, y) {
    const [first, end] = visible(line, range), rising = line.along === line.x;
    let path = '', pen = 'M', column = NaN, row = NaN, top = 0, bottom = 0, last = 0;
    const close = () => {
        if (bottom > top)
            path += `V${top.toFixed(1)}V${bottom.toFixed(1)}V${last.toFixed(1)}`;
        top = bottom = 0;
    };
    for (let i = first; i < end; i++) {
        const across = x.place(line.x[i]), down = y.place(line.y[i]);
        if (!Number.isFinite(across + down)) {
            close();
            [pen, column] = ['M', NaN];
        } else if (Math.abs(across - column) < 0.7 && (rising || Math.abs(down - row) < 0.7)) {
            [top, bottom, last] = [Math.min(top, down), Math.max(bottom, down), down];
        } else {
            close();
            path += `${line.dots ? 'M' : pen}${across.toFixed(1)} ${down.toFixed(1)}`;
            path += DOT_SHAPES[line.dots] ?? '';
            [pen, column, row, top, bottom] = ['L', across, down, down, down];
        }
    }
    close();
    return path;
}

function stroke(line) {
    return {
        fill: 'none',
        stroke: line.colour,
        opacity: line.opacity,
        'stroke-width': line.dots === true ? 5 : line.dash ? 1.2 : 1.7,
        'stroke-dasharray': line.dash === true ? '5 4' : line.dash || undefined,
        'stroke-linejoin': 'round',
        'stroke-linecap': line.dots ? 'round' : undefined
    };
}

function label(x, y, anchor, text, more = {}) {
    return svg('text', {x, y, 'text-anchor': anchor, fill: MUTED, ...more}, text);
}

function axes(spec, x, y) {
    const rule = (d, tick) => svg('path', {d, stroke: tick === 0 ? '#c3cbd5' : GRID});
    const middle = (y.from + y.to) / 2;
    return [
        x.ticks(75).map(tick => [rule(`M${x.place(tick)} ${y.from}V${y.to}`, tick),
                                 label(x.place(tick), y.from + 15, 'middle', tickText(tick))]),
        (spec.y.rows?.map((_, i) => -i) ?? y.ticks(38))
            .map(tick => [rule(`M${x.from} ${y.place(tick)}H${x.to}`, spec.y.rows ? NaN : tick),
                          label(x.from - 6, y.place(tick) + 4, 'end',
                                spec.y.rows?.[Math.abs(tick)] ?? tickText(tick))]),
        label((x.from + x.to) / 2, y.from + 31, 'middle', spec.x.label),
        label(12, middle, 'middle', spec.y.label, {transform: `rotate(-90 12 ${middle})`}),
    ];
}

function levelsOf(spec, x, y) {
    return (spec.levels || []).filter(level => !level.hidden).map(level => {
        const down = y.place(level.value);
        return [svg('path', {d: `M${x.from} ${down}H${x.to}`, stroke: ALARM, 'stroke-width': 1.2}),
                label(x.to - 4, down + 13, 'end', level.label, {fill: ALARM})];
    });
}

// An event is a rule at its time, and a band if it lasts. Their labels take turns in height.
function eventsOf(spec, x, y) {
    return (spec.events || []).map(({from, to, colour, text}, i) => {
        const [left, right] =
            [from, to ?? from].map(time => clamp(x.place(time), x.from - 9, x.to + 9));
        const late = left > (x.from + x.to) / 2;
        return svg(
            'g', {class: 'event'}, svg('rect', {
                x: left,
                y: y.to,
                width: right - left,
                height: y.from - y.to,
                fill: colour,
                opacity: 0.08
            }),
            svg('path',
                {d: `M${left} ${y.from}V${y.to}`, stroke: colour, 'stroke-dasharray': '3 2'}),
            left >= x.from && left <= x.to &&
                label(left + (late ? -4 : 4), y.to + 30 + 12 * (i % 6), late ? 'end' : 'start',
                      text, {fill: colour}));
    });
}

// Widens the tighter of two ranges until a unit is as long along both.
function evened(ranges, lengths) {
    const perPixel = Math.max(...ranges.map(([low, high], i) => (high - low) / lengths[i]));
    return ranges.map(([low, high], i) => [-1, 1].map(side =>
        (low + high + side * perPixel * lengths[i]) / 2));
}

// `range` bounds the lines' `along` values, or is null for all. Gives the picture and its scales.
function plot(spec, range, width, height) {
    const lines = spec.lines.filter(line => !line.hidden);
    const box = {x: MARGIN.left, y: MARGIN.top, width: width - MARGIN.left - MARGIN.right,
                 height: height - MARGIN.top - MARGIN.bottom};
    const levels = (spec.levels || []).filter(level => !level.hidden).map(level => level.value);
    const across = () => extent(lines, 'x', range, spec.x.log);
    const up = () => extent(lines, 'y', range, spec.y.log, spec.y.fromZero ? [0] : levels);
    let ranges = [
        spec.path ? padded(across(), spec.x.log, spec.x.least) : range || across(),
        spec.y.rows ? [0.5 - spec.y.rows.length, 0.5] : padded(up(), spec.y.log, spec.y.least)
    ];
    if (spec.equal)
        ranges = evened(ranges, [box.width, box.height]);
    const x = new Scale(ranges[0], box.x, box.x + box.width, spec.x.log);
    const y = new Scale(ranges[1], box.y + box.height, box.y, spec.y.log);
    const inside =
        svg('svg', {...box, viewBox: `${box.x} ${box.y} ${box.width} ${box.height}`},
            lines.map(line => svg('path', {d: pathOf(line, range, x, y), ...stroke(line)})),
            levelsOf(spec, x, y), eventsOf(spec, x, y));
    const picture = svg('svg', {width, height, viewBox: `0 0 ${width} ${height}`,
                                'font-family': FONT, 'font-size': 11}, axes(spec, x, y), inside);
    return {picture, x, y};
}

// The same with its title and legend, for a paper.
function plotForPrint(spec, range, caption) {
    const width = 640, height = 320, top = 28;
    let x = MARGIN.left, y = top + height + 14;
    const legend = spec.lines.filter(line => !line.hidden && line.name).map(line => {
        const length = 42 + 6.2 * line.name.length;
        if (x + length > width)
            [x, y] = [MARGIN.left, y + 16];
        x += length;
        return [svg('path', {d: `M${x - length} ${y - 4}h${line.dots ? 0 : 20}`, ...stroke(line)}),
                label(x - length + 25, y, 'start', line.name, {fill: INK})];
    });
    const {picture} = plot(spec, range, width, height);
    picture.setAttribute('y', top);
    return svg('svg', {width, height: y + 12, viewBox: `0 0 ${width} ${y + 12}`,
                       'font-family': FONT, 'font-size': 11},
               svg('rect', {width, height: y + 12, fill: '#fff'}),
               label(MARGIN.left, 19, 'start', spec.title, {fill: INK, 'font-size': 14}),
               label(width - MARGIN.right, 19, 'end', caption), picture, legend);
}
