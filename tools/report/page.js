// Draws the findings of `ibrik report` and `ibrik sweep`. Names reach the page only as text nodes and canvas text.
"use strict";

const {data, tables, notes} = JSON.parse(document.getElementById("findings").textContent);

// Okabe and Ito's colours, which readers with colour blindness can tell apart.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
const MARKS = ["circle", "rect", "triangle", "rectRot", "crossRot"];
const MOST_BARS = 12, LONGEST_LABEL = 40, RATE_STEPS = 60;

function add(parent, tag, text = "") {
    const element = parent.appendChild(document.createElement(tag));
    element.textContent = text;
    return element;
}

function cellText(cell) {
    if (typeof cell === "boolean")
        return cell ? "yes" : "no";
    if (typeof cell !== "number")
        return cell ?? "–";
    return Number.isInteger(cell) ? String(cell) : cell.toFixed(3);
}

function addTable(parent, {title, rows}) {
    const section = add(parent, "section");
    add(section, "h2", title);
    const table = add(section, "table");
    rows.forEach((cells, index) => {
        const row = add(table, "tr");
        cells.forEach(cell => add(row, index ? "td" : "th", cellText(cell)));
    });
}

// Without it a saved picture would be transparent.
const whiteBackground = {
    id: "whiteBackground",
    beforeDraw({ctx, width, height}) {
        ctx.save();
        ctx.fillStyle = "white";
        ctx.fillRect(0, 0, width, height);
        ctx.restore();
    },
};

// For points that have a `margin`.
const errorBars = {
    id: "errorBars",
    afterDatasetDraw({ctx, data: {datasets}, scales}, {index}) {
        ctx.strokeStyle = datasets[index].borderColor;
        ctx.lineWidth = 1;
        ctx.beginPath();
        for (const {x, y, margin} of datasets[index].data.filter(point => point?.margin)) {
            const middle = scales.x.getPixelForValue(x);
            const ends = [y - margin, y + margin].map(end => scales.y.getPixelForValue(Math.max(end, scales.y.min)));
            ctx.moveTo(middle, ends[0]);
            ctx.lineTo(middle, ends[1]);
            for (const end of ends) {
                ctx.moveTo(middle - 3, end);
                ctx.lineTo(middle + 3, end);
            }
        }
        ctx.stroke();
    },
};

function addChart(title, type, chartData, options) {
    if (!chartData.datasets.some(dataset => dataset.data.length))
        return;
    const section = add(document.getElementById("charts"), "section");
    const button = add(section, "button", "Save PNG");
    add(section, "h2", title);
    const plot = add(section, "div");
    plot.className = "plot";
    const canvas = add(plot, "canvas");
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", title);
    const isNamed = (item, {datasets}) => item.text && datasets[item.datasetIndex].data.length;
    const legend = {labels: {usePointStyle: true, boxHeight: 7, filter: isNamed}};
    const chart = new Chart(canvas, {
        type,
        data: chartData,
        plugins: [whiteBackground, errorBars],
        options: {animation: false, maintainAspectRatio: false, devicePixelRatio: 3, plugins: {legend}, ...options},
    });
    button.onclick = () =>
        Object.assign(document.createElement("a"), {href: chart.toBase64Image(), download: `${title}.png`}).click();
    plot.dataset.drawn = title;
}

function axis(text, settings = {}) {
    return {title: {display: true, text}, beginAtZero: true, ...settings};
}

function series(label, index, points, settings = {}) {
    const colour = COLOURS[index % COLOURS.length];
    return {
        label, data: points, borderColor: colour, backgroundColor: colour, borderWidth: 1.5,
        pointStyle: MARKS[index % MARKS.length], showLine: true, ...settings,
    };
}

function addPlot(title, x, y, datasets) {
    addChart(title, "scatter", {datasets}, {scales: {x, y}});
}

function eachLog(pointsOf, settings) {
    return data.logs.map((log, index) => series(log.log, index, pointsOf(log), settings));
}

function overTime(log, ...keys) {
    return log.timeline.flatMap(sample => keys.map(key => ({x: sample.time_s, y: sample[key]})))
        .filter(point => point.y !== null);
}

// Collections can follow each other within the clock's resolution, so a rate is taken over several.
function rate(log, key) {
    const points = [];
    let span = 0, sum = 0;
    for (const sample of log.timeline) {
        span += sample.allocating_s;
        sum += sample[key];
        if (sample[key] !== null && span > log.summary.duration_s / RATE_STEPS) {
            points.push({x: sample.time_s, y: sum / span});
            span = sum = 0;
        }
    }
    return points;
}

