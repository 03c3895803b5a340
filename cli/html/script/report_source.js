// SPDX-License-Identifier: MIT
// Source lines with their self costs.
import { fill, html } from "./dom.js";
import { baseName, capitalized, grouped, percent } from "./format.js";
import { chosenFunction } from "./report_functions.js";
import { chosenIndex, link } from "./state.js";
import { table } from "./table.js";
import { button, note, panel } from "./widgets.js";

/** @typedef {import("./report_data.js").Report} Report */

const LINES_AROUND = 5;
const LINES_AT_ONCE = 1500;

/**
 * @param {Report} report
 * @param {number[]} rows of lines
 * @param {number[]} keys by row
 */
function sumLinesBy(report, rows, keys) {
    const costs = report.data.lines.cost[report.metric];
    /** @type {Map<number, number>} */
    const sums = new Map();
    for (const row of rows)
        sums.set(keys[row], (sums.get(keys[row]) || 0) + costs[row]);
    return sums;
}

/**
 * Undefined if there is none.
 * @param {Map<number, number>} sums
 */
function costliestKey(sums) {
    return [...sums].sort((a, b) => b[1] - a[1]).map(([key]) => key).shift();
}

/**
 * @param {Report} report
 * @param {import("./report_data.js").SourceFile["lines"]} texts
 * @param {Map<number, number>} costs by line
 * @param {number | undefined} target the line to scroll to
 */
function listing(report, texts, costs, target) {
    const hottest = [...costs.values()].reduce((a, b) => Math.max(a, b), 1);
    const wanted = new Set(costs.keys());
    for (const line of costs.keys()) {
        for (let near = line - LINES_AROUND; near <= line + LINES_AROUND; near++) {
            if (line > 0 && texts[near] !== undefined)
                wanted.add(near);
        }
    }
    const numbers = [...wanted].sort((a, b) => a - b);

    /** @type {(line: number, index: number, shown: number[]) => HTMLElement} */
    const lineRow = (line, index, shown) => {
        const cost = costs.get(line) || 0;
        const row = html("tr", { class: line === target && "target" },
            html("td", { class: "number" }, cost !== 0 && grouped(cost)),
            html("td", { class: "number minor" }, cost !== 0 && percent(cost, report.total)),
            html("td", { class: "number minor" }, line > 0 && String(line)),
            html("td", { class: "code" }, line > 0 ? texts[line] : "(no line number)"));
        row.classList.toggle("after-gap", index > 0 && shown[index - 1] !== line - 1);
        row.style.setProperty("--heat", String(Math.sqrt(Math.max(0, cost) / hottest)));
        return row;
    };
    const first = Math.max(0, numbers.indexOf(target || 0) - LINES_AT_ONCE / 2);
    const body = fill(html("tbody"), {}, numbers.slice(first, first + LINES_AT_ONCE).map(lineRow));
    const all = button(`Show all ${grouped(numbers.length)} lines`, () => {
        fill(body, {}, numbers.map(lineRow));
        all.remove();
    });
    const titles = ["Self", "Share", "Line"].map((title) => html("th", { class: "number" }, title));
    return html("div", {}, body.children.length < numbers.length && all,
        html("div", { class: "scroller", tabindex: 0 }, html("table", { class: "listing" },
            html("thead", {}, html("tr", {}, ...titles, html("th"))), body)));
}

/**
 * @param {Report} report
 * @param {Map<number, number>} costs by file
 * @param {number} current
 */
function filesPanel({ data: { texts }, total }, costs, current) {
    return panel("files", ["Files"], table({
        id: "file-table",
        rows: [...costs],
        sortBy: "Self",
        length: 20,
        search: "Search files",
        isCurrent: ([file]) => file === current,
        columns: [
            { title: "File", style: "name", text: ([file]) => texts[file],
                cell: ([file]) => link({ file }, baseName(texts[file])) },
            { title: "Self", number: ([, cost]) => cost },
            { title: "Share", number: ([, cost]) => cost,
                cell: ([, cost]) => percent(cost, total) },
        ],
    }));
}

/**
 * Opens at the costliest line of the chosen function, or else of the costliest file that has text.
 * @param {Report} report
 */
export function sourceSection(report) {
    const { lines, files, texts } = report.data;
    const rows = report.rowsOf(lines);
    const symbol = chosenFunction(report);
    const ofFunction = rows.filter((row) => lines.function[row] === symbol);
    const fileCosts = sumLinesBy(report, rows, lines.file);
    const readable = new Set(files.filter((item) => Object.keys(item.lines).length > 0)
        .map(({ name }) => name));
    const [name] = [
        chosenIndex("file", texts.length, -1),
        costliestKey(sumLinesBy(report, ofFunction, lines.file)),
        costliestKey(new Map([...fileCosts].filter(([key]) => readable.has(key)))),
        costliestKey(fileCosts),
    ].filter((key) => key !== undefined && fileCosts.has(key));
    const file = files.find((item) => item.name === name);
    if (!file)
        return [panel("source", report.heading("Source"), note("No cost has a source line."))];

    /** @param {number[]} some */
    const byLine = (some) =>
        sumLinesBy(report, some.filter((row) => lines.file[row] === name), lines.line);
    const costs = byLine(rows);
    const target = costliestKey(byLine(ofFunction)) || costliestKey(costs);
    return [html("div", { class: "split narrow-first" },
        filesPanel(report, fileCosts, file.name),
        panel("source", report.heading(baseName(texts[file.name])), note(texts[file.name]),
            file.problem && html("p", { class: "banner warning" }, `${capitalized(file.problem)}.`),
            listing(report, file.lines, costs, target)))];
}
