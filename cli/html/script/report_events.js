// SPDX-License-Identifier: MIT
// Cost against event number, with the outliers marked and listed.
import { axisFor, chart, plotDots, plotLevel } from "./chart.js";
import { html } from "./dom.js";
import { counted, grouped, percentChange, signed } from "./format.js";
import { table } from "./table.js";
import { note, panel } from "./widgets.js";

/** @typedef {{x: number, y: number, process: string, isOutlier: boolean}} EventPoint */

/**
 * @param {EventPoint[]} outliers
 * @param {number} median
 * @param {boolean} namesProcesses
 */
function outlierTable(outliers, median, namesProcesses) {
    return table({
        id: "outlier-table",
        rows: outliers,
        sortBy: "From median",
        length: 6,
        columns: [
            { title: "Outlier", number: ({ x }) => x, cell: ({ x }) => `Event ${grouped(x)}` },
            namesProcesses && { title: "Process", text: ({ process }) => process },
            { title: "Cost", number: ({ y }) => y },
            { title: "From median", number: ({ y }) => Math.abs(y - median),
                cell: ({ y }) => median === 0 ? signed(y) : percentChange(y - median, median) },
        ],
    });
}

/** @param {import("./report_data.js").Report} report */
export function eventsPanel(report) {
    const { data: { events, texts }, scope: { spread }, metric, unit } = report;
    if (!spread)
        return null;
    const median = spread.median[metric];
    const points = report.rowsOf(events).map((row) => {
        const y = events.cost[metric][row];
        const isOutlier = y < spread.low[metric] || y > spread.high[metric];
        return { x: events.event[row], y, process: texts[events.process[row]], isOutlier };
    });
    const outliers = points.filter(({ isOutlier }) => isOutlier);
    const namesProcesses = points.some(({ process }) => process !== points[0].process);
    const figure = chart({
        across: axisFor("Event number", points.map(({ x }) => x), false),
        up: axisFor(unit, points.map(({ y }) => y), true),
        points,
        legend: { usual: "Event", outlier: "Outlier", median: `Median: ${grouped(median)}` },
        draw(plot) {
            plotLevel(plot, median, "median");
            plotDots(plot, points.filter(({ isOutlier }) => !isOutlier),
                points.length > 500 ? "usual dense" : "usual");
            plotDots(plot, outliers, "outlier");
        },
        describe: ({ x, y, process, isOutlier }) =>
            `Event ${grouped(x)}${namesProcesses ? ` of process ${process}` : ""}: ` +
            `${grouped(y)} ${unit}${isOutlier ? ", an outlier" : ""}`,
    });
    return panel("events", report.heading("Cost by event"),
        html("div", { class: "beside" }, figure,
            outliers.length > 0 && outlierTable(outliers, median, namesProcesses)),
        points.length < spread.events && note(`Shows ${grouped(points.length)} of ` +
            `${counted(spread.events, "event")}: an even sample`, outliers.length > 0 &&
            `, and ${grouped(outliers.length)} of ${counted(spread.outliers[metric], "outlier")}`,
        "."));
}
