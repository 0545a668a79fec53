// Checks a log against its CSV export with an independent reader, and prints what that one found.
// Usage: node read_ulog.js LOG.ulg SIGNALS.csv TICK.csv
'use strict';
const assert = require('assert');
const fs = require('fs');
const {MessageType, ULog} = require('@foxglove/ulog');
const {FileReader} = require('@foxglove/ulog/node');

function assertSame(messages, csv, tolerance) {
    const [names, ...rows] = fs.readFileSync(csv, 'utf8').trimEnd().split('\n')
        .map(line => line.split(','));
    assert.strictEqual(rows.length, messages.length);
    rows.forEach((row, i) => names.forEach((name, column) => {
        const found = messages[i][name === 't' ? 't_s' : name], cell = row[column];
        assert(cell === '' ? Number.isNaN(found) :
                             Math.abs(found - cell) <= tolerance * Math.abs(found),
               `${name} of row ${i} is ${found} in the log and "${cell}" in ${csv}`);
    }));
}

async function main([log, signalsCsv, tickCsv]) {
    const file = new FileReader(log), ulog = new ULog(file), topics = {};
    await ulog.open();
    for await (const message of ulog.readMessages())
        if (message.type === MessageType.Data)
            (topics[ulog.subscriptions.get(message.msgId).name] ??= []).push(message.value);
    await file.close();
    assertSame(topics.signals, signalsCsv, 5e-7);
    assertSame(topics.tick, tickCsv, 0);
    const counted = topics.signals.filter(row => row.phase >= 2), last = topics.signals.at(-1);
    console.log(JSON.stringify({
        peak_wave_mm: Math.max(...counted.map(row => row.wave_mm)),
        max_tilt_deg: Math.max(...counted.map(row => row.tilt_deg)),
        logged_s: Number(last.timestamp) / 1e6,
        rows: topics.signals.length,
        end: topics.checkpoint.at(-1).end,
        about: JSON.parse(ulog.header.information.get('about')),
        settings: ulog.header.information.get('settings'),
    }));
}

main(process.argv.slice(2));
