// The animation: each trial's arm in one view, and each cup with its surface up close. In metres.

const sum = (a, b, factor = 1) => a.map((value, i) => value + factor * b[i]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross =
    (a, b) => [0, 1, 2].map(i => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
const unit = a => a.map(value => value / Math.hypot(...a));
const RADIAN = 180 / Math.PI;

// A pose is three axes and a position.
function composed(parent, child) {
    const turned = v => sum(sum(sum([0, 0, 0], parent[0], v[0]), parent[1], v[1]), parent[2], v[2]);
    return [...child.slice(0, 3).map(turned), sum(parent[3], turned(child[3]))];
}

function jointPlaces(trial, time) {
    let pose = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]];
    return trial.scene.links.map((link, i) => {
        const angle = trial.at(`q${i + 1}_deg`, time) / RADIAN || 0;
        const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
        pose = composed(composed(pose, link.origin),
                        [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1], [0, 0, 0]]);
        return pose[3];
    });
}

function cupAt(trial, time) {
    const get = name => trial.at(name, time) || 0;
    const [x, y] = ['tilt_x_deg', 'tilt_y_deg'].map(name => Math.sin(get(name) / RADIAN));
    const axis = unit([x, y, Math.cos(get('tilt_deg') / RADIAN)]);
    return {...trial.scene.cup, axis, centre: ['x_mm', 'y_mm', 'z_mm'].map(name => get(name) / 1e3),
            slope: [get('slope_x_mm') / 1e3, get('slope_y_mm') / 1e3, 0]};
}

function convexHull(points) {
    const sorted = [...points].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
    const turnsBack = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) <= (b[1] - a[1]) * (c[0] - a[0]);
    const half = list => list.reduce((hull, point) => {
        while (hull.length > 1 && turnsBack(hull.at(-2), hull.at(-1), point))
            hull.pop();
        return [...hull, point];
    }, []).slice(0, -1);
    return [...half(sorted), ...half(sorted.reverse())];
}

function outline(points, attributes, tag = 'polygon') {
    const text = points.map(point => point.map(value => value.toFixed(1))).join(' ');
    return svg(tag, {points: text, fill: 'none', 'stroke-linejoin': 'round',
                     'stroke-linecap': 'round', ...attributes});
}

// Gives the function from a point to the picture, with `centre` at `place`.
function camera(azimuth, elevation, centre, place, scale) {
    const right = [-Math.sin(azimuth), Math.cos(azimuth), 0];
    const up = sum([0, 0, Math.cos(elevation)], [Math.cos(azimuth), Math.sin(azimuth), 0],
                   -Math.sin(elevation));
    return point => {
        const offset = sum(point, centre, -1);
        return [place[0] + scale * dot(offset, right), place[1] - scale * dot(offset, up)];
    };
}

// The surface is drawn as the plane of its main wave.
function drawCup(cup, project, colour) {
    const first = unit(cross([0, 1, 0], cup.axis)), second = cross(cup.axis, first);
    const freeboard = cup.height_m - cup.fill_m;
    const ring = height => Array.from({length: 36}, (_, i) => {
        const out = sum(sum([0, 0, 0], first, Math.cos(i * Math.PI / 18)), second,
                        Math.sin(i * Math.PI / 18));
        return project(sum(sum(cup.centre, out, cup.radius_m), cup.axis, height(out)));
    });
    const floor = ring(() => -cup.fill_m), rim = ring(() => freeboard);
    const surface = ring(out => clamp(dot(out, cup.slope), -cup.fill_m, freeboard));
    const glass = convexHull([...floor, ...rim]);
    return [outline(glass, {fill: '#fff', opacity: 0.7}),
            outline(convexHull([...floor, ...surface]), {fill: '#7cc0ee', opacity: 0.8}),
            outline(surface, {fill: '#c4e5fa', stroke: '#3d93cf'}),
            outline(glass, {stroke: colour, 'stroke-width': 1.6}),
            outline(rim, {stroke: colour, 'stroke-width': 1.6})];
}

const STAGE = {width: 760, height: 400, arms: 500};

class ArmScene {
    constructor(trials) {
        Object.assign(this, {trials, azimuth: 0.9, elevation: 0.38, time: 0});
        this.trails = trials.map(trial => this.trailOf(trial));
        this.picture = svg('svg', {viewBox: `0 0 ${STAGE.width} ${STAGE.height}`, class: 'stage',
                                   'font-family': FONT, 'font-size': 12});
        this.element = card('Arm and cup', () => this.picture, this.picture);
        this.picture.onpointerdown = event => this.picture.setPointerCapture(event.pointerId);
        this.picture.onpointermove = event => {
            if (!event.buttons)
                return;
            this.azimuth -= event.movementX / 120;
            this.elevation = clamp(this.elevation + event.movementY / 120, 0, 1.5);
            this.aim();
            this.draw(this.time);
        };
        this.aim();
    }

    trailOf(trial) {
        const first = Math.min(indexAt(trial.time, trial.start), trial.rows - 1);
        const count = Math.min(600, trial.rows - first);
        return Array.from({length: count}, (_, i) => {
            const time = trial.time[first + Math.floor(i * (trial.rows - first) / count)];
            return {cup: cupAt(trial, time).centre, joints: i % 10 ? [] : jointPlaces(trial, time)};
        });
    }

