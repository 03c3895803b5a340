// SPDX-License-Identifier: MIT
// A table of coloured figures. The arrow keys choose one, and a line of text describes it.
import { fill, html, onKeys } from "./dom.js";

/**
 * @typedef {object} HeatFigure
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
 * @property {(row: number, column: number) => HeatFigure | null} figure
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
 * The Tab key stops at only one cell, the current one.
 * @param {HTMLElement} body
 * @param {HTMLElement[][]} cells
 */
function moveWithArrowKeys(body, cells) {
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
 * @param {HeatFigure | null} figure
 * @param {HTMLElement} readout
 */
function heatCell(figure, readout) {
    const cell = !figure ? html("td", { class: "minor" }, "–") : shaded(
        html("td", {}, figure.text, figure.range && html("small", {}, figure.range)), figure.shade);
    for (const event of ["focus", "mouseenter"]) {
        cell.addEventListener(event,
            () => readout.textContent = figure ? figure.description : "Not measured.");
    }
    return cell;
}

/** @param {HeatMap} map */
export function heatMap({ corner, columns, rows, figure, key }) {
    const readout = html("span", { role: "status" });
    const cells = rows.map((_, row) =>
        columns.map((__, column) => heatCell(figure(row, column), readout)));
    const body = fill(html("tbody"), {}, rows.map((name, row) =>
        html("tr", {}, html("th", { scope: "row", title: name }, name), ...cells[row])));
    moveWithArrowKeys(body, cells);
    return html("figure", { class: "heat-map" },
        html("div", { class: "scroller" }, html("table", { role: "grid" },
            html("thead", {}, html("tr", {}, html("th", {}, corner),
                ...columns.map((name) => html("th", { scope: "col" }, name)))), body)),
        html("figcaption", {}, html("span", { class: "legend" }, ...key.map(({ shade, text }) =>
            html("span", {}, shaded(html("i"), shade), text))), readout));
}
