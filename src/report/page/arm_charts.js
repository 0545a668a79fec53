// The charts of an arm's trial.

function waveChart(trials) {
    const simulated = trials.filter(trial => trial.summary.wave_from === 'simulation');
    const series = [{signal: 'wave_mm'}, {signal: 'wave_est_mm', name: 'estimate', faint: true},
                    {signal: 'wave_bound_mm', name: 'bound', faint: true}];
    const spec = timeChart(trials, 'Wave against the rim', 'mm', series);
    // Off the simulation there is only the estimate, and verdicts go by its bound.
    spec.lines = spec.lines.flatMap(line => {
        const trial = trials.find(one => one.time === line.along), known = simulated.includes(trial);
        if (line.y === trial.signal(known ? 'wave_bound_mm' : 'wave_est_mm'))
            return [];
        return known || line.dash ? line : {...line, name: `${line.name} (estimate)`};
    });
    for (const {measured, letter, colour, firstMotion} of trials.filter(trial =>
                                                                            trial.measured.t_s))
        spec.lines.push({
            name: `${letter} measured`,
            x: measured.t_s.map(time => time + firstMotion),
            y: measured.wave_mm,
            dots: true,
            colour: trials.length > 1 ? colour : COLOURS[1]
        });
    const rims =
        trials.filter(trial => trial.scene).map(trial => Math.round(1e3 * rimOf(trial)) / 1e3);
    spec.levels = [...new Set(rims)].map(value => ({value, label: `rim, ${value} mm`}));
    return spec;
}

function withReference(signal, reference, more = {}) {
    return [
        {signal, x: more.x}, {signal: reference, x: more.xReference, name: 'reference', faint: true}
    ];
}

function pathChart(trials, title, across, up) {
    const series = withReference(`${up}_mm`, `${up}_ref_mm`,
                                 {x: `${across}_mm`, xReference: `${across}_ref_mm`});
    return {title, x: {label: `${across}, mm`}, y: {label: `${up}, mm`}, path: true, equal: true,
            lines: linesOf(trials, series)};
}

function cupCharts(trials) {
    const byJoints = trials.filter(trial => trial.summary.tilt_from === 'joints');
    const source =
        byJoints.length ? ` (${byJoints.map(one => one.letter).join(', ')}: from the joints)` : '';
    const spread = axis => {
        const [low, high] = extent(linesOf(trials, [{signal: `${axis}_ref_mm`}]), 'y');
        return high - low;
    };
    const [long, short] = spread('y') > spread('x') ? ['y', 'x'] : ['x', 'y'];
    return [
        waveChart(trials),
        timeChart(trials.some(trial => trial.scene?.vessels?.length > 1) ? trials : [],
                  'Spill risk of the worst vessel', '', [{signal: 'spill_risk'}],
                  {levels: [{value: 1, label: 'spills'}]}),
        timeChart(trials, `Tilt and its reference${source}`, 'deg',
                  withReference('tilt_deg', 'tilt_ref_deg')),
        timeChart(trials, `Tilt error${source}`, 'deg', [{signal: 'tilt_error_deg'}]),
        timeChart(trials, 'Distance from the start', 'mm', [{signal: 'distance_mm'}]),
        pathChart(trials, 'Path in plan', long, short),
        pathChart(trials, 'Path from the side', long, 'z'),
    ];
}

function jointTitle(trials, joint) {
    const name = trials[0].scene?.links[joint - 1]?.name;
    return name ? `Joint ${joint}, ${name}` : `Joint ${joint}`;
}

function jointCharts(trials) {
    const chart = joint => timeChart(trials, jointTitle(trials, joint), 'deg',
                                     withReference(`q${joint}_deg`, `q${joint}_ref_deg`));
    const charts = [1, 2, 3, 4, 5, 6, 7, 8].map(chart);
    return [...charts, timeChart(trials, 'Position error', 'mm', [{signal: 'position_error_mm'}])];
}

function pidCharts(trials) {
    const axes = Object.entries({pitch: 'pid4', roll: 'pid5'});
    const terms = ([axis, pid]) => timeChart(trials, `PID terms of ${axis}`, 'deg',
        ['P', 'I', 'D'].map(name => ({signal: `${pid}_${name.toLowerCase()}_deg`, name})));
    const error = ([axis, pid]) =>
        timeChart(trials, `PID error of ${axis}`, 'deg', [{signal: `${pid}_error_deg`}]);
    return [...axes.map(terms), ...axes.map(error)];
}

// Below a hundredth of a degree or a millimetre, a chart would only magnify rounding.
function coarse(charts) {
    return charts.map(spec => ({...spec, y: {...spec.y, least: 0.01}}));
}

kinds.arm = {
    sections: trials => [
        {charts: coarse(cupCharts(trials))},
        {title: 'Joints', charts: coarse(jointCharts(trials))},
        {title: 'Feedback', charts: coarse(pidCharts(trials))},
    ],
    scene: trials => new ArmScene(trials),

    // The page opens on the instant at which some cup is tilted most.
    moment(trials) {
        let best = {tilt: 0, time: 0};
        for (const trial of trials)
            trial.signal('tilt_deg')?.forEach((tilt, i) => {
                if (tilt > best.tilt && trial.time[i] >= 0)
                    best = {tilt, time: trial.time[i]};
            });
        return best.time;
    },
};