    // Fits all that the arms ever reach into the view, and draws what does not move.
    aim() {
        const points =
            [[0, 0, 0], ...this.trails.flat().flatMap(({cup, joints}) => [cup, ...joints])];
        const room = Math.max(...this.trials.map(trial => trial.scene.cup.height_m));
        const floor = this.floorOf(points);
        const shadows = points.map(([x, y]) => [x, y, floor[0][0][2]]);
        const flat =
            [...points, ...shadows].map(camera(this.azimuth, this.elevation, [0, 0, 0], [0, 0], 1));
        const [x, y] =
            [0, 1].map(i => [Math.min, Math.max].map(end => end(...flat.map(point => point[i]))));
        [x[0], x[1], y[0]] = [x[0] - room / 2, x[1] + room / 2, y[0] - room / 3];
        const scale = 0.9 * Math.min(STAGE.arms / (x[1] - x[0]), STAGE.height / (y[1] - y[0]));
        const place = [
            STAGE.arms / 2 - scale * (x[0] + x[1]) / 2, STAGE.height / 2 - scale * (y[0] + y[1]) / 2
        ];
        this.project = camera(this.azimuth, this.elevation, [0, 0, 0], place, scale);
        this.thickness = clamp(0.016 * scale, 4, 12);
        const line = (list, attributes) => outline(list.map(this.project), attributes, 'polyline');
        this.still =
            svg('svg', {width: STAGE.arms, height: STAGE.height},
                floor.map(ends => line(ends, {stroke: GRID})),
                this.trails.map((trail, i) => line(trail.map(({cup}) => cup),
                                                   {stroke: this.trials[i].colour, opacity: 0.5})),
                label(8, STAGE.height - 6, 'start', 'Drag to turn. Squares are 50 mm.',
                      {'font-size': 11}));
    }

    floorOf(points) {
        const step = 0.05, z = this.trials[0].scene.table_m ?? 0;
        const lines = axis => {
            const places = points.map(point => point[axis] / step);
            const low = Math.round(Math.min(...places)) - 1;
            const count = Math.min(200, Math.round(Math.max(...places)) + 2 - low);
            return Array.from({length: count}, (_, i) => (low + i) * step);
        };
        const [xs, ys] = [lines(0), lines(1)];
        return [...xs.map(x => [[x, ys[0], z], [x, ys.at(-1), z]]),
                ...ys.map(y => [[xs[0], y, z], [xs.at(-1), y, z]])];
    }

    drawArm(trial, time) {
        const cup = cupAt(trial, time), joints = jointPlaces(trial, time);
        const base = [joints[0][0], joints[0][1], trial.scene.table_m ?? 0];
        const grip = sum(cup.centre, cup.axis, -cup.fill_m / 2);
        const jaws = sum(grip, unit(sum(joints[4], grip, -1)), cup.radius_m);
        const shadow = [cup.centre, [cup.centre[0], cup.centre[1], base[2]]].map(this.project);
        const hub = {r: this.thickness / 2, fill: '#fff', stroke: trial.colour, 'stroke-width': 2};
        return svg('g', {opacity: this.trials.length > 1 ? 0.88 : 1},
                   outline(shadow, {stroke: trial.colour, 'stroke-dasharray': '2 4'}, 'polyline'),
                   outline([base, ...joints, jaws].map(this.project),
                           {stroke: trial.colour, 'stroke-width': this.thickness}, 'polyline'),
                   joints.map(this.project).map(([cx, cy]) => svg('circle', {cx, cy, ...hub})),
                   drawCup(cup, this.project, trial.colour));
    }

    drawCloseUp(trial, index, time) {
        const count = this.trials.length, columns = count > 6 ? 3 : count > 2 ? 2 : 1;
        const width = (STAGE.width - STAGE.arms) / columns,
              height = STAGE.height / Math.ceil(count / columns);
        const x = STAGE.arms + width * (index % columns + 0.5),
              top = height * Math.floor(index / columns);
        const cup = cupAt(trial, time);
        const middle = sum(cup.centre, cup.axis, cup.height_m / 2 - cup.fill_m);
        const size = 0.92 * Math.min(width, height - 36), y = top + (height - 36) / 2;
        const project = camera(this.azimuth, 0.2, middle, [x, y],
                               size / Math.hypot(cup.height_m, 2 * cup.radius_m));
        const wave = trial.at('wave_mm', time), over = wave >= 1e3 * (cup.height_m - cup.fill_m);
        const estimate = trial.summary.wave_from === 'simulation' ? '' : 'est. ';
        return [drawCup(cup, project, trial.colour),
                label(x, y + size / 2 + 14, 'middle', trial.name.slice(0, width / 7),
                      {fill: trial.colour, 'font-weight': 600}),
                label(x, y + size / 2 + 29, 'middle', `${estimate}wave ${wave.toFixed(1)} mm`,
                      {fill: over ? ALARM : MUTED})];
    }

    draw(time) {
        this.time = time;
        this.picture.replaceChildren(this.still, svg('g', {},
            this.trials.map(trial => this.drawArm(trial, time)),
            this.trials.map((trial, i) => this.drawCloseUp(trial, i, time))));
    }
}
