// SPDX-License-Identifier: MIT
// What the reader has chosen. It is in the address, so links and the Back button work.
import { html } from "./dom.js";

/** @typedef {Record<string, string | number | null>} Choices Null takes a choice back. */

function currentChoices() {
    return new URLSearchParams(location.hash.slice(1));
}

/** @param {string} name */
export function chosenText(name) {
    return currentChoices().get(name);
}

/**
 * @param {string} name
 * @param {number} count how many there are to choose from
 * @param {number} otherwise
 */
export function chosenIndex(name, count, otherwise) {
    const text = chosenText(name) || "";
    return /^\d+$/.test(text) && Number(text) < count ? Number(text) : otherwise;
}

/** @param {Choices} changes */
export function addressWith(changes) {
    const choices = currentChoices();
    for (const [name, value] of Object.entries(changes)) {
        if (value === null)
            choices.delete(name);
        else
            choices.set(name, String(value));
    }
    return `#${choices}`;
}

/** @param {Choices} changes */
export function choose(changes) {
    location.hash = addressWith(changes);
}

/**
 * @param {Choices} changes
 * @param {string} text
 * @param {string} [title]
 */
export function link(changes, text, title) {
    return html("a", { "href": addressWith(changes), title, "data-key": JSON.stringify(changes) },
        text);
}
