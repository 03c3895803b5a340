// SPDX-License-Identifier: MIT
// Shows the page that the data asks for.
import { showDiagnosis } from "./diagnosis_page.js";
import { showDiff } from "./diff_page.js";
import { showReport } from "./report_page.js";
import { showScaling } from "./scaling_page.js";
import { showTrend } from "./trend_page.js";

/** @type {Record<string, (data: any) => void>} */
const PAGES = { report: showReport, diff: showDiff, trend: showTrend, scaling: showScaling,
    diagnosis: showDiagnosis };

const pageData = JSON.parse(document.scripts[0].text);
PAGES[pageData.page](pageData);
