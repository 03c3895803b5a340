// SPDX-License-Identifier: MIT
// Axes, marks and a cursor, for charts in SVG.
import { fill, html, onKeys, svg } from "./dom.js";
import { compact, grouped } from "./format.js";

/** @typedef {{title: string, least: number, most: number}} Axis Of whole numbers. */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {(value: number) => number} Scale From a value to a pixel. */
/** @typedef {{canvas: SVGSVGElement, x: Scale, y: Scale, left: number, right: number}} Plot */

const CHART_HEIGHT = 250;
const CHART_MARGIN = { top: 26, right: 24, bottom: 40, left: 56 };

/**
 * The range of some values, and of 0 too if `fromZero`.
 * @param {string} title
 * @param {number[]} values
 * @param {boolean} fromZero
 * @returns {Axis}
 */
export function axisFor(title, values, fromZero) {
    const start = fromZero ? 0 : values[0];
    const least = values.reduce((a, b) => Math.min(a, b), start);
    const most = values.reduce((a, b) => Math.max(a, b), least + 1);
    const room = (most - least) * (fromZero ? 0.06 : 0.015);
    return { title, least: least === 0 && fromZero ? 0 : least - room, most: most + room };
}

/**
 * Multiples of 1, 2 or 5 times a power of ten.
 * @param {Axis} axis
 * @param {number} most how many
 */
function ticksOf(axis, most) {
    const rough = Math.max(1, (axis.most - axis.least) / most);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) || 10);
    const first = Math.ceil(axis.least / step);
    return Array.from({ length: Math.floor(axis.most / step) - first + 1 },
        (_, i) => (first + i) * step);
}

/**
 * @param {Axis} axis
 * @param {number} from
 * @param {number} to
 * @returns {Scale}
 */
function linearScale({ least, most }, from, to) {
    return (value) => from + (value - least) / (most - least) * (to - from);
}

/**
 * @param {number} width
 * @param {Axis} across
 * @param {Axis} up
 * @returns {Plot}
 */
function emptyPlot(width, across, up) {
    const { top, left } = CHART_MARGIN;
    const right = width - CHART_MARGIN.right;
    const bottom = CHART_HEIGHT - CHART_MARGIN.bottom;
    const x = linearScale(across, left, right);
    const y = linearScale(up, bottom, top);
    const canvas = svg("svg", { width, "height": CHART_HEIGHT, "aria-hidden": "true" },
        svg("text", { x: left - 8, y: 12 }, up.title),
        svg("text", { x: (left + right) / 2, y: bottom + 36, class: "middle" }, across.title));
    for (const tick of ticksOf(up, 6)) {
        canvas.append(svg("path", { class: "grid", d: `M${left} ${y(tick)}H${right}` }),
            svg("text", { x: left - 8, y: y(tick) + 4, class: "end" }, compact(tick)));
    }
    for (const tick of ticksOf(across, Math.max(2, width / 90)))
        canvas.append(svg("text", { x: x(tick), y: bottom + 18, class: "middle" }, grouped(tick)));
    return { canvas, x, y, left, right };
}

/**
 * One path, with each pixel once, so that 100,000 points are quick to draw.
 * @param {Plot} plot
 * @param {Point[]} points
 * @param {string} style a class
 */
export function plotDots({ canvas, x, y }, points, style) {
    const dots = new Set(points.map((at) => `M${Math.round(x(at.x))} ${Math.round(y(at.y))}h0`));
    return canvas.appendChild(svg("path", { class: `dots ${style}`, d: [...dots].join("") }));
}

/**
 * A level line.
 * @param {Plot} plot
 * @param {number} value
 * @param {string} style a class
 */
export function plotLevel({ canvas, y, left, right }, value, style) {
    canvas.append(svg("path", { class: `level ${style}`, d: `M${left} ${y(value)}H${right}` }));
}

/**
 * An upright line.
 * @param {Plot} plot
 * @param {number} value
 * @param {string} style a class
 */
export function plotUpright({ canvas, x }, value, style) {
    const d = `M${x(value)} ${CHART_MARGIN.top}V${CHART_HEIGHT - CHART_MARGIN.bottom}`;
    canvas.append(svg("path", { class: `level ${style}`, d }));
}

/**
 * Joins the points, but for those whose y is NaN.
 * @param {Pick<Plot, "canvas" | "x" | "y">} plot
 * @param {Point[]} points
 * @param {string} style a class
 */
