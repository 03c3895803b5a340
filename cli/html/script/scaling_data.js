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

const FOUR_DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 4 });

/** @param {number} seconds */
export function duration(seconds) {
    const size = Math.abs(seconds);
    const [factor, unit] = size >= 1 || size === 0 ? [1, "s"] : size >= 1e-3 ? [1e3, "ms"]
        : [1e6, "µs"];
    return `${FOUR_DIGITS.format(seconds * factor)} ${unit}`;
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
