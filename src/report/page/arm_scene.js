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

function linkPoses(trial, time) {
    let pose = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]];
    return trial.scene.links.map((link, i) => {
        const angle = trial.at(`q${i + 1}_deg`, time) / RADIAN || 0;
        const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
        pose = composed(composed(pose, link.origin),
                        [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1], [0, 0, 0]]);
        return pose;
    });
}

const placed = (pose, point) =>
    point.reduce((total, value, i) => sum(total, pose[i], value), pose[3]);

// A log of format 1 tells of one cylinder.
function vesselsOf({scene: {vessels, cup}}) {
    return vessels ??
           [{...cup, at: [0, 0], wall: [[0, cup.radius_m], [cup.height_m, cup.radius_m]]}];
}

// The least room below any rim, mm.
function rimOf(trial) {
    return 1e3 * Math.min(...vesselsOf(trial).map(vessel => vessel.height_m - vessel.fill_m));
}

// The frame of the first surface. Its axis and place are logged, and the joints tell how it is
// turned.
function handAt(trial, time) {
    const get = name => trial.at(name, time) || 0;
    const [x, y] = ['tilt_x_deg', 'tilt_y_deg'].map(name => Math.sin(get(name) / RADIAN));
    const axis = unit([x, y, Math.cos(get('tilt_deg') / RADIAN)]);
    const side =
        unit(cross(axis, composed(linkPoses(trial, time).at(-1), trial.scene.cup.pose)[0]));
    return [cross(side, axis), side, axis, ['x_mm', 'y_mm', 'z_mm'].map(name => get(name) / 1e3)];
}

