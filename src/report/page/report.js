// The report: who the trials are, their figures, what differs, and the controls of time.

// Names each trial by as few facts and settings as set it apart from all the others.
function trialNames(summaries, settings) {
    const facts =
        ['profile', 'strategy', 'controller', 'rig', 'plant'].map(key => summaries.map(one => one[key] ?? ''));
    const short = Object.entries(settings)
                      .filter(([, values]) => values.every(value => !(value?.length > 30)))
                      .map(([key, values]) => values.map(value => `${key} ${value ?? '–'}`));
    let names = summaries.map(() => '');
    for (const words of [...facts, ...short, summaries.map(one => one.id)]) {
        const longer = names.map((name, i) => [name, words[i]].filter(Boolean).join(', '));
        const pairs = new Set(names.map((name, i) => JSON.stringify([name, words[i]])));
        if (pairs.size > new Set(names).size)
            names = longer;
    }
    return names.map((name, i) => name || summaries[i].strategy || summaries[i].profile);
}

function faultLines(trial) {
    const {expected_fault: expected, fault_text: text, reason} = trial.summary;
    const lasting = ({from, to}) =>
        Number.isFinite(to) && to > from ? `, for ${(to - from).toFixed(2)} s` : '';
    return [
        ...trial.events().map(event =>
                                  `${event.text} at ${event.from.toFixed(2)} s${lasting(event)}`),
        expected && `expected ${expected}`, text && !reason?.includes(text) && text
    ].filter(Boolean);
}

function observations({spilled, lost_g: lost}) {
    return [spilled !== undefined && (spilled ? 'Seen to spill' : 'Seen not to spill'),
            lost !== undefined && `${lost} g lost`].filter(Boolean).join(', ');
}

function trialCard(trial) {
    const {summary} = trial;
    const what =
        [summary.profile, summary.strategy, summary.rig, summary.id].filter(Boolean).join(' · ');
    const lines = [summary.reason, summary.loaded === false && 'A dry run, with no cup.',
                   trial.damaged && 'Its log is damaged: see “spillrig show”.'];
    return html('section', {class: 'card trial', style: `border-top-color:${trial.colour}`},
                html('header', {}, badge(trial), html('h3', {}, trial.heading),
                     html('span', {class: 'pill plant'}, trial.plant),
                     verdictPill(summary.verdict)),
                html('p', {class: 'muted'}, what,
                     summary.tags.map(tag => html('span', {class: 'tag'}, `#${tag}`))),
                faultLines(trial).map(text => html('p', {class: 'fault'}, text)),
                lines.filter(Boolean).map(text => html('p', {class: 'reason'}, text)),
                [observations(summary.observed), ...summary.notes].filter(Boolean).map(
                    text => html('p', {class: 'note'}, String(text))));
}

// A trial that was aborted, or met a fault, ran a part of the way, so it is neither better nor
// worse.
function change(name, trial, base) {
    const [value, was] =
        [trial, base].map(one => one.summary.verdict === 'aborted' || one.summary.fault ?
                                     NaN :
                                     one.figures[name]?.value ?? NaN);
    const share = 100 * (value - was) / Math.abs(was);
    if (!Number.isFinite(share) || Math.abs(share) < 0.5 || Math.abs(share) >= 1e3)
        return null;
    return html('small', {class: judgement(name, share)},
                `${share > 0 ? '+' : '−'}${Math.abs(share).toFixed(0)}\u00a0% `);
}

function figureRows(trials, name, compared) {
    const {words, unit} = trials.map(trial => trial.figures[name]).find(Boolean);
    const cell = trial => {
        const figure = trial.figures[name] ?? {};
        return [
            figure.caveat && html('small', {}, `${figure.caveat} `),
            compared && change(name, trial, trials[0]),
            figure.whole ? String(figure.value) : numberText(figure.value)
        ];
    };
    const observed = trials.map(trial => trial.summary.observed[name]);
    const seen = ['observed', ...observed.map(numberText)].map(text => html('i', {}, text));
    return [
        [withUnit(words, unit), ...trials.map(cell)],
        ...observed.some(Number.isFinite) ? [seen] : []
    ];
}

