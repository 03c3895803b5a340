// SPDX-License-Identifier: MIT
// The page of `algprof db trend`.
import { html } from "./dom.js";
import { counted } from "./format.js";
import { noticeBanner, omissionsPanel } from "./notices.js";
import { chosenOption, componentMenu, metricMenu, showPage } from "./shell.js";
import { table } from "./table.js";
import { growthColumn, Trend } from "./trend_data.js";
import { historySection } from "./trend_history.js";
import { badge, note, panel } from "./widgets.js";

/**
 * @param {Trend} trend
 * @param {(row: number) => number} trialOf
 * @returns {import("./table.js").Column<number>[]}
 */
function trialColumns(trend, trialOf) {
    return [
        { title: "Trial", number: trialOf, cell: (row) => trend.link(trialOf(row)) },
        { title: "Added (UTC)", text: (row) => trend.when(trialOf(row)) },
    ];
}

/** @param {Trend} trend */
function trialsSection(trend) {
    const { trials, texts } = trend.data;
    const costs = trend.costsOf(trend.component);
    const failures = trend.failuresOf(trend.component);
    /** @param {number} trial */
    const marks = (trial) => [failures.has(trial) && "alert", trials.accepted[trial] && "accepted",
        trials.incomplete[trial] && "incomplete"].flatMap((mark) => mark ? [mark] : []);
    return [panel("trials", ["Trials", html("small", {}, trend.nameOf(trend.component))], table({
        id: "trial-table",
        rows: costs.map((_, trial) => trial),
        sortBy: "Trial",
        search: "Search",
        columns: [
            ...trialColumns(trend, (trial) => trial),
            { title: "Label", style: "name", text: (trial) => texts[trials.label[trial]] },
            { title: "Branch", style: "minor", text: (trial) => texts[trials.branch[trial]] },
            { title: "Commit", style: "minor", text: (trial) => texts[trials.commit[trial]],
                cell: (trial) => texts[trials.commit[trial]].slice(0, 12) },
            { title: "Events", number: (trial) => trials.events[trial] },
            { title: trend.unit, number: (trial) => costs[trial] },
            growthColumn("Step", (trial) => [costs[Math.max(0, trial - 1)], costs[trial]]),
            { title: "Marks", text: (trial) => marks(trial).join(" "),
                cell: (trial) => html("span", { class: "marks" }, ...marks(trial).map((mark) =>
                    badge(mark, mark === "accepted" ? "" : "warning"))) },
        ],
    }))];
}

/** @param {Trend} trend */
function alertsSection(trend) {
    const { alerts, trials, texts } = trend.data;
    const accepted = trials.id.map((_, trial) => trial).filter((trial) => trials.accepted[trial]);
    return [
        panel("alerts", ["Alerts",
            trend.component >= 0 && html("small", {}, trend.nameOf(trend.component))],
            table({
                id: "alert-table",
                rows: trend.alertsOf(trend.component).reverse(),
                sortBy: "Trial",
                search: "Search",
                columns: [
                    ...trialColumns(trend, (row) => alerts.trial[row]),
                    { title: "Kind", text: (row) => texts[alerts.kind[row]],
                        cell: (row) => badge(texts[alerts.kind[row]], "warning") },
                    { title: "Finding", style: "prose", text: (row) => texts[alerts.message[row]] },
                ],
            })),
        panel("accepted", ["Accepted baselines"], table({
            id: "accepted-table",
            rows: accepted,
            sortBy: "Trial",
            columns: [
                ...trialColumns(trend, (trial) => trial),
                { title: "Label", text: (trial) => texts[trials.label[trial]] },
                { title: "Reason", style: "prose", text: (trial) => texts[trials.reason[trial]] },
            ],
        })),
    ];
}

/** @param {import("./trend_data.js").TrendData} data */
function rulesSection({ rules, omissions }) {
    return [
        panel("rules", ["Rules in force", html("small", {}, "when a trial was last judged")],
            rules === null ? note("No trial has been judged; algprof regress does that.")
                : html("pre", {}, rules)),
        omissionsPanel(omissions, "Totals count everything. --component and --last make a page " +
            "with more of one component, or of the newest trials."),
    ];
}

/** @param {import("./trend_data.js").TrendData} data */
export function showTrend(data) {
    const names = data.components.name.map((name) => data.texts[name]);
    const metrics = metricMenu(data);
    const components = componentMenu(names.length > 1 ? ["All components", ...names] : []);
    const trend = () => new Trend(data, chosenOption(metrics),
        names.length === 1 && data.omissions.length === 0 ? 0 : chosenOption(components) - 1);
    const { count } = trend();
    showPage(data, {
        subtitle: `${counted(count, "trial")}, up to ${trend().when(count - 1)} UTC. Self costs; ` +
            "those in events are per event.",
        menus: [components, metrics],
        sections: [
            { id: "history", title: "History", draw: () => [
                noticeBanner({ warnings: [], omissions: data.omissions }, "rules"),
                ...historySection(trend())] },
            { id: "trials", title: "Trials", draw: () => trialsSection(trend()) },
            { id: "alerts", title: "Alerts", draw: () => alertsSection(trend()) },
            { id: "rules", title: "Rules", draw: () => rulesSection(data) },
        ],
    });
}
