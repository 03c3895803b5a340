// SPDX-License-Identifier: MIT
// The data of cli/html/scaling.c, which is that of `algprof scale --json` and a little more.
import { counted } from "./format.js";

/**
 * @typedef {object} ScalingCell
 * @property {number} cores
 * @property {string} input
 * @property {number} repetitions
 * @property {number} seconds
 * @property {number | null} speedup
 * @property {number | null} efficiency
 * @property {number | null} scalability
 * @property {number | null} strong
 * @property {number | null} weak
 * @property {Record<"seconds" | "speedup" | "efficiency", {min: number, max: number}>} spread
 */

/**
 * @typedef {Record<string, number> &
 *      {components: Record<string, {name: string, seconds: number}[]>}} Overhead
 * @typedef {ScalingCell & {runs: {path: string, seconds: number}[], overhead: Overhead | null}}
 *      JobCell
 */

/**
 * @typedef {object} ScalingTables
 * @property {number[]} cores
 * @property {string[]} inputs
 * @property {JobCell[]} cells
 * @property {{name: string, cells: ScalingCell[]}[]} components
 * @property {{key: string, title: string}[]} causes
 * @property {string} command
 * @property {string | null} chosen the component to show first
 * @property {string[]} warnings
 */

/** @typedef {import("./shell.js").PageData & ScalingTables} ScalingData */

const THREE_DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const LONG_INPUT = 20;

/** @param {number} seconds */
export function duration(seconds) {
    const size = Math.abs(seconds);
    const [factor, unit] = size >= 1 || size === 0 ? [1, "s"] : size >= 1e-3 ? [1e3, "ms"]
        : [1e6, "µs"];
    return `${THREE_DIGITS.format(seconds * factor)} ${unit}`;
}

/**
 * @template {ScalingCell} Cell
 * @param {Cell[]} cells
 * @param {string} input
 * @param {number} cores
 */
export function cellAt(cells, input, cores) {
    return cells.find((cell) => cell.cores === cores && cell.input === input);
}

/**
 * @param {ScalingData} data
 * @param {{cores: number, input: string}} cell
 */
export function placeOf({ inputs }, { cores, input }) {
    return counted(cores, "core") + (inputs.length > 1 ? `, ${input}` : "");
}

/**
 * Long inputs lose the words and directories that they all start with, to show how they differ.
 * @param {string[]} inputs
 */
export function inputLabels(inputs) {
    if (inputs.length < 2 || inputs.every((input) => input.length <= LONG_INPUT))
        return inputs;
    let shared = inputs[0];
    while (!inputs.every((input) => input.startsWith(shared) && input !== shared) && shared)
        shared = shared.replace(/[^ /]*[ /]?$/, "");
    return inputs.map((input) => shared ? `…${input.slice(shared.length)}` : input);
}
