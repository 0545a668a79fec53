// The charts and the animation of a pendulum experiment. In metres and radians.

function phaseChart(trials, link) {
    const series = [
        {x: `theta${link}_rad`, signal: `omega${link}_rad_s`}, {
            x: `theta${link}_linear_rad`,
            signal: `omega${link}_linear_rad_s`,
            name: 'linear',
            faint: true
        }
    ];
    return {
        title: `Phase portrait ${link}`,
        x: {label: `angle ${link}, rad`},
        y: {label: `rate ${link}, rad/s`},
        path: true,
        lines: linesOf(trials, series)
    };
}

function pendulumMotionCharts(trials) {
    const besides =
        (name,
         unit) => [{signal: `${name}_${unit}`},
                   ...['linear', 'twin'].map(
                       kind => ({signal: `${name}_${kind}_${unit}`, name: kind, faint: true}))];
    const spherical = trials.filter(trial => trial.scene?.model === 'spherical');
    return [
        ...[1, 2].flatMap(link => [
            timeChart(trials, `Angle ${link}`, 'rad', besides(`theta${link}`, 'rad')),
            timeChart(trials, `Rate ${link}`, 'rad/s', besides(`omega${link}`, 'rad_s')),
            phaseChart(trials, link)]),
        timeChart(trials, 'Distance from the twin', 'rad', [{signal: 'separation_rad'}],
                  {y: {label: 'rad', log: true}}),
        timeChart(trials, 'Tilt', 'rad', [{signal: 'tilt_rad'}]),
        {title: 'Path from above', x: {label: 'x, m'}, y: {label: 'y, m'}, path: true, equal: true,
         lines: linesOf(spherical, [{x: 'x1_m', signal: 'y1_m'}])},
    ];
}

function pendulumForceCharts(trials) {
    const each = (name, unit) => [1, 2].map(
        link => ({signal: `${name}${link}_${unit}`, name: `${name} ${link}`}));
    const driven = trials.filter(
        trial => [1, 2].some(link => trial.signal(`torque${link}_n_m`)?.some(Boolean)));
    return [
        timeChart(trials, 'Energy', 'J',
                  [
                      {signal: 'energy_j', name: 'total'}, {signal: 'kinetic_j', name: 'kinetic'},
                      {signal: 'potential_j', name: 'potential'}
                  ]),
        timeChart(trials, 'Energy drift, less the work done', 'J', [{signal: 'drift_j'}]),
        timeChart(trials, 'Rod tension', 'N', each('tension', 'n')),
        timeChart(driven, 'Applied torque', 'N m', each('torque', 'n_m')),
    ];
}

// The pivot and each link's far end. `run` is '', '_linear' or '_twin'; null if there is no such
// run.
function pendulumPoints(trial, time, run) {
    if (!trial.signal(`theta1${run}_rad`))
        return null;
    const get = name => trial.at(name, time) || 0;
    const [first, second] = [1, 2].map(link => get(`theta${link}${run}_rad`));
    const [upper, lower] = trial.scene.lengths_m;
    const pivot = ['x', 'y', 'z'].map(axis => get(`pivot_${axis}_m`));
    const along = (angle, side) => [Math.sin(angle) * Math.cos(side), Math.sin(side),
                                    -Math.cos(angle) * Math.cos(side)];
    const end = sum(pivot, along(first, trial.scene.model === 'spherical' ? second : 0), upper);
    return lower ? [pivot, end, sum(end, along(second, 0), lower)] : [pivot, end];
}

class PendulumScene {
    constructor(trials) {
        this.trials = trials;
        this.picture = svg('svg', {viewBox: `0 0 ${STAGE.width} ${STAGE.height}`, class: 'stage',
                                   'font-family': FONT, 'font-size': 12});
        this.element = card('Pendulum', () => this.picture, this.picture);
        // A plane pendulum is seen square on, and a spherical one from a little above.
        const [azimuth, elevation] = trials.some(trial => trial.scene.model === 'spherical') ?
                                         [-0.5, 0.4] :
                                         [-Math.PI / 2, 0];
        const flat = trials.flatMap(trial => this.sweptBy(trial))
                         .map(camera(azimuth, elevation, [0, 0, 0], [0, 0], 1));
        const [x, y] = [0, 1].map(i => extent([{y: flat.map(point => point[i])}], 'y'));
        const scale = 0.86 * Math.min(STAGE.width / (x[1] - x[0]), STAGE.height / (y[1] - y[0]));
        const place = [
            STAGE.width / 2 - scale * (x[0] + x[1]) / 2,
            STAGE.height / 2 - scale * (y[0] + y[1]) / 2
        ];
        this.project = camera(azimuth, elevation, [0, 0, 0], place, scale);
    }

    sweptBy(trial) {
        const times = Array.from({length: 500}, (_, i) => trial.time.at(-1) * i / 499);
        const points = times.flatMap(time => ['', '_linear', '_twin'].flatMap(
                                         run => pendulumPoints(trial, time, run) ?? []));
        // A pendulum that hangs still must still have a width.
        return [...points, ...[-0.1, 0.1].map(side => [side * trial.scene.lengths_m[0], 0, 0])];
    }

    drawRods(points, colour, faint) {
        const [pivot, ...ends] = points.map(this.project);
        return svg('g', {opacity: faint ? 0.45 : 1},
                   outline([pivot, ...ends], {
                       stroke: colour,
                       'stroke-width': faint ? 1.5 : 3,
                       'stroke-dasharray': faint ? '5 4' : undefined
                   },
                           'polyline'),
                   ends.map(([cx, cy]) => svg('circle', {
                                cx,
                                cy,
                                r: 9,
                                fill: faint ? '#fff' : colour,
                                stroke: colour,
                                'stroke-width': 1.5
                            })),
                   svg('circle', {cx: pivot[0], cy: pivot[1], r: 4, fill: INK}));
    }

    drawTrial(trial, index, time) {
        const trail =
            Array.from({length: 150}, (_, i) => pendulumPoints(trial, time - i / 100, '').at(-1));
        const others = ['linear', 'twin'].filter(run => trial.signal(`theta1_${run}_rad`));
        return [
            outline(trail.map(this.project), {stroke: trial.colour, opacity: 0.35}, 'polyline'),
            others.map(
                run => this.drawRods(pendulumPoints(trial, time, `_${run}`), trial.colour, true)),
            this.drawRods(pendulumPoints(trial, time, ''), trial.colour, false),
            label(10, 18 + 16 * index, 'start',
                  trial.name + (others.length ? ` (dashed: ${others.join(', ')})` : ''),
                  {fill: trial.colour})
        ];
    }

    draw(time) {
        this.picture.replaceChildren(
            svg('g', {}, this.trials.map((trial, i) => this.drawTrial(trial, i, time))));
    }
}

kinds.pendulum = {
    sections: trials => [{charts: pendulumMotionCharts(trials)},
                         {title: 'Energy and forces', charts: pendulumForceCharts(trials)}],
    scene: trials => new PendulumScene(trials),
    moment: trials => 0.8 * trials[0].time.at(-1),
};
