// SPDX-License-Identifier: MIT
// A table of coloured figures, which the arrow keys walk, with a line on the current one.
import { fill, html, onKeys } from "./dom.js";

/**
 * @typedef {object} Patch
 * @property {string} text
 * @property {number} shade from -1, the worst, to 1
 * @property {string} [range] shown below the text
 * @property {string} description
 */

/**
 * @typedef {object} HeatMap
 * @property {string} corner what the columns are
 * @property {string[]} columns
 * @property {string[]} rows
 * @property {(row: number, column: number) => Patch | null} patch
 * @property {{shade: number, text: string}[]} key
 */

/**
 * @template {HTMLElement} E
 * @param {E} node
 * @param {number} shade
 */
export function shaded(node, shade) {
    node.classList.add("shaded", shade < 0 ? "worse" : "better");
    node.style.setProperty("--heat", String(Math.min(1, Math.abs(shade))));
    return node;
}

/**
 * One cell is in the order of tabs at a time.
 * @param {HTMLElement} body
 * @param {HTMLElement[][]} cells
 */
function walkPatches(body, cells) {
    let [row, column] = [0, 0];
    cells.forEach((line, i) => line.forEach((cell, j) => {
        cell.tabIndex = i + j === 0 ? 0 : -1;
        cell.addEventListener("focus", () => {
            cells[row][column].tabIndex = -1;
            [row, column] = [i, j];
            cell.tabIndex = 0;
        });
    }));
    /** @type {(down: number, right: number) => () => void} */
    const move = (down, right) => () => {
        const next = (cells[row + down] || [])[column + right];
        if (next)
            next.focus();
    };
    onKeys(body, { ArrowUp: move(-1, 0), ArrowDown: move(1, 0), ArrowLeft: move(0, -1),
        ArrowRight: move(0, 1) });
}

/**
 * @param {Patch | null} patch
 * @param {HTMLElement} readout
 */
function patchCell(patch, readout) {
    const cell = !patch ? html("td", { class: "minor" }, "–") : shaded(
        html("td", {}, patch.text, patch.range && html("small", {}, patch.range)), patch.shade);
    for (const event of ["focus", "mouseenter"]) {
        cell.addEventListener(event,
            () => readout.textContent = patch ? patch.description : "Not measured.");
    }
    return cell;
}

/** @param {HeatMap} map */
export function heatMap({ corner, columns, rows, patch, key }) {
    const readout = html("span", { role: "status" });
    const cells = rows.map((_, row) =>
        columns.map((__, column) => patchCell(patch(row, column), readout)));
    const body = fill(html("tbody"), {}, rows.map((name, row) =>
        html("tr", {}, html("th", { scope: "row", title: name }, name), ...cells[row])));
    walkPatches(body, cells);
    return html("figure", { class: "heat-map" },
        html("div", { class: "scroller" }, html("table", { role: "grid" },
            html("thead", {}, html("tr", {}, html("th", {}, corner),
                ...columns.map((name) => html("th", { scope: "col" }, name)))), body)),
        html("figcaption", {}, html("span", { class: "legend" }, ...key.map(({ shade, text }) =>
            html("span", {}, shaded(html("i"), shade), text))), readout));
}
