// SPDX-License-Identifier: MIT
// Numbers as text, the same in every locale.

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const FRACTION = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const COMPACT = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 6 });

/** @param {number} value */
export function grouped(value) {
    return (Math.abs(value) < 100 ? FRACTION : WHOLE).format(value);
}

/** @param {number} value */
export function signed(value) {
    return (value > 0 ? "+" : "") + grouped(value);
}

/**
 * For an axis: 1.5M.
 * @param {number} value
 */
export function compact(value) {
    const power = Math.max(0, Math.min(6, Math.floor(Math.log10(Math.abs(value)) / 3)));
    return COMPACT.format(value / 1000 ** power) + " kMGTPE"[power].trim();
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
    if (whole === 0)
        return "–";
    const share = 100 * part / whole;
    return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

/**
 * @param {number} change
 * @param {number} base
 */
export function percentChange(change, base) {
    if (base === 0)
        return "–";
    const share = 100 * change / Math.abs(base);
    return `${share > 0 ? "+" : ""}${share.toFixed(Math.abs(share) < 1 ? 2 : 1)}%`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
    return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} word */
export function capitalized(word) {
    return word.charAt(0).toUpperCase() + word.slice(1);
}

/** @param {string} path */
export function baseName(path) {
    return path.slice(path.lastIndexOf("/") + 1);
}
