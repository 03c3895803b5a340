// SPDX-License-Identifier: MIT
// The page of `algprof diagnose`: its findings, and the whole search behind them.
import { html } from "./dom.js";
import { baseName, capitalized, counted, percent } from "./format.js";
import { noticeBanner, noticePanels } from "./notices.js";
import { duration } from "./scaling_data.js";
import { showPage } from "./shell.js";
import { link } from "./state.js";
import { table } from "./table.js";
import { badge, bar, note, panel } from "./widgets.js";

/**
 * @typedef {object} Finding
 * @property {string} title
 * @property {number} share
 * @property {number} saving
 * @property {number | null} saving_seconds
 * @property {string | null} component
 * @property {string | null} hook
 * @property {string | null} worker
 * @property {string | null} function
 * @property {string | null} object
 * @property {string | null} source
 * @property {number | null} line
 * @property {string | null} callee
 * @property {string | null} file
 * @property {string[]} path
 * @property {string} when_in_words
 * @property {string[]} evidence
 * @property {string} command
 */

/**
 * @typedef {object} SearchNode
 * @property {number | null} parent
 * @property {string} title
 * @property {string} focus
 * @property {"true" | "false" | "untested" | "pruned"} state
 * @property {number | null} share
 * @property {string | null} note
 */

/**
 * @typedef {object} DiagnosisTables
 * @property {Finding[]} findings
 * @property {SearchNode[]} search
 * @property {string[]} untested
 * @property {string[]} warnings
 * @property {number | null} seconds
 * @property {string[]} launcher
 * @property {string[]} command
 * @property {{command: string, seconds: number, outcome: string, cause: string | null}[]} runs
 * @property {Record<string, number>} thresholds
 */

/** @typedef {import("./shell.js").PageData & DiagnosisTables} DiagnosisData */

/** @param {[string, string | false | null][]} facts those without a value are left out */
function findingFacts(facts) {
    return html("dl", { class: "facts" }, ...facts.flatMap(([label, value]) =>
        value ? [html("dt", {}, label), html("dd", {}, value)] : []));
}

/** @param {Finding} finding */
function findingPlace({ component, hook, worker }) {
    const place = hook ? `${component}.${hook}` : component ? "outside any component"
        : "the whole job";
    return worker ? `${place}, most of all in ${worker}` : place;
}

/**
 * @param {DiagnosisData} data
 * @param {Finding} finding
 * @param {number} index
 */
function findingPanel(data, finding, index) {
    const callee = finding.callee ? `, in ${finding.callee}` : "";
    const file = finding.source || baseName(finding.object || "");
    const saved = finding.saving_seconds === null ? "" : `, or ${duration(finding.saving_seconds)}`;
    const whole = data.seconds === null ? "cost" : "time";
    return panel(`finding-${index + 1}`, [`${index + 1}. ${finding.title}`,
        html("small", {}, `${percent(finding.share, 1)} of the job's ${whole}`),
        bar(finding.share)], findingFacts([
        ["Where", findingPlace(finding)],
        ["File", finding.file],
        finding.line ? ["Line", `${finding.source}:${finding.line} in ${finding.function}${callee}`]
            : ["Function", finding.function && finding.function + (file && `, in ${file}`)],
        ["Called by", finding.path.slice(0, -1).reverse().join("\n")],
        ["When", finding.when_in_words],
        ["Evidence", finding.evidence.join("\n")],
        ["Saving", `at most ${percent(finding.saving, 1)}${saved}`],
        ["To see it", finding.command],
    ]));
}

/** @param {DiagnosisData} data */
function findingsSection(data) {
    return [
        noticeBanner(data, "runs"),
        ...data.findings.map((finding, index) => findingPanel(data, finding, index)),
        data.findings.length === 0 && panel("findings", ["Nothing stands out"],
            note("See ", link({ section: "search" }, "what was tested"), ".")),
        data.untested.length > 0 && panel("untested", ["Left untested"],
            html("ul", {}, ...data.untested.map((text) => html("li", {}, text)))),
    ];
}

/**
 * A hypothesis that is true comes first, and is expanded.
 * @param {SearchNode[]} nodes
 * @param {number | null} parent
 * @returns {HTMLElement}
 */
function searchBranch(nodes, parent) {
    /** @param {number} index */
    const weight = (index) => Number(nodes[index].state === "true") + (nodes[index].share || 0);
    const children = nodes.flatMap((node, index) => node.parent === parent ? [index] : []);
    children.sort((a, b) => weight(b) - weight(a));
    return html("ul", { class: "search" }, ...children.map((index) => {
        const node = nodes[index];
        const line = [badge(node.state, `state-${node.state}`),
            html("span", { class: "claim" }, `${node.title}: `, html("code", {}, node.focus),
                node.note && html("small", {}, ` ${capitalized(node.note)}`)),
            node.share !== null && html("span", {}, percent(node.share, 1)),
            node.share !== null && bar(node.share)];
        return html("li", { "data-state": node.state }, nodes.some((one) => one.parent === index)
            ? html("details", { open: node.state === "true" }, html("summary", {}, ...line),
                searchBranch(nodes, index))
            : html("div", {}, ...line));
    }));
}

/** @param {DiagnosisData} data */
function searchPanel({ search }) {
    const tally = ["true", "false", "untested", "pruned"].map((state) =>
        `${search.filter((node) => node.state === state).length} ${state}`);
    return panel("search", ["The search", html("small", {}, tally.join(", "))],
        searchBranch(search, null),
        note("Each line is a hypothesis about a part of the job, with its share of the whole."));
}

/** @param {DiagnosisData} data */
function diagnosisRunsSection(data) {
    return [
        ...noticePanels(data),
        data.runs.length > 0 && panel("runs", [counted(data.runs.length, "run")], table({
            id: "run-rows",
            rows: data.runs,
            columns: [
                { title: "Time", number: ({ seconds }) => seconds,
                    cell: ({ seconds }) => duration(seconds) },
                { title: "Outcome", text: ({ outcome, cause }) => cause || outcome },
                { title: "Command", style: "name", text: ({ command }) => command },
            ],
        })),
        panel("thresholds", ["Thresholds"], findingFacts(Object.entries(data.thresholds).map(
            ([name, value]) => [name, value < 1 ? percent(value, 1) : String(value)]))),
    ];
}

/** @param {DiagnosisData} data */
export function showDiagnosis(data) {
    showPage(data, {
        subtitle: [...data.launcher, ...data.command].join(" ") || "Diagnosis",
        menus: [],
        sections: [
            { id: "findings", title: "Findings", draw: () => findingsSection(data) },
            { id: "search", title: "Search", draw: () => [searchPanel(data)] },
            { id: "runs", title: "Runs", draw: () => diagnosisRunsSection(data) },
        ],
    });
}
