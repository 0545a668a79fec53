// The report: who the trials are, their figures, what differs, and the controls of time.

// Names each trial by what sets it apart from the others.
function trialNames(summaries, settings) {
    const differs = key => new Set(summaries.map(one => one[key]).filter(Boolean)).size > 1;
    const facts = ['profile', 'strategy', 'rig', 'plant'].filter(differs);
    const keys = Object.keys(settings).slice(0, 1).filter(key => settings[key].join().length < 80);
    return summaries.map((summary, i) => {
        const words = facts.length ? facts.slice(0, 2).map(key => summary[key]) :
                                     keys.map(key => `${key} ${settings[key][i] ?? '–'}`);
        const own = words.filter(Boolean).join(', ') || summary.strategy || summary.profile;
        return `${String.fromCharCode(65 + i)} ${own}`;
    });
}

function badge(trial) {
    return html('span', {class: 'letter', style: `background:${trial.colour}`}, trial.letter);
}

function observations({spilled, lost_g: lost}) {
    return [spilled !== undefined && (spilled ? 'Seen to spill' : 'Seen not to spill'),
            lost !== undefined && `${lost} g lost`].filter(Boolean).join(', ');
}

function trialCard(trial) {
    const {summary} = trial;
    const what = [summary.profile, summary.strategy].filter(Boolean).join(' · ');
    const verdict = ['pass', 'fail'].includes(summary.verdict) ? summary.verdict : 'aborted';
    const lines = [summary.reason, summary.loaded === false && 'A dry run, with no cup.',
                   trial.damaged && 'Its log is damaged: see “spillrig show”.'];
    return html('section', {class: 'card trial', style: `border-top-color:${trial.colour}`},
                html('header', {}, badge(trial), html('h3', {}, what),
                     html('span', {class: 'pill plant'}, trial.plant),
                     html('span', {class: `pill ${verdict}`}, verdict.toUpperCase())),
                html('p', {class: 'muted'}, summary.rig && `${summary.rig} · `, summary.id,
                     summary.tags.map(tag => html('span', {class: 'tag'}, `#${tag}`))),
                lines.filter(Boolean).map(text => html('p', {class: 'reason'}, text)),
                [observations(summary.observed), ...summary.notes].filter(Boolean).map(
                    text => html('p', {class: 'note'}, String(text))));
}

function change(name, value, base) {
    const share = 100 * (value - base) / Math.abs(base);
    if (!Number.isFinite(share) || Math.abs(share) < 0.5 || Math.abs(share) >= 1e3)
        return null;
    const judged = /wave|risk|error|duration/.test(name);
    return html('small', {class: !judged ? '' : share < 0 ? 'better' : 'worse'},
                `${share > 0 ? '+' : '−'}${Math.abs(share).toFixed(0)} %`);
}

function figureRows(trials, name) {
    const {words, unit} = trials.map(trial => trial.figures[name]).find(Boolean);
    const cell = trial => {
        const figure = trial.figures[name] ?? {};
        return html('td', {}, figure.caveat && html('small', {}, figure.caveat),
                    change(name, figure.value, trials[0].figures[name]?.value),
                    figure.whole ? String(figure.value) : numberText(figure.value));
    };
    const observed = trials.map(trial => trial.summary.observed[name]);
    return [html('tr', {}, html('th', {}, withUnit(words, unit)), trials.map(cell)),
            observed.some(Number.isFinite) &&
                html('tr', {class: 'observed'}, html('th', {}, 'observed'),
                     observed.map(value => html('td', {}, numberText(value))))];
}

function table(trials, rows) {
    const head = html('tr', {}, html('th'), trials.map(trial => html('td', {}, badge(trial))));
    return html('div', {class: 'scroll'}, html('table', {}, trials.length > 1 && head, rows));
}

function figuresCard(trials) {
    const names = new Set(trials.flatMap(trial => Object.keys(trial.figures)));
    return card('Figures', null, table(trials, [...names].map(name => figureRows(trials, name))));
}

function settingsCard(trials, settings) {
    const rows = Object.entries(settings).map(([key, values]) => html('tr', {}, html('th', {}, key),
        values.map(value => html('td', {}, (value ?? '–').slice(0, 200)))));
    const element = card('Settings that differ', null,
                         rows.length ? table(trials, rows) : html('p', {class: 'muted'}, 'None.'));
    element.classList.add('settings');
    return element;
}

// Plays the cursor through the range in view.
class Player {
    constructor(view) {
        this.view = view;
        this.button = html('button', {class: 'play', onclick: () => this.toggle()}, 'Play');
        this.speed = html('select', {'aria-label': 'Speed'}, [1, 0.5, 0.25, 0.1, 4].map(
            value => html('option', {value}, `${value}×`)));
        this.scrubber = html('input', {type: 'range', step: 'any', 'aria-label': 'Time',
                                       oninput: () => view.point(this.scrubber.valueAsNumber)});
        this.clock = html('output');
        this.element =
            html('nav', {class: 'player'}, this.button, this.speed, this.scrubber, this.clock,
                 html('button', {onclick: () => view.zoom(view.home)}, 'Reset zoom'),
                 html('span', {class: 'muted hint'}, ZOOM_HINT));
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
    const onchange = ({target}) => {
        grid.append(new Chart(signalChart(trials, target.value), view).element);
        target.selectedIndex = 0;
    };
    const picker =
        html('select', {onchange, 'aria-label': 'Add a chart'}, html('option', {}, 'Add a chart…'),
             [...names].map(name => html('option', {}, name)));
    return [html('h2', {}, 'Any signal ', picker), grid];
}

function viewOf(trials) {
    const timed = trials.filter(trial => trial.rows > 0);
    const from = pick => timed.length ? Math.min(...timed.map(pick)) : 0;
    const start = from(trial => trial.start);
    const end = Math.max(start + 1e-3, ...timed.map(trial => trial.time[trial.rows - 1]));
    const view = new View([start, end], [Math.min(start, from(trial => trial.time[0])), end]);
    view.caption = [...new Set(trials.map(trial => trial.plant))].join(', ');
    return view;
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

pages.report = (settings, ...data) => {
    const names = trialNames(data.map(one => one.summary), settings);
    const trials = data.map((one, i) => new Trial(one, i, names[i]));
    const view = viewOf(trials), parts = partsOf(trials);
    const scenes = parts.map(part => part.scene).filter(Boolean);
    const title = [...new Set(trials.map(trial => trial.summary.profile))].join(', ');
    filled(document.body, {}, [
        masthead(title, `${trials.length} trial${trials.length > 1 ? 's' : ''}, ${view.caption}`),
        html('div', {class: 'trials'}, trials.map(trialCard)),
        html('div', {class: 'top'}, scenes.map(scene => scene.element),
             html('div', {class: 'stack'}, figuresCard(trials),
                  trials.length > 1 && settingsCard(trials, settings))),
        new Player(view).element,
        parts.flatMap(part => part.sections).map(section => chartSection(section, view)),
        signalPicker(trials, view),
        html('footer', {}, thinningNote(trials),
             `Logged by spillrig ${trials[0].summary.version}.`),
    ]);
    for (const scene of scenes)
        view.addEventListener('cursor', () => scene.draw(view.cursor));
    view.point(clamp(parts[0]?.moment ?? 0, ...view.home));
};
