// SPDX-License-Identifier: MIT
// Makes elements. A string only ever becomes text: the page's policy forbids parsing one as markup.

/** @typedef {Node | string | false | null | undefined} Child What is false is left out. */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} node
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (value !== undefined && value !== false)
            node.setAttribute(name, String(value));
    }
    node.textContent = "";
    for (const child of children) {
        if (child)
            node.append(child);
    }
    return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
    return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
    return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Lets a part of the page take keys before the browser and the rest of the page do.
 * @param {GlobalEventHandlers} node
 * @param {Record<string, (() => void) | undefined>} actions by the name of the key
 */
export function onKeys(node, actions) {
    node.addEventListener("keydown", (event) => {
        const action = actions[event.key];
        const isTyping = event.target instanceof HTMLInputElement &&
            event.target !== event.currentTarget;
        const isShortcut = event.ctrlKey || event.altKey || event.metaKey;
        if (action && !isTyping && !isShortcut && !event.defaultPrevented) {
            event.preventDefault();
            action();
        }
    });
}