export function plotLine({ canvas, x, y }, points, style) {
    const parts = points.map((at, i) => {
        const place = `${x(at.x).toFixed(1)} ${y(at.y).toFixed(1)}`;
        const isJoined = i > 0 && !Number.isNaN(points[i - 1].y);
        return Number.isNaN(at.y) ? "" : isJoined ? `L${place}` : `M${place}h0`;
    });
    canvas.append(svg("path", { class: `line ${style}`, d: parts.join("") }));
}

/**
 * An axis for a history, in which a change of a millionth does not look like one of a half.
 * @param {string} title
 * @param {number[]} values NaN where there is none
 */
export function historyAxis(title, values) {
    const known = values.filter((value) => !Number.isNaN(value));
    return axisFor(title, known.flatMap((value) => [value * 0.99, value * 1.01]), false);
}

/**
 * A small chart of a history, for a cell of a table.
 * @param {number[]} values NaN where there is none
 */
export function sparkline(values) {
    const [width, height] = [176, 22];
    const canvas = svg("svg", { width, height, "class": "sparkline", "aria-hidden": "true" });
    const x = linearScale(axisFor("", [0, values.length - 1], false), 0, width);
    const y = linearScale(historyAxis("", values), height - 1, 1);
    plotLine({ canvas, x, y }, values.map((value, i) => ({ x: i, y: value })), "usual");
    return canvas;
}

/**
 * @param {Plot} plot
 * @param {Point[]} points
 * @param {MouseEvent} event
 */
function nearestPoint({ canvas, x, y }, points, event) {
    const { left, top } = canvas.getBoundingClientRect();
    const distances = points.map((at) =>
        Math.hypot(left + x(at.x) - event.clientX, top + y(at.y) - event.clientY));
    return distances.reduce((best, distance, i) => distance < distances[best] ? i : best, 0);
}

/**
 * A chart as wide as its place. The pointer and the arrow keys move a cursor over its points.
 * @template {Point} P
 * @param {object} spec
 * @param {Axis} spec.across
 * @param {Axis} spec.up
 * @param {P[]} spec.points from left to right
 * @param {(plot: Plot) => void} spec.draw
 * @param {(point: P) => string} spec.describe
 * @param {Record<string, string>} spec.legend what each class of mark means
 * @param {number} [spec.start] the index of the point that the keys move on from
 * @param {(point: P) => void} [spec.pick] for a click, and for Enter
 */
export function chart({ across, up, points, draw, describe, legend, start = -1, pick }) {
    const area = html("div", { "class": "plot", "tabindex": 0, "role": "application",
        "data-key": "plot",
        "aria-label": `${up.title} against ${across.title}. The arrow keys read the points.` });
    const readout = html("span", { class: "readout", role: "status" });
    const cursor = svg("circle", { class: "cursor" });
    let plot = emptyPlot(0, across, up);
    let current = start;

    /** @param {number} index */
    function moveTo(index) {
        current = Math.max(0, Math.min(points.length - 1, index));
        const point = points[current];
        fill(cursor, { cx: plot.x(point.x), cy: plot.y(point.y), r: 7 }, []);
        plot.canvas.append(cursor);
        readout.textContent = describe(point);
    }

    area.style.height = `${CHART_HEIGHT}px`;
    new ResizeObserver(() => {
        plot = emptyPlot(area.clientWidth, across, up);
        draw(plot);
        fill(area, {}, [plot.canvas]);
    }).observe(area);
    area.addEventListener("mousemove", (event) => moveTo(nearestPoint(plot, points, event)));
    onKeys(area, {
        ArrowLeft: () => moveTo(current - 1),
        ArrowRight: () => moveTo(current + 1),
        Home: () => moveTo(0),
        End: () => moveTo(points.length),
        Enter: pick && (() => pick(points[Math.max(0, current)])),
    });
    if (pick)
        area.addEventListener("click", (event) => pick(points[nearestPoint(plot, points, event)]));
    return html("figure", { class: "chart" }, area,
        html("figcaption", {}, chartLegend(legend), readout));
}

/** @param {Record<string, string>} meanings by class */
export function chartLegend(meanings) {
    return html("span", { class: "legend" }, ...Object.entries(meanings).map(([style, text]) =>
        html("span", {}, html("i", { class: style }), text)));
}
