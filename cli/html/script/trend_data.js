// SPDX-License-Identifier: MIT
// The data of cli/html/trend*.c. A trial is its index in `trials`, except where `id` is read.
import { html } from "./dom.js";
import { percentChange, signed } from "./format.js";
import { link } from "./state.js";
import { toneOf } from "./widgets.js";

/**
 * Tables are objects of columns. Names are numbers of texts. Costs are by metric, then by row, and
 * null where a trial lacks the metric.
 * @typedef {object} TrendTables
 * @property {string[]} metrics
 * @property {number} metric
 * @property {string | null} rules
 * @property {Record<"id" | "time" | "label" | "commit" | "branch" | "events" | "incomplete" |
 *      "accepted" | "reason", number[]>} trials oldest first
 * @property {{cost: (number | null)[][]}} totals by trial
 * @property {{name: number[]}} components
 * @property {Record<"component" | "trial" | "present", number[]> & {cost: number[][]}} points
 *      by component, then by trial; each holds until the next
 * @property {Record<"trial" | "kind" | "component" | "message", number[]>}
 *      alerts newest first
 * @property {Record<"trial" | "all" | "setup", number[]>} steps the trials that were compared with
 *      the one before: how many functions moved, and what differs in the set-up
 * @property {Record<"trial" | "component" | "name" | "label" | "object" | "presence", number[]> &
 *      Record<"old" | "new", number[][]>} functions
 */

/** @typedef {import("./shell.js").PageData & TrendTables} TrendData */

/** One metric of a trend, and the chosen component. */
export class Trend {
    /**
     * @param {TrendData} data
     * @param {number} metric
     * @param {number} component its row, or -1 for all
     */
    constructor(data, metric, component) {
        this.data = data;
        this.metric = metric;
        this.unit = data.metrics[metric];
        this.component = component;
        this.count = data.trials.id.length;
        /** @type {number[]} The first row of each component's points. */
        this.starts = [];
        data.points.component.forEach((owner, row) => {
            if (owner === this.starts.length)
                this.starts.push(row);
        });
    }

    /** @param {number} component */
    nameOf(component) {
        const name = this.data.texts[this.data.components.name[component]];
        const isWhole = component < 0 || (name === "(none)" && this.starts.length === 1);
        return isWhole ? "Total" : name;
    }

    /**
     * By trial, with NaN where there is none.
     * @param {number} component
     */
    costsOf(component) {
        const { points, totals } = this.data;
        let row = this.starts[component];
        let cost = NaN;
        return totals.cost[this.metric].map((total, trial) => {
            if (points.component[row] === component && points.trial[row] === trial) {
                cost = points.present[row] ? points.cost[this.metric][row] : NaN;
                row++;
            }
            return total === null ? NaN : component < 0 ? total : cost;
        });
    }

    /**
     * The rows of its alerts, in any metric, with those that are about a whole trial.
     * @param {number} component
     */
    alertsOf(component) {
        const { alerts, components, texts } = this.data;
        return alerts.trial.map((_, row) => row).filter((row) => component < 0 ||
            alerts.component[row] === components.name[component] || !texts[alerts.component[row]]);
    }

    /**
     * The trials at which it failed.
     * @param {number} component
     */
    failuresOf(component) {
        const { alerts } = this.data;
        return new Set(this.alertsOf(component).map((row) => alerts.trial[row]));
    }

    /** The newest that was accepted, or else the first. */
    baseline() {
        return Math.max(0, this.data.trials.accepted.lastIndexOf(1));
    }

    /** @param {number} trial */
    title(trial) {
        const { trials, texts } = this.data;
        const label = texts[trials.label[trial]];
        return `Trial ${trials.id[trial]}${label && ` (${label})`}`;
    }

    /** @param {number} trial */
    when(trial) {
        return this.data.texts[this.data.trials.time[trial]].slice(0, 16).replace("T", " ");
    }

    /**
     * By its id, which stays the same when the page is written again.
     * @param {number} trial
     */
    link(trial) {
        const id = this.data.trials.id[trial];
        return link({ section: "history", trial: id }, String(id));
    }
}

/**
 * A column of relative changes.
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number[]} pair the cost before and after
 * @returns {import("./table.js").Column<Row>}
 */
export function growthColumn(title, pair) {
    return {
        title,
        number(row) {
            const [before, after] = pair(row);
            return (after - before) / Math.abs(before);
        },
        cell(row) {
            const [before, after] = pair(row);
            if (Number.isNaN(before) || Number.isNaN(after))
                return Number.isNaN(after) ? !Number.isNaN(before) && "vanished" : "appeared";
            return html("span", { class: toneOf(after - before) || "minor" },
                after === before || before === 0 ? signed(after - before)
                    : percentChange(after - before, before));
        },
    };
}
