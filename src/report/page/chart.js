// A chart on the page: its legend, cursor and zoom.

// The cursor and the zoom that charts share. Listeners hear 'range' and 'cursor'.
class View extends EventTarget {
    // Zoom stays within `limits` and resets to `home`; a view with neither never zooms.
    constructor(home = null, limits = home) {
        super();
        Object.assign(this, {home, limits, range: home, cursor: NaN, caption: ''});
    }

    zoom(range) {
        if (range && this.limits) {
            const span = Math.min(range[1] - range[0], this.limits[1] - this.limits[0]);
            const low = clamp(range[0], this.limits[0], this.limits[1] - span);
            range = [low, low + span];
        }
        if (range && !(range[1] - range[0] > 1e-7 * Math.max(1, Math.abs(range[1]))))
            return;
        this.range = range;
        this.dispatchEvent(new Event('range'));
    }

    // To the sample that is `count` on from the cursor, with the zoom following it.
    step(samples, count) {
        const near = 1e-6, from = Number.isNaN(this.cursor) ? this.range[0] : this.cursor;
        const index = count > 0 ? indexAt(samples, from + near) + count - 1 :
                                  indexAt(samples, from - near) + count;
        const cursor = samples[clamp(index, 0, samples.length - 1)];
        const beyond = cursor - clamp(cursor, ...this.range);
        if (beyond)
            this.zoom(this.range.map(end => end + beyond));
        this.point(cursor);
    }

    point(cursor) {
        this.cursor = cursor;
        this.dispatchEvent(new Event('cursor'));
    }
}

// spec: {title, x: {label, log}, y: {label, log, least}, levels, height, path, equal, lines}.
// `least` is the smallest span that an axis shows. `events` are marked along x.
// A line is {name, x, y, colour, dash, dots}. On a `path`, x is a signal too, and each line has
// `along`, its times.
class Chart {
    constructor(spec, view) {
        Object.assign(this, {spec, view, stale: true, inSight: true});
        spec.lines.forEach((line, i) => {
            line.colour ??= COLOURS[i % COLOURS.length];
            line.along ??= spec.path ? null : line.x;
        });
        this.height = spec.height || 220;
        this.frame = html('div', {class: 'plot', style: `height:${this.height}px`});
        this.place = html('b', {class: 'place'});
        // A layer of its own, so that moving the cursor does not paint long lines again.
        this.overlay = svg('svg', {class: 'overlay'});
        this.readouts = spec.lines.map(() => html('b'));
        const legend = html(
            'div', {class: 'legend'}, spec.lines.map((line, i) => line.name && this.key(line, i)),
            (spec.levels || []).slice(0, 1).map(level => this.levelKey(level)), this.place);
        this.element = card(spec.title, () => plotForPrint(spec, view.range, view.caption), legend,
                            this.frame);
        view.addEventListener('range', () => this.draw());
        view.addEventListener('cursor', () => this.drawCursor());
        new ResizeObserver(() => this.draw()).observe(this.frame);
        new IntersectionObserver(entries => this.sighted(entries.at(-1).isIntersecting),
                                 {rootMargin: '300px'}).observe(this.frame);
        addEventListener('beforeprint', () => this.sighted(true));
        if (!spec.path)
            this.listen();
    }

    toggle(items, look, ...children) {
        const onclick = event => {
            const hidden = event.currentTarget.classList.toggle('off');
            items.forEach(item => item.hidden = hidden);
            this.draw();
        };
        const sample = svg('path', {d: look.dots ? 'M9 5h0' : 'M0 5h18', ...stroke(look)});
        return html('button', {title: 'Show or hide', onclick},
                    svg('svg', {width: 18, height: 10}, sample), children);
    }

    key(line, index) {
        return this.toggle([line], line, line.name, this.readouts[index]);
    }

    levelKey(level) {
        return this.toggle(this.spec.levels, {colour: ALARM}, level.label);
    }

    // Charts out of sight wait, so that zooming stays quick on a long page.
    sighted(inSight) {
        this.inSight = inSight;
        if (inSight && this.stale)
            this.draw();
        else
            this.drawCursor();
    }

    draw() {
        this.stale = !this.inSight && Boolean(this.drawn);
        if (this.stale || this.frame.clientWidth < 100)
            return;
        this.drawn = plot(this.spec, this.view.range, this.frame.clientWidth, this.height);
        this.overlay.setAttribute('viewBox', this.drawn.picture.getAttribute('viewBox'));
        this.frame.replaceChildren(this.drawn.picture, this.overlay);
        this.drawCursor();
    }