function table(trials, rows) {
    const heading = trial => [trial.summary.verdict === 'aborted' && html('small', {}, 'aborted '),
                              badge(trial)];
    return fittedTable(trials.length > 1 ? [['', ...trials.map(heading)], ...rows] : rows);
}

function figuresCard(trials, compared) {
    const names = new Set(trials.flatMap(trial => Object.keys(trial.figures)));
    return card('Figures', null,
                table(trials, [...names].flatMap(name => figureRows(trials, name, compared))));
}

function settingsCard(trials, settings) {
    const rows = Object.entries(settings).map(
        ([key, values]) => [key, ...values.map(value => (value ?? '–').slice(0, 60))]);
    // Of many, the first of each section stands for it: else another arm's joints would hide a
    // gain.
    const section = row => row[0].split('.')[0];
    const leads = (row, i) =>
        rows.length <= 8 || rows.findIndex(other => section(other) === section(row)) === i;
    const shown = rows.filter(leads).slice(0, 12), rest = rows.filter(row => !shown.includes(row));
    return card('Settings that differ', null,
                rows.length ? table(trials, shown) : html('p', {class: 'muted'}, 'None.'),
                rest.length > 0 && html('details', {}, html('summary', {}, `${rest.length} more`),
                                        table(trials, rest)));
}

// Plays the cursor through the range in view.
class Player {
    constructor(view, samples) {
        this.view = view;
        this.button = html('button', {class: 'play', onclick: () => this.toggle()}, 'Play');
        this.speed = html('select', {'aria-label': 'Speed'}, [1, 0.5, 0.25, 0.1, 4].map(
            value => html('option', {value}, `${value}×`)));
        this.scrubber = html('input', {type: 'range', step: 'any', 'aria-label': 'Time',
                                       oninput: () => view.point(this.scrubber.valueAsNumber)});
        this.scrubber.onkeydown = event => {
            const way = {ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1}[event.key];
            if (way)
                view.step(samples, way * (event.shiftKey ? 10 : 1));
            return !way;
        };
        this.clock = html('output');
        this.element =
            html('nav', {class: 'player'}, this.button, this.speed, this.scrubber, this.clock,
                 html('button', {onclick: () => view.zoom(view.home)}, 'Reset zoom'),
                 html('span', {class: 'muted hint'}, ZOOM_HINT, html('br'), KEY_HINT));
        view.addEventListener('cursor', () => this.show());
        view.addEventListener('range', () => this.show());
    }

    show() {
        [this.scrubber.min, this.scrubber.max] = this.view.range;
        this.scrubber.value = this.view.cursor;
        this.clock.textContent = `${this.view.cursor.toFixed(3)} s`;
    }

    toggle() {
        this.playing = !this.playing;
        this.button.textContent = this.playing ? 'Pause' : 'Play';
        cancelAnimationFrame(this.frame);
        if (this.playing)
            this.advance(performance.now());
    }

    advance(before) {
        this.frame = requestAnimationFrame(now => {
            const [low, high] = this.view.range;
            const next = this.view.cursor + Math.max(0, now - before) / 1000 * this.speed.value;
            this.view.point(next >= low && next <= high ? next : low);
            this.advance(now);
        });
    }
}

function chartSection({title, charts}, view) {
    const drawn =
        charts.filter(spec => spec.lines.length).map(spec => new Chart(spec, view).element);
    return drawn.length ? [title && html('h2', {}, title), html('div', {class: 'grid'}, drawn)] :
                          [];
}

function signalPicker(trials, view) {
    const names =
        new Set(trials.flatMap(trial => trial.columns.slice(1).map(column => column.name)));
    const grid = html('div', {class: 'grid'});
    // Arrow keys change a menu's value at every step, so choosing and adding are two acts.
    const add = () => {
        const chart = new Chart(signalChart(trials, picker.value), view);
        grid.append(chart.element);
        chart.element.scrollIntoView({block: 'nearest'});
    };
    const picker =
        html('select', {'aria-label': 'Signal', onkeyup: ({key}) => key === 'Enter' && add()},
             [...names].map(name => html('option', {}, name)));
    return [
        html('h2', {class: 'picker'}, 'Any signal ', picker, ' ',
             html('button', {onclick: add}, 'Add a chart')),
        grid
    ];
}