// Out of the jaws, the cup stands where they last held it, or first will. Null if they never do.
function cupAt(trial, time) {
    const loaded = trial.signal('loaded'),
          now = Math.min(indexAt(trial.time, time), trial.rows - 1);
    if (loaded ? loaded[now] : trial.summary.loaded !== false)
        return {
            pose: handAt(trial, time),
            slope: [...['x', 'y'].map(axis => trial.at(`slope_${axis}_mm`, time) / 1e3 || 0), 0]
        };
    const held = [loaded?.lastIndexOf(1, now), loaded?.indexOf(1)].find(index => index >= 0);
    return held === undefined ? null : {pose: handAt(trial, trial.time[held]), slope: [0, 0, 0]};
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

// The outline of a rectangle with rounded corners, which may be all corner or have none.
function ringOf([along, across], radius) {
    return Array.from({length: 40}, (_, i) => {
        const quarter = Math.floor(i / 10), angle = (i - quarter) * Math.PI / 18;
        return [[1, -1, -1, 1][quarter] * along + radius * Math.cos(angle),
                [1, 1, -1, -1][quarter] * across + radius * Math.sin(angle)];
    });
}

// `slope` tilts the surface as the plane of its main wave. Walls are drawn piece by piece.
function drawVessel(vessel, pose, floor, slope, project, colour) {
    const heights = vessel.wall?.map(([height]) => height) ?? [0, vessel.height_m];
    const section = height => vessel.wall
        ? ringOf([0, 0], valueAt(heights, vessel.wall.map(([, radius]) => radius), height))
        : ringOf([vessel.length_m / 2, vessel.width_m / 2], 0);
    const reach = [0, 1].map(i => Math.max(...section(vessel.fill_m).map(point => point[i])));
    const ring = (height, tilt = [0, 0, 0]) => section(height).map(([x, y]) => {
        const rise = x / reach[0] * dot(tilt, pose[0]) + y / reach[1] * dot(tilt, pose[1]);
        return project(placed(pose, [vessel.at[0] + x, vessel.at[1] + y,
                                     clamp(height + rise, 0, vessel.height_m) - floor]));
    });
    const pieces = (rings, attributes) => svg('g', attributes, rings.slice(1).map(
        (upper, i) => outline(convexHull([...rings[i], ...upper]), {fill: 'inherit'})));
    const walls = heights.map(height => ring(height)), surface = ring(vessel.fill_m, slope);
    return [
        pieces(walls, {stroke: colour, 'stroke-width': 3.2, fill: colour}),
        pieces(walls, {fill: '#fbfcfe'}),
        pieces([...walls.filter((_, i) => heights[i] < vessel.fill_m), surface], {fill: '#94ccf1'}),
        outline(surface, {fill: '#c4e5fa', stroke: '#3d93cf'}),
        outline(walls.at(-1), {stroke: colour, 'stroke-width': 1.6})
    ];
}

// Only the first vessel's slope is logged, so the others are drawn still. The nearest comes last.
function drawCup(trial, cup, project) {
    const vessels = vesselsOf(trial),
          lowOnScreen = vessel => project(placed(cup.pose, vessel.at))[1];
    return cup && [...vessels]
                      .sort((a, b) => lowOnScreen(a) - lowOnScreen(b))
                      .map(vessel => drawVessel(vessel, cup.pose, vessels[0].fill_m,
                                                vessel === vessels[0] ? cup.slope : [0, 0, 0],
                                                project, trial.colour));
}

function obstacleRings({pose, half, radius}) {
    return [-1, 1].map(
        side => ringOf(half, radius).map(point => placed(pose, [...point, side * half[2]])));
}

function drawObstacle(obstacle, project) {
    const [bottom, top] = obstacleRings(obstacle).map(ring => ring.map(project));
    return svg('g', {class: 'obstacle', stroke: '#8794a3', opacity: 0.8},
               outline(convexHull([...bottom, ...top]), {fill: '#ccd3dc'}),
               outline(top, {fill: '#e2e7ed'}));
}

// A ball round all the vessels, in the frame of the first surface.
function boundsOf(trial) {
    const vessels = vesselsOf(trial), height = Math.max(...vessels.map(vessel => vessel.height_m));
    const middle = [0, 1].map(i => vessels.reduce((total, vessel) => total + vessel.at[i], 0) /
                                   vessels.length);
    const radius = Math.max(
        ...vessels.map(vessel => Math.hypot(...sum(vessel.at, middle, -1)) +
                                 Math.max(...vessel.wall?.map(point => point[1]) ??
                                          [Math.hypot(vessel.length_m, vessel.width_m) / 2])));
    return {
        centre: [...middle, height / 2 - vessels[0].fill_m],
        size: Math.hypot(height, 2 * radius)
    };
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
        const first = Math.min(indexAt(trial.time, 0), trial.rows - 1);
        const count = Math.min(600, trial.rows - first);
        return Array.from({length: count}, (_, i) => {
            const time = trial.time[first + Math.floor(i * (trial.rows - first) / count)];
            return {
                cup: handAt(trial, time)[3],
                joints: i % 10 ? [] : linkPoses(trial, time).map(pose => pose[3])
            };
        });
    }

    // Fits all that the arms ever reach into the view, and draws what does not move.
    aim() {
        const obstacles = [...new Map(this.trials.flatMap(trial => trial.scene.obstacles ?? [])
                                          .map(one => [JSON.stringify(one), one])).values()];
        const points = [
            [0, 0, 0], ...this.trails.flat().flatMap(({cup, joints}) => [cup, ...joints]),
            ...obstacles.flatMap(obstacleRings).flat()
        ];
        const room = Math.max(...this.trials.map(trial => boundsOf(trial).size));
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
                obstacles.map(obstacle => drawObstacle(obstacle, this.project)),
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
        const hand = handAt(trial, time), joints = linkPoses(trial, time).map(pose => pose[3]);
        const base = [joints[0][0], joints[0][1], trial.scene.table_m ?? 0];
        const jaws = placed(hand, [0, 0, -vesselsOf(trial)[0].fill_m / 2]);
        const shadow = [hand[3], [hand[3][0], hand[3][1], base[2]]].map(this.project);
        const hub = {r: this.thickness / 2, fill: '#fff', stroke: trial.colour, 'stroke-width': 2};
        return svg('g', {opacity: this.trials.length > 1 ? 0.88 : 1},
                   outline(shadow, {stroke: trial.colour, 'stroke-dasharray': '2 4'}, 'polyline'),
                   outline([base, ...joints, jaws].map(this.project),
                           {stroke: trial.colour, 'stroke-width': this.thickness}, 'polyline'),
                   joints.map(this.project).map(([cx, cy]) => svg('circle', {cx, cy, ...hub})),
                   drawCup(trial, cupAt(trial, time), this.project));
    }

    drawCloseUp(trial, index, time) {
        const count = this.trials.length, columns = count > 6 ? 3 : count > 2 ? 2 : 1;
        const width = (STAGE.width - STAGE.arms) / columns,
              height = STAGE.height / Math.ceil(count / columns);
        const x = STAGE.arms + width * (index % columns + 0.5),
              top = height * Math.floor(index / columns);
        const cup = cupAt(trial, time), bounds = boundsOf(trial);
        const size = 0.92 * Math.min(width, height - 36), y = top + (height - 36) / 2;
        const project = cup && camera(this.azimuth, 0.2, placed(cup.pose, bounds.centre), [x, y],
                                      size / bounds.size);
        const wave = trial.at('wave_mm', time), over = trial.at('spill_risk', time) >= 1;
        const estimate = trial.summary.wave_from === 'simulation' ? '' : 'est. ';
        return [drawCup(trial, cup, project),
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