    drawCursor() {
        const at = this.view.cursor;
        if (!this.drawn || !this.inSight || Number.isNaN(at))
            return;
        const {x, y} = this.drawn;
        const [, unit = ''] = this.spec.x.label.split(', ');
        this.place.textContent = this.spec.path ? '' : `at ${numberText(at)} ${unit}`;
        const shown = place => place > x.from - 1 && place < x.to + 1;
        const dots = this.spec.lines.map((line, i) => {
            if (!line.along)
                return null;
            const nearest = clamp(at, line.along[0], line.along[line.along.length - 1]);
            const within = Math.abs(at - nearest) < 1e-6;
            const value = within ? valueAt(line.along, line.y, at) : NaN;
            const lost = Math.abs(value) < (this.spec.y.least ?? 0) / 10;
            this.readouts[i].textContent = this.spec.path ? '' : numberText(lost ? 0 : value);
            const cx = x.place(valueAt(line.along, line.x, at)), cy = y.place(value);
            return !line.hidden && shown(cx) && Number.isFinite(cy) &&
                svg('circle', {cx, cy, r: line.dash ? 2 : 3.5, fill: line.colour, stroke: '#fff'});
        });
        const rule = !this.spec.path && shown(x.place(at)) &&
            svg('path', {d: `M${x.place(at)} ${y.from}V${y.to}`, stroke: INK, opacity: 0.45});
        this.overlay.replaceChildren(...[rule, ...dots].filter(Boolean));
    }

    zoomAbout(place, factor) {
        const {x} = this.drawn;
        this.view.zoom([x.from, x.to].map(end => x.value(place + (end - place) * factor)));
    }

    press(event) {
        const {x} = this.drawn, {view} = this, count = event.shiftKey ? 10 : 1;
        const samples = this.spec.lines.find(line => line.along.length > 0)?.along ?? view.range;
        const at = Number.isNaN(view.cursor) ? (x.from + x.to) / 2 :
                                               clamp(x.place(view.cursor), x.from, x.to);
        const act = {
            ArrowLeft: () => view.step(samples, -count),
            ArrowRight: () => view.step(samples, count),
            Home: () => view.point(view.range[0]),
            End: () => view.point(view.range[1]),
            '+': () => this.zoomAbout(at, 0.5),
            '=': () => this.zoomAbout(at, 0.5),
            '-': () => this.zoomAbout(at, 2),
            0: () => view.zoom(view.home),
        }[event.key];
        if (!act || event.ctrlKey || event.metaKey || event.altKey)
            return;
        event.preventDefault();
        act();
    }

    listen() {
        filled(this.frame, {
            tabindex: 0,
            role: 'application',
            'aria-label': `${this.spec.title}. ${KEY_HINT}`,
            onkeydown: event => this.press(event)
        },
               []);
        const place = event => event.clientX - this.frame.getBoundingClientRect().left;
        let drag = null;
        this.frame.onpointerdown = event => {
            drag = {from: place(event), x: this.drawn.x, pan: event.shiftKey};
            this.frame.setPointerCapture(event.pointerId);
        };
        this.frame.onpointermove = event => this.move(place(event), drag);
        this.frame.onpointercancel = () => drag = null;
        this.frame.onpointerup = event => {
            const ends =
                drag && !drag.pan ? [drag.from, place(event)].sort((a, b) => a - b) : [0, 0];
            if (ends[1] - ends[0] > 4)
                this.view.zoom(ends.map(end => drag.x.value(end)));
            drag = null;
        };
        this.frame.ondblclick = () => this.view.zoom(this.view.home);
        this.frame.onwheel = event => {
            if (!event.ctrlKey && !event.metaKey)
                return;
            event.preventDefault();
            this.zoomAbout(place(event), event.deltaY > 0 ? 1.25 : 0.8);
        };
    }

    move(place, drag) {
        const {x, y} = this.drawn;
        if (drag?.pan) {
            this.view.zoom([x.from, x.to].map(end => drag.x.value(end + drag.from - place)));
            return;
        }
        this.view.point(x.value(clamp(place, x.from, x.to)));
        if (drag)
            this.overlay.append(svg('rect', {x: Math.min(place, drag.from), y: y.to, opacity: 0.12,
                                             width: Math.abs(place - drag.from),
                                             height: y.from - y.to, fill: COLOURS[0]}));
    }
}

const ZOOM_HINT = 'Drag or Ctrl+wheel to zoom, Shift+drag to pan, double-click to reset.';
const KEY_HINT = 'In a chart, ← and → step through samples, + and - zoom, and 0 resets.';

function masthead(title, subtitle) {
    return html('header', {class: 'masthead'}, html('span', {class: 'brand'}, 'spillrig'),
                html('h1', {}, title), html('p', {}, subtitle));
}

pages.charts = page => {
    const numbers = values => Float64Array.from(values, value => value ?? NaN);
    const caption = [page.rig, page.plant].filter(Boolean).join(', ');
    const charts = page.charts.map(spec => {
        const lines = spec.lines.map(line => ({...line, x: numbers(line.x), y: numbers(line.y)}));
        const view = Object.assign(new View(extent(lines, 'x', null, spec.x.log)), {caption});
        return new Chart({...spec, lines}, view).element;
    });
    document.body.append(masthead(page.title, [caption, page.subtitle].filter(Boolean).join('. ')),
                         html('div', {class: 'grid'}, charts),
                         html('footer', {}, `${ZOOM_HINT} ${KEY_HINT}`));
};
