// A sweep, or trials in groups: pass rates, every trial as a dot, and what the differences show.

const MAIN_FIGURES = ['peak_wave_mm', 'duration_s', 'residual_wave_mm', 'spill_risk',
                      'max_tilt_deg', 'rms_tilt_error_deg'];
const VERDICT_MARKS = {pass: {dots: true}, fail: {dots: 'cross', colour: ALARM},
                       aborted: {dots: 'ring', colour: WARNING}};

function groupsOf(study) {
    const names = Object.keys(study.figures);
    return study.groups.map((group, index) => ({
        ...group, index, letter: letterOf(index), colour: COLOURS[index % COLOURS.length],
        trials: (group.trials ?? []).map(([seed, verdict, reason, values]) => ({
            seed, verdict, reason,
            figures: Object.fromEntries(names.map((name, i) => [name, values[i] ?? NaN]))})),
    }));
}

function intervalText(interval) {
    return interval ? interval.map(numberText).join(' to ') : '–';
}

function passCard(groups) {
    const rows = groups.filter(group => group.count).map(group => [
        [badge(group), ' ', group.name],
        html('span', {class: `pill ${group.passed === group.count ? 'pass' : 'fail'}`},
             `${group.passed} of ${group.count}`),
        `${group.pass_interval.map(share => (100 * share).toFixed(1)).join(' to ')}\u00a0%`,
        [group.aborted && `${group.aborted} aborted`, group.refused && `${group.refused} refused`]
            .filter(Boolean).join(', ')]);
    const head = ['', 'passed', '95 % interval', 'not in the means'];
    const width = rows.some(row => row[3]) ? 4 : 3;
    return card('Pass rate', null, fittedTable([head, ...rows].map(row => row.slice(0, width))));
}

// One line of dots for each verdict. `x` and `y` are functions of a trial and its index.
function dotsOf(group, x, y) {
    return Object.entries(VERDICT_MARKS).map(([verdict, mark]) => {
        const own = pick =>
            group.trials.map((trial, i) => trial.verdict === verdict ? pick(trial, i) : NaN);
        return {colour: group.colour, ...mark, opacity: 0.6, x: own(x), y: own(y)};
    });
}

function statisticsRow(name, figure, group, baseline) {
    const own = key => figure[key][group.index], finding = own('finding') ?? '';
    const difference = [`${own('difference') > 0 ? '+' : ''}${numberText(own('difference'))}`,
                        html('br'), html('small', {}, intervalText(own('difference_interval')))];
    return [badge(group), numberText(own('value')), intervalText(own('interval')),
            numberText(own('worst')), group.index > baseline && own('value') !== null && difference,
            html('span', {class: judgement(name, {lower: -1, higher: 1}[finding])}, finding,
                 finding && !own('paired') && ' (unpaired)')];
}

function spreadCard(study, groups, name) {
    const figure = study.figures[name];
    const title = study.titles[Object.keys(study.figures).indexOf(name)];
    const scatter = i => 0.4 * ((i * 0.618 + 0.5) % 1 - 0.5);
    const lines = groups.flatMap(group => {
        const row = -group.index, mean = figure.value[group.index] ?? NaN;
        return [...dotsOf(group, trial => trial.figures[name], (_, i) => row + scatter(i)),
                {colour: INK, x: figure.interval[group.index] ?? [], y: [row, row]},
                {colour: INK, x: [mean, mean], y: [row - 0.3, row + 0.3]}];
    });
    const y = {rows: groups.map(group => group.letter)}, height = 50 + 30 * groups.length;
    const spec = {title, x: {label: title, least: 0.01}, y, path: true, height, lines};
    const head = ['', 'mean', '95 % interval', 'worst', `less ${letterOf(study.baseline)}’s`, ''];
    const rows = [head, ...groups.map(group => statisticsRow(name, figure, group, study.baseline))];
    return filled(new Chart(spec, new View()).element, {},
                  [fittedTable(rows.map(row => row.slice(0, groups.length > 1 ? 6 : 4)), 30, 75)]);
}

// Variants that differ only in their time lie on one curve.
function tradeCard(study, groups) {
    const curveOf = ({name}) => name.replace(/(^| )(\S*duration|speed)=\S*|, [\d.]+ m?s\b/g, '');
    const mean = (name, group) => study.figures[name].value[group.index] ?? NaN;
    const lines = [...new Set(groups.map(curveOf))].flatMap((name, i) => {
        const own = groups.filter(group => curveOf(group) === name)
            .sort((a, b) => mean('duration_s', a) - mean('duration_s', b));
        const colour = COLOURS[i % COLOURS.length];
        const means = {
            colour,
            x: own.map(group => mean('duration_s', group)),
            y: own.map(group => mean('peak_wave_mm', group))
        };
        return [
            ...own.flatMap(group => dotsOf({...group, colour}, trial => trial.figures.duration_s,
                                           trial => trial.figures.peak_wave_mm)),
            {...means, name: name || 'mean'}, {...means, dots: 'square'}
        ];
    });
    return new Chart({title: 'Wave against duration', x: {label: 'duration, s', least: 0.1},
                      y: {label: 'peak wave, mm', fromZero: true}, path: true, height: 280, lines},
                     new View()).element;
}

function trialRows(study, groups, wanted) {
    const names = MAIN_FIGURES.slice(0, 2).filter(name => study.figures[name]);
    const titles = names.map(name => study.titles[Object.keys(study.figures).indexOf(name)]);
    const rows = groups.flatMap(
        group => group.trials.filter(wanted).map(
            trial => [[badge(group), ` seed ${trial.seed}`], verdictPill(trial.verdict),
                      ...names.map(name => numberText(trial.figures[name])),
                      html('p', {class: 'reason'}, trial.reason)]));
    return [['', '', ...titles, ''], ...rows];
}

function studySections(study) {
    const groups = groupsOf(study), shown = 20;
    const failures = trialRows(study, groups, trial => trial.verdict !== 'pass');
    const every = html('details', {
        ontoggle: () => every.children.length > 1 ||
                        every.append(plainTable(trialRows(study, groups, () => true)))
    },
                       html('summary', {}, 'Every trial'));
    const names = MAIN_FIGURES.filter(name => study.figures[name]);
    return [
        html('div', {class: 'grid'}, passCard(groups),
             study.figures.peak_wave_mm && tradeCard(study, groups)),
        html('h2', {}, 'Spread'),
        html(
            'p', {class: 'muted key'},
            'A dot is a trial that passed, a cross one that failed and a ring one ' +
                'that was aborted. The bar is the mean with its 95 % interval.'),
        html('div', {class: 'grid'},
             (names.length > 1 ? names : Object.keys(study.figures))
                 .map(name => spreadCard(study, groups, name))),
        html('h2', {}, `${failures.length - 1 || 'None'} did not pass`),
        html('section', {class: 'card'},
             failures.length > 1 && plainTable(failures.slice(0, shown + 1)),
             failures.length > shown + 1 && html('p', {class: 'muted'}, 'The rest are below.'),
             every),
    ];
}
