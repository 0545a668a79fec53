// Drives one headless Chromium over its DevTools pipe, with real keys, pointer and printing.
'use strict';
const {spawn} = require('child_process');

class Browser {
    constructor(folder) {
        const flags = ['--headless', '--disable-gpu', '--disable-background-networking',
                       '--remote-debugging-pipe', `--user-data-dir=${folder}`];
        this.process = spawn('chromium', process.getuid() ? flags : [...flags, '--no-sandbox'],
                             {stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe']});
        Object.assign(this, {waiting: [], errors: [], log: ''});
        let unread = '';
        this.process.stderr.on('data', text => this.log += text);
        this.process.stdio[4].setEncoding('utf8').on('data', text => {
            const messages = (unread + text).split('\0');
            unread = messages.pop();
            messages.forEach(message => this.hear(JSON.parse(message)));
        });
        this.process.on('exit', () => this.closed || (console.error(this.log),
            process.exit(this.log.includes('No usable sandbox') ? 77 : 1)));
    }

    hear({id, method, params, result, error}) {
        if (id)
            this.waiting[id - 1][error ? 1 : 0](error ? new Error(error.message) : result);
        if (method === 'Runtime.exceptionThrown')
            this.errors.push(params.exceptionDetails.exception?.description ??
                             params.exceptionDetails.text);
        if (method === 'Page.loadEventFired')
            this.loaded?.();
    }

    send(method, params = {}) {
        return new Promise(
            (...ends) => this.process.stdio[3].write(`${
                JSON.stringify(
                    {id: this.waiting.push(ends), method, params, sessionId: this.sessionId})}\0`));
    }

    async open(path, width = 1300, height = 900) {
        if (!this.sessionId) {
            const {targetId} = await this.send('Target.createTarget', {url: 'about:blank'});
            ({sessionId: this.sessionId} =
                 await this.send('Target.attachToTarget', {targetId, flatten: true}));
            await Promise.all([this.send('Page.enable'), this.send('Runtime.enable')]);
        }
        await this.send('Emulation.setDeviceMetricsOverride',
                        {width, height, deviceScaleFactor: 1, mobile: false});
        const loaded = new Promise(resolve => this.loaded = resolve);
        await this.send('Page.navigate', {url: `file://${path}`});
        await loaded;
        await this.settle();
    }

    // Gives the value of an expression in the page.
    async ask(expression) {
        const {result, exceptionDetails} = await this.send(
            'Runtime.evaluate', {expression, returnByValue: true, awaitPromise: true});
        if (exceptionDetails)
            throw new Error(`${expression}: ${result.description}`);
        return result.value;
    }

    settle() {
        return this.ask(
            '(async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); })()');
    }

    async press(...keys) {
        const codes = {Enter: 13, End: 35, Home: 36, ArrowLeft: 37, ArrowRight: 39, ArrowDown: 40};
        for (const key of keys)
            for (const type of ['keyDown', 'keyUp'])
                await this.send('Input.dispatchKeyEvent',
                                {type, key, windowsVirtualKeyCode: codes[key]});
    }

    // At a share of the width of the element that an expression gives.
    async point(element, share, type = 'mouseMoved', more = {}) {
        const box = await this.ask(`${element}.scrollIntoView({block: 'center'}), ${
            element}.getBoundingClientRect().toJSON()`);
        await this.send(
            'Input.dispatchMouseEvent',
            {type, x: box.left + share * box.width, y: box.top + box.height / 2, ...more});
    }

    close() {
        this.closed = true;
        this.process.kill();
        return new Promise(resolve => this.process.on('exit', resolve));
    }
}

module.exports = {Browser};
