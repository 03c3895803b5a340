// SPDX-License-Identifier: MIT
// PaScal's four diagrams, and those of the times and speed-ups behind them.
import { html } from "./dom.js";
import { counted, percent } from "./format.js";
import { heatMap } from "./heat_map.js";
import { cellAt, duration, inputLabels, placeOf } from "./scaling_data.js";
import { note, panel, tiles } from "./widgets.js";

/** @typedef {import("./scaling_data.js").ScalingData} ScalingData */
/** @typedef {import("./scaling_data.js").ScalingCell} ScalingCell */

/** @type {{id: "strong" | "weak" | "scalability", title: string, to: string, by: number[]}[]} */
const EFFICIENCY_STEPS = [
    { id: "scalability", title: "Scalability", to: "the next input", by: [1, 0] },
    { id: "strong", title: "Strong scaling", to: "more cores", by: [0, 1] },
    { id: "weak", title: "Weak scaling", to: "more cores and the next input", by: [1, 1] },
];

/** The least change that gets the full colour, so that noise stays pale. */
const LEAST_FULL_STEP = 0.1;

/** @param {number} efficiency */
export function efficiencyShade(efficiency) {
    return Math.max(-1, Math.min(1, 2 * efficiency - 1));
}

export const EFFICIENCY_KEY = [0, 0.25, 0.5, 0.75, 1].map((value) =>
    ({ shade: efficiencyShade(value), text: String(value) }));

/** @param {number} change */
function signedStep(change) {
    return Math.abs(change) < 0.0005 ? "0.000" : (change > 0 ? "+" : "") + change.toFixed(3);
}

/**
 * @param {ScalingData} data
 * @param {ScalingCell} cell
 */
function describeCell(data, cell) {
    const { min, max } = cell.spread.seconds;
    return `${placeOf(data, cell)}: ${duration(cell.seconds)}` +
        (cell.repetitions > 1
            ? ` (${duration(min)} to ${duration(max)} in ${counted(cell.repetitions, "run")})`
            : "") +
        (cell.speedup === null ? "" : `, a speed-up of ${cell.speedup.toFixed(2)}`);
}

/**
 * The colour is that of the efficiency, whichever figure is shown.
 * @param {ScalingData} data
 * @param {ScalingCell[]} cells
 * @param {"seconds" | "speedup" | "efficiency"} figure
 * @param {(value: number) => string} format
 */
function levelMap(data, cells, figure, format) {
    return heatMap({
        corner: "Cores",
        columns: data.cores.map(String),
        rows: inputLabels(data.inputs),
        key: EFFICIENCY_KEY,
        figure(row, column) {
            const cell = cellAt(cells, data.inputs[row], data.cores[column]);
            const value = cell ? cell[figure] : null;
            if (!cell || value === null)
                return null;
            const { min, max } = cell.spread[figure];
            const half = (max - min) / 2;
            const range = figure === "seconds" ? percent(half, value) : format(half);
            return { text: format(value),
                shade: cell.efficiency === null ? 0 : efficiencyShade(cell.efficiency),
                range: cell.repetitions > 1 ? `±${range}` : "",
                description: describeCell(data, cell) };
        },
    });
}

/**
 * @param {ScalingData} data
 * @param {ScalingCell[]} cells
 * @param {typeof EFFICIENCY_STEPS[0]} step
 * @param {number} full the change that gets the full colour
 */
function stepMap(data, cells, { id, by: [down, right] }, full) {
    const { cores, inputs } = data;
    if (inputs.length === down || cores.length === right)
        return note(`This takes two ${inputs.length === down ? "inputs" : "numbers of cores"}.`);
    return heatMap({
        corner: "Cores",
        columns: cores.slice(right).map((to, i) => right ? `${cores[i]} → ${to}` : String(to)),
        rows: inputLabels(inputs).slice(down).map((label) => down ? `→ ${label}` : label),
        key: [-1, -0.5, 0, 0.5, 1].map((shade) => ({ shade, text: signedStep(shade * full) })),
        figure(row, column) {
            const cell = cellAt(cells, inputs[row], cores[column]);
            const change = cell ? cell[id] : null;
            if (!cell || change === null)
                return null;
            const to = placeOf(data, { cores: cores[column + right], input: inputs[row + down] });
            const before = Number(cell.efficiency);
            return { text: signedStep(change), shade: change / full,
                description: `From ${before.toFixed(3)} on ${placeOf(data, cell)} to ` +
                    `${(before + change).toFixed(3)} on ${to}` };
        },
    });
}

/**
 * @param {ScalingData} data
 * @param {ScalingCell[]} cells
 */
function scalingTiles(data, cells) {
    const last = cells[cells.length - 1];
    if (last.speedup === null || last.efficiency === null)
        return null;
    const detail = `on ${counted(last.cores, "core")}`;
    return tiles([
        { label: data.inputs.length > 1 ? "Time, last input" : "Time", detail,
            value: duration(last.seconds) },
        { label: "Speed-up", value: last.speedup.toFixed(2), detail },
        { label: "Efficiency", value: last.efficiency.toFixed(3), detail },
    ]);
}

/**
 * @param {ScalingData} data
 * @param {ScalingCell[]} cells of the job or of a component
 */
export function diagramsSection(data, cells) {
    const full = cells.reduce((most, cell) =>
        Math.max(most, ...EFFICIENCY_STEPS.map(({ id }) => Math.abs(cell[id] || 0))),
    LEAST_FULL_STEP);
    /** @param {string} text */
    const aside = (text) => html("small", {}, text);
    const isRepeated = cells.some((cell) => cell.repetitions > 1);
    return [
        scalingTiles(data, cells),
        html("div", { class: "diagrams" },
            panel("efficiency", ["Efficiency", isRepeated && aside("median, ± half the range")],
                levelMap(data, cells, "efficiency", (value) => value.toFixed(3))),
            ...EFFICIENCY_STEPS.map((step) =>
                panel(step.id, [step.title, aside(`change of efficiency with ${step.to}`)],
                    stepMap(data, cells, step, full))),
            panel("speedup", ["Speed-up", aside("coloured by efficiency")],
                levelMap(data, cells, "speedup", (value) => value.toFixed(2))),
            panel("seconds", ["Time", aside("coloured by efficiency")],
                levelMap(data, cells, "seconds", duration))),
    ];
}