function viewOf(trials) {
    const timed = trials.filter(trial => trial.rows > 0);
    const first = Math.min(0, ...timed.map(trial => trial.time[0]));
    const end = Math.max(...timed.map(trial => trial.time[trial.rows - 1]), first + 1e-3);
    return new View([end > 0 ? 0 : first, end], [first, end]);
}

function thinningNote(trials) {
    const span = Math.max(...trials.map(trial => trial.span));
    return span > 2 && `Long signals keep the least and the most of every ${span} samples, so ` +
           'every peak is here; “spillrig export” has each sample. ';
}

// Each kind of trial has its own charts and animation. A log with no rows has nothing to draw.
function partsOf(trials) {
    const drawn = trials.filter(trial => trial.rows > 0);
    return [...new Set(drawn.map(trial => trial.summary.kind))].map(name => {
        const kind = kinds[name] ?? ANY_KIND;
        const own = drawn.filter(trial => trial.summary.kind === name);
        const staged = own.filter(trial => trial.scene);
        return {sections: kind.sections(own), moment: kind.moment?.(own),
                scene: staged.length ? kind.scene?.(staged) : undefined};
    });
}

function addTrials(trials, settings, caption, compared) {
    const view = Object.assign(viewOf(trials), {caption}), parts = partsOf(trials);
    const scenes = parts.map(part => part.scene).filter(Boolean);
    const samples =
        trials.reduce((most, trial) => trial.rows > most.length ? trial.time : most, [0]);
    filled(document.body, {}, [
        html('div', {class: 'trials'}, trials.map(trialCard)),
        html('div', {class: trials.length > 3 ? 'top many' : 'top'},
             scenes.map(scene => scene.element),
             html('div', {class: 'stack'}, figuresCard(trials, compared),
                  trials.length > 1 && settingsCard(trials, settings))),
        new Player(view, samples).element,
        parts.flatMap(part => part.sections).map(section => chartSection(section, view)),
        signalPicker(trials, view),
        html('footer', {}, 'Times count from the start of the profile’s steps. ',
             thinningNote(trials), `Logged by spillrig ${trials[0].summary.version}.`),
    ]);
    for (const scene of scenes)
        view.addEventListener('cursor', () => scene.draw(view.cursor));
    view.point(clamp(parts[0]?.moment ?? 0, ...view.home));
}

// In a study's page each trial stands for its group, as the worst of it.
pages.report = ({title, settings, study}, ...data) => {
    const names = trialNames(data.map(one => one.summary), settings);
    const trials = data.map((one, i) => {
        const group = study?.groups[one.summary.group];
        return new Trial(one, one.summary.group ?? i,
                         group ? `${group.name}, seed ${one.summary.seed}` : names[i]);
    });
    const count = study?.groups.reduce((total, group) => total + group.count, 0) ?? trials.length;
    const plants = study?.groups.flatMap(group => Object.keys(group.plants)) ??
                   trials.map(trial => trial.plant);
    const caption = [...new Set(plants)].join(', '),
          unique = key => [...new Set(trials.map(trial => trial.summary[key]))];
    const estimated =
        study && plants.some(plant => plant !== 'SIMULATED') ? '; waves are estimates' : '';
    filled(document.body, {}, [
        masthead(unique('profile').join(', ') || title,
                 `${count} trial${count === 1 ? '' : 's'}, ${caption}${estimated}`),
        study && studySections(study),
        study && trials.length > 0 &&
            html('h2', {},
                 `The worst trial of each${
                     study.groups.length > trials.length ? ` of ${trials.length}` : ''}`)
    ]);
    if (trials.length > 0)
        addTrials(trials, settings, caption, !study);
};
