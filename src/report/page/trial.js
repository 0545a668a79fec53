// One trial's data, and charts that overlay several.

// Its clock starts with the profile's steps, as do the times of its faults and of its verdict.
class Trial {
    constructor(data, index, name) {
        Object.assign(this, data,
                      {letter: letterOf(index), colour: COLOURS[index % COLOURS.length]});
        [this.heading, this.name] = [name, `${this.letter} ${name}`];
        this.byName = new Map(data.columns.map(column => [column.name, column]));
        const marks = data.summary.marks ?? {}, origin = marks.start_s ?? marks.first_motion_s ?? 0;
        this.firstMotion = (marks.first_motion_s ?? origin) - origin;
        this.faultTime = marks.fault_s - origin;
        this.time = Float64Array.from(this.signal('t_s'), time => time - origin);
    }

    // What was injected, and what latched.
    events() {
        const {injected = [], fault} = this.summary;
        return [...injected.map(({kind, target, at_s: from, duration_s: lasts}) => ({
                    from, to: from + (lasts ?? Infinity), colour: WARNING,
                    text: `injected ${kind}${target ? ` of ${target}` : ''}`})),
                ...fault ? [{from: this.faultTime, colour: ALARM, text: `latched ${fault}`}] : []];
    }

    // Its values, which are decoded when first asked for; or undefined.
    signal(name) {
        const column = this.byName.get(name);
        if (column && !column.values) {
            const text = atob(column.bytes), bytes = new Uint8Array(text.length);
            for (let i = 0; i < text.length; i++)
                bytes[i] = text.charCodeAt(i);
            const Values = column.size === 4 ? Float32Array : Float64Array;
            const values = new Values(bytes.buffer);
            column.values = values.length === 1 ? new Values(this.rows).fill(values[0]) : values;
        }
        return column?.values;
    }

    at(name, time) {
        const values = this.signal(name);
        return values ? valueAt(this.time, values, time) : NaN;
    }
}

const DASHES = [undefined, '5 4', '1.5 3', '8 3 2 3'];

// Each series is {signal, name, x, faint}. Trials differ by colour and series by dashes; with one
// trial, the series that are not `faint` get colours.
function linesOf(trials, series) {
    const alone = trials.length === 1;
    return trials.flatMap(trial => series.map((one, i) => ({
        name: alone ? one.name || trial.name : i ? `${trial.letter} ${one.name}` :
              [trial.name, one.name].filter(Boolean).join(' '),
        x: one.x ? trial.signal(one.x) : trial.time,
        y: trial.signal(one.signal),
        along: trial.time,
        colour: !alone ? trial.colour : one.faint ? INK : COLOURS[i % COLOURS.length],
        dash: alone && !one.faint ? undefined : DASHES[i % DASHES.length],
    }))).filter(line => line.x && line.y?.some(Number.isFinite));
}

function timeChart(trials, title, unit, series, more = {}) {
    const events = trials.flatMap(
        trial => trial.events().map(
            event => ({
                ...event,
                text: trials.length > 1 ? `${trial.letter} ${event.text}` : event.text
            })));
    return {title, x: {label: 'time, s'}, y: {label: unit}, events,
            lines: linesOf(trials, series), ...more};
}

function signalChart(trials, name) {
    const column = trials.map(trial => trial.byName.get(name)).find(Boolean);
    return timeChart(trials, column.words, column.unit, [{signal: name}]);
}

// A kind of trial has `sections`, which gives [{title, charts}], and may have `scene`, which gives
// {element, draw(time)}. This one serves any kind that has no script of its own.
const ANY_KIND = {
    sections: trials => [{
        title: 'Signals',
        charts: trials[0].columns.slice(1).map(column => signalChart(trials, column.name)),
    }],
};