// `valuesOf` gives a log's numbers by name. The largest are shown.
function addBars(title, unit, valuesOf) {
    const values = data.logs.map(log => new Map(valuesOf(log)));
    const largest = name => Math.max(...values.map(byName => byName.get(name) ?? 0));
    const labels = [...new Set(values.flatMap(byName => [...byName.keys()]))]
        .sort((first, second) => largest(second) - largest(first)).slice(0, MOST_BARS);
    const datasets = values.map((byName, index) =>
        series(data.logs[index].log, index, byName.size ? labels.map(name => byName.get(name) ?? null) : []));
    const shorten = name => name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL - 1)}…` : name;
    const ticks = {autoSkip: false, font: {size: 11}, callback: index => shorten(labels[index].replace(/^Pause /, ""))};
    addChart(title, "bar", {labels, datasets}, {indexAxis: "y", skipNull: true, scales: {x: axis(unit), y: {ticks}}});
}

function noiseOfAllCores(log) {
    const sums = new Map();
    for (const [row, counts] of Object.entries(log.noise))
        for (const [name, count] of Object.entries(counts))
            if (row.startsWith("CPU") && count !== null)
                sums.set(name, (sums.get(name) ?? 0) + count);
    return sums;
}

const time = () => axis("Time (s)");

function addDelayPlots(name, key) {
    addPlot(`${name}s`, time(), axis(`${name} (ms)`), eachLog(log => overTime(log, `${key}_ms`), {showLine: false}));
    addChart(`${name} percentiles`, "line",
             {datasets: eachLog(log => Object.entries(log[`${key}_percentiles_ms`]).map(([x, y]) => ({x, y})))},
             {scales: {x: axis("Percentile"), y: axis(`${name} (ms)`)}});
}

function drawLogs() {
    const totals = (key, isWanted = () => true) => log =>
        Object.entries(log[key]).filter(([, figures]) => isWanted(figures)).map(([name, {total_ms}]) => [name, total_ms]);
    const dashed = {label: "", borderDash: [5, 4], pointRadius: 0};
    const utilisation = key => log => Object.entries(log[key]).map(([length, y]) => ({x: parseFloat(length), y}));
    const hasStalls = data.logs.some(log => log.summary.stalls);
    const capacities = eachLog(log => overTime(log, "capacity_mb"), dashed);
    addPlot("Heap in use, and its capacity (dashed)", time(), axis("MB"),
            [...eachLog(log => overTime(log, "before_mb", "after_mb"), {pointRadius: 1}), ...capacities]);
    addDelayPlots("Pause", "pause");
    addPlot(`Minimum mutator utilisation${hasStalls ? ", and counting stalls (dashed)" : ""}`,
            axis("Window (ms)", {type: "logarithmic", beginAtZero: false}), axis("Left to the program (%)", {max: 100}),
            [...eachLog(utilisation("minimum_mutator_utilisation_percent")),
             ...eachLog(utilisation("utilisation_with_stalls_percent"), dashed)]);
    addDelayPlots("Stall", "stall");
    addPlot("Allocation rate", time(), axis("MB/s"), eachLog(log => rate(log, "allocated_mb")));
    addPlot("Promotion rate", time(), axis("MB/s"), eachLog(log => rate(log, "promoted_mb")));
    addBars("Pauses by cause", "Total (ms)", totals("pauses_by_cause"));
    addBars("Phases in pauses", "Total (ms)", totals("phases", phase => !phase.concurrent));
    addBars("Concurrent phases", "Total (ms)", totals("phases", phase => phase.concurrent));
    addBars("Noise", "Count on all cores", noiseOfAllCores);
}

function addSweepPlot(title, unit, key, lowest) {
    const byName = new Map();
    for (const row of data.configurations.filter(row => row.succeeded)) {
        const name = `${row.collector}, ${row.jvm}`, point = {x: row.multiple, y: row[key], margin: row[`${key}_ci95`]};
        byName.set(name, [...byName.get(name) ?? [], point]);
    }
    const highest = Math.max(...[...byName.values()].flat().map(({y, margin}) => y + margin));
    addPlot(title, axis("Heap (multiples of the minimum)", {beginAtZero: false, grace: "5%"}),
            axis(unit, {min: lowest, suggestedMax: highest}),
            [...byName].map(([name, points], index) => series(name, index, points)));
}

function drawSweep() {
    addSweepPlot("Lower-bound overhead", "Time / least time without pauses", "overhead", 1);
    addSweepPlot("Total time", "Time (ms)", "time_ms", 0);
    addSweepPlot("Time paused", "Time (ms)", "pause_ms", 0);
    if (data.configurations.some(row => row.stall_ms))
        addSweepPlot("Time stalled, summed over threads", "Time (ms)", "stall_ms", 0);
}

notes.forEach(note => add(document.getElementById("notes"), "p", note));
tables.forEach((table, index) => addTable(document.getElementById(index ? "tables" : "lead"), table));
(data.logs ? drawLogs : drawSweep)();
